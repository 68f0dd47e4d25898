// The panel in which a mark gets its severity, and in MQM its category. It opens below the text.
import { $, say } from "../judging.js";
import { severityOf } from "./keys.js";

const ROOM_PX = 80; // For the two lines that follow a mark.
const GAP_PX = 8; // Above the panel and below it.

export class Editor {
  #panel = $("#editor");
  #category = $("#category");
  #boxes = [...document.querySelectorAll("#concerns input")];
  #listeners;
  #mark = null;

  constructor(listeners) {
    this.#listeners = listeners;
    this.#panel.addEventListener("click", ({ target }) => {
      const { severity, edge, step, action } = target.closest("button")?.dataset ?? {};
      if (severity) this.save(severity);
      else if (edge) this.#nudge(Number(edge), Number(step));
      else if (action === "remove") this.#remove();
      else if (action === "cancel") this.#leave();
    });
    this.#panel.addEventListener("keydown", (event) => {
      if (severityOf(event)) this.save(severityOf(event));
      else if (event.key === "Escape") this.#leave();
      else if (["Delete", "Backspace"].includes(event.key) && this.#mark.old) this.#remove();
      else return;
      event.preventDefault();
    });
    this.#category?.addEventListener("change", () => this.#explain());
  }

  get isOpen() {
    return this.#mark !== null;
  }

  // `field` is a text with its selecting, `range` is null for an omission, and `old` is the span to be changed.
  open({ field, range, side, old }) {
    this.close();
    this.#mark = { field, range, side, old };
    field.selecting.reset(range?.[1]);
    field.text.frame.after(this.#panel);
    this.#panel.hidden = false;
    $("#edges").hidden = !range;
    $("[data-action=remove]").hidden = !old;
    for (const button of this.#panel.querySelectorAll("[data-severity]")) {
      button.ariaCurrent = String(button.dataset.severity === old?.severity);
    }
    if (this.#category) {
      this.#category.replaceChildren($(field.isSource ? "#source-categories" : "#target-categories").content.cloneNode(true));
      if (old) this.#category.value = old.category;
      else this.#category.selectedIndex = 0;
      $("#concerns").hidden = Boolean(side);
      for (const box of this.#boxes) box.checked = box.value === side;
      this.#explain();
    }
    this.#showRange();
    this.#complain("");
    this.focus();
  }

  focus() {
    (this.#category ?? this.#panel).focus({ preventScroll: true });
    // Within a long text the panel sticks to the window's foot, so the mark must stand above it.
    const { frame } = this.#mark.field.text;
    const mark = [...frame.querySelectorAll(".selection")].at(-1) ?? frame;
    mark.scrollIntoView({ block: "nearest" });
    const foot = Math.min(frame.getBoundingClientRect().bottom, mark.getBoundingClientRect().bottom + ROOM_PX);
    scrollBy(0, Math.max(0, foot + this.#panel.offsetHeight + 2 * GAP_PX - innerHeight));
  }

  close() {
    this.#mark?.field.selecting.reset();
    this.#mark = null;
    this.#panel.hidden = true;
  }

  save(severity) {
    const { field, range, side, old } = this.#mark;
    const sides = side ? [side] : this.#boxes.filter((box) => box.checked).map((box) => box.value);
    if (this.#category?.value === "") return this.#complain("Choose a category first.");
    if (!sides.length) return this.#complain("Say which translation this concerns.");
    const place = range ? field.text.characters.span(range) : { start: null, end: null };
    const span = { ...place, severity, category: this.#category?.value ?? "", in_source: field.isSource };
    this.#leave();
    for (const each of sides) this.#listeners.onSave(each, span, old);
  }

  #remove() {
    const { side, old } = this.#mark;
    this.#leave();
    this.#listeners.onRemove(side, old);
  }

  #leave() {
    const { frame } = this.#mark.field.text;
    this.close();
    frame.focus({ preventScroll: true });
  }

  // A finger seldom hits the very character.
  #nudge(edge, step) {
    const [from, to] = this.#mark.range.with(edge, this.#mark.range[edge] + step);
    if (from >= 0 && from < to && to <= this.#mark.field.text.characters.length) this.#mark.range = [from, to];
    this.#showRange();
  }

  #showRange() {
    const { field: { text }, range } = this.#mark;
    text.draw({ selection: range });
    $("#chosen").replaceChildren(range ? quotation(text, range) : "Something is missing");
  }

  #explain() {
    $("#meaning").textContent = this.#category.selectedOptions[0].title;
    this.#complain("");
  }

  #complain(text) {
    say(text, true, $("#editor .notice"));
  }
}

export function quotation({ characters, paragraph }, range) {
  const words = Object.assign(document.createElement("bdi"), { lang: paragraph.lang, dir: paragraph.dir, translate: false });
  words.textContent = characters.text(range).trim() ? characters.text(range) : "␣";
  return words;
}
