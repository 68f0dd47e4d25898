// What the rater holds of one translation: its marks, listed in words, and ESA's score or MQM's verdict on the whole.
import { $, element } from "../judging.js";
import { quotation } from "./editor.js";
import { Score } from "./score.js";
import { study } from "./study.js";

const isSame = (one, other) => ["start", "end", "severity", "category"].every((part) => one[part] === other[part]);

export class Assessment {
  spans = [];
  #texts;
  #listeners;
  #list;
  #score;
  #flawless;
  #garbled;

  // `texts` are the MarkedTexts of `source` and `target`.
  constructor(side, texts, listeners) {
    this.#texts = texts;
    this.#listeners = listeners;
    this.cell = $(`#side-${side}`);
    this.#list = this.cell.querySelector(".marks");
    [this.#flawless, this.#garbled] = this.cell.querySelectorAll(".verdicts input");
    this.#score = study.protocol === "esa" ? new Score(this.cell.querySelector(".score"), listeners.onChange) : null;
    for (const [box, other] of this.#score ? [] : [[this.#flawless, this.#garbled], [this.#garbled, this.#flawless]]) {
      box.addEventListener("change", () => {
        other.checked = false;
        listeners.onChange();
      });
    }
  }

  // From a draft, or from an answer that was taken back. In that, no marks can only have meant "No error".
  restore(given) {
    const spans = given?.spans ?? [];
    if (this.#score) this.#score.value = given?.score ?? null;
    else {
      this.#flawless.checked = Boolean(given && (given.is_flawless ?? !spans.length));
      this.#garbled.checked = spans.some((span) => span.category === study.non_translation);
    }
    this.#set(spans.filter((span) => span.category !== study.non_translation));
  }

  get answer() {
    const { characters } = this.#texts.target;
    const whole = { ...characters.span([0, characters.length]), severity: "major", category: study.non_translation, in_source: false };
    return { spans: this.#garbled?.checked ? [whole] : this.spans, score: this.#score?.value ?? null };
  }

  get draft() {
    return { ...this.answer, is_flawless: Boolean(this.#flawless?.checked) };
  }

  // What is yet to do, and where.
  lack(name) {
    if (this.#score) return this.#score.value === null ? [`Give ${name} a score: a whole number from 0 to 100.`, this.#score] : null;
    return this.answer.spans.length || this.#flawless.checked ? null : [`Mark the errors in ${name}, or tick “No error”.`, this.#flawless];
  }

  put(span, old) {
    this.#set([...this.spans.filter((other) => other !== old && !isSame(other, span)), span]);
  }

  remove(span) {
    this.#set(this.spans.filter((other) => other !== span));
  }

  #set(spans) {
    const order = (span) => (span.start === null || span.in_source ? 1e6 : 0) + span.start;
    this.spans = spans.toSorted((one, other) => order(one) - order(other));
    this.#list.replaceChildren(...this.spans.map((span) => this.#entry(span)));
    if (this.#score) return;
    // Either verdict rules out any mark.
    this.#flawless.disabled = spans.length > 0;
    this.#garbled.disabled = spans.length > 0 || !this.#texts.target.characters.length;
    if (spans.length) this.#flawless.checked = this.#garbled.checked = false;
  }

  #entry(span) {
    const text = this.#texts[span.in_source ? "source" : "target"];
    const words = span.start === null ? "something is missing" : quotation(text, text.characters.range(span));
    const change = element("button", "", { type: "button", title: "Change", onclick: () => this.#listeners.onEdit(span) });
    change.append(element("b", span.severity === "minor" ? "Minor" : "Major"), " ");
    if (span.category) change.append(element("span", span.category, { className: "quiet" }), " ");
    change.append(words);
    const remove = element("button", "×", { type: "button", ariaLabel: `Remove: ${change.textContent}` });
    remove.addEventListener("click", () => this.#listeners.onRemove(span));
    const entry = element("li", "", { className: span.severity });
    entry.append(change, remove);
    return entry;
  }
}
