// Practice on the real sheet, with known answers. It sends nothing to the server.
import { $, say } from "../judging.js";
import { hideContext } from "./context.js";
import { study } from "./study.js";

const STEPS = study.tutorial;
const LEEWAY = 8; // Characters. A mark may take in a neighbouring word, but not the sentence.

export class Tutorial {
  #sheet;
  #session;
  #index = null;
  #onClose;

  constructor(sheet, session, onClose) {
    this.#sheet = sheet;
    this.#session = session;
    this.#onClose = onClose;
    $("#skip").addEventListener("click", () => this.#close());
  }

  get isOpen() {
    return this.#index !== null;
  }

  // Kept for each rater, since the next one at a shared computer has not seen it.
  get #passed() {
    return this.#session.recall("tutorial") ?? 0;
  }

  openIfDue() {
    const { task, done, undone } = this.#session.standing;
    if (done || undone) this.#session.keep("tutorial", STEPS.length);
    if (task && this.#passed < STEPS.length) this.open();
    else this.#enter(null);
    return this.isOpen;
  }

  open() {
    this.#show(this.#passed % STEPS.length);
  }

  check({ assessment_a: assessment }) {
    const hint = hintFor(STEPS[this.#index], assessment);
    if (hint) return this.#sheet.complain(`Not quite. ${hint}`);
    const next = this.#index + 1;
    this.#session.keep("tutorial", Math.max(next, this.#passed));
    if (next < STEPS.length) return this.#show(next, "Right. ");
    say("Right, and that was the practice. From here on, your answers count.");
    this.#close();
  }

  #enter(index) {
    this.#index = index;
    $("#tutorial").hidden = !this.isOpen;
    $("#standing").hidden = $("#remarks").hidden = $("#practise").hidden = this.isOpen;
    $("#submit span").textContent = this.isOpen ? "Check" : "Submit";
  }

  #show(index, praise = "") {
    const { source, translation, lesson } = STEPS[index];
    this.#enter(index);
    say("");
    hideContext();
    $("#tutorial h2").textContent = `${praise}Practice ${index + 1} of ${STEPS.length}`;
    $("#lesson").textContent = lesson;
    $("#skip").hidden = this.#passed < STEPS.length;
    $("#source-name").textContent = "Original";
    if ($("#target-name")) $("#target-name").textContent = "Translation";
    for (const text of [$("#source"), $("#text-a")]) Object.assign(text, { lang: "en", dir: "ltr" });
    this.#sheet.show({ source, a: translation, b: null }, null);
    $("#tutorial").scrollIntoView({ block: "nearest" });
  }

  #close() {
    this.#enter(null);
    this.#onClose();
  }
}

function hintFor({ error, scores, hints }, { spans, score }) {
  const isPlaced = ({ start, end, in_source }) => {
    if (error.start === null || start === null) return start === error.start;
    const overlaps = start < error.end && error.start < end;
    return in_source === error.in_source && overlaps && start >= error.start - LEEWAY && end <= error.end + LEEWAY;
  };
  const found = error && spans.find(isPlaced);
  if (error && !found) return hints.place;
  if (spans.some((span) => span !== found)) return hints.extra;
  if (found && found.category !== error.category) return hints.category;
  if (found && found.severity !== error.severity) return hints.severity;
  return scores && (score < scores[0] || score > scores[1]) ? hints.score : null;
}
