// Choosing characters of a MarkedText by mouse, touch or keyboard.
// `onRange` gets a range, and `onPlace` the index of a character that was pointed at. A key may add a severity.
import { $ } from "../judging.js";
import { severityOf } from "./keys.js";

const DRAG_PX = 3; // Less is a click by an unsteady hand.
const GRAZE = 0.3; // A drag that covers less of its first or last character does not mean it.

export const announce = (text) => ($("#announcer").textContent = text);

export class Selecting {
  #text;
  #listeners;
  #press = null;
  #firstTap = null;
  #anchor = 0;
  #caret = 0;

  constructor(text, listeners) {
    this.#text = text;
    this.#listeners = listeners;
    const on = (type, handle) => text.frame.addEventListener(type, (event) => text.characters.length && handle(event));
    on("pointerdown", (event) => this.#begin(event));
    on("pointermove", (event) => this.#drag(event));
    on("pointercancel", () => (this.#press = null));
    // Not on pointerup: the click that follows a tap would fall on whatever had opened under the finger.
    on("click", () => this.#finish());
    on("keydown", (event) => this.#key(event));
    on("focus", () => text.draw({ caret: this.#caret }));
  }

  reset(caret = this.#caret) {
    this.#firstTap = null;
    this.#anchor = this.#caret = caret;
    this.#text.frame.classList.remove("awaits-tap");
    this.#text.draw({ selection: null, caret });
  }

  #begin(event) {
    if (event.button) return;
    this.#press = { point: this.#text.pointOf(event), isMouse: event.pointerType === "mouse", range: null };
    if (this.#press.isMouse) this.#text.frame.setPointerCapture(event.pointerId);
  }

  #drag(event) {
    const [text, press] = [this.#text, this.#press];
    if (!press?.isMouse || !event.buttons) return;
    const point = text.pointOf(event);
    if (!press.range && Math.hypot(point.x - press.point.x, point.y - press.point.y) < DRAG_PX) return;
    const [first, last] = [press.point, point].map((at) => ({ at, index: text.indexAt(at) })).sort((a, b) => a.index - b.index);
    // Measured from the neighbour within the range, which holds in either direction of writing.
    const grazes = ({ at, index }, inward) => text.distance(index + inward, at) < GRAZE * text.cell(index).width;
    let [from, to] = [first.index, last.index + 1];
    if (to - from > 1 && grazes(first, 1)) from++;
    if (to - from > 1 && grazes(last, -1)) to--;
    press.range = text.characters.trimmed([from, to]);
    text.draw({ selection: press.range });
  }

  #finish() {
    const press = this.#press;
    this.#press = null;
    if (!press) return;
    if (press.range) this.#listeners.onRange(press.range);
    else if (press.isMouse) this.#listeners.onPlace(this.#text.indexAt(press.point));
    else this.#tap(this.#text.indexAt(press.point));
  }

  #tap(index) {
    const [text, first] = [this.#text, this.#firstTap];
    if (first !== null) return this.#listeners.onRange(text.characters.trimmed([Math.min(first, index), Math.max(first, index) + 1]));
    this.#firstTap = index;
    text.frame.classList.add("awaits-tap");
    text.draw({ selection: [index, index + 1] });
    announce(`From ${text.characters.text([index, index + 1])}. Now tap the last character.`);
  }

  #key(event) {
    const { characters } = this.#text;
    const [place, severity] = [this.#destination(event), severityOf(event)];
    if (place !== undefined) this.#move(Math.min(Math.max(place, 0), characters.length), event.shiftKey);
    else if (event.key === "Escape") this.reset();
    else if (!severity && (event.key !== "Enter" || event.ctrlKey || event.metaKey)) return;
    else if (event.repeat) return;
    else if (this.#anchor !== this.#caret) this.#listeners.onRange(characters.trimmed(ordered(this.#anchor, this.#caret)), severity);
    else {
      // At the end of a word, that word is meant and not the space after it.
      const isAtEnd = this.#caret > 0 && !characters.text([this.#caret, this.#caret + 1]).trim();
      this.#listeners.onPlace(this.#caret - Number(isAtEnd), severity);
    }
    event.preventDefault();
  }

  // Left and right go through the text in the order of reading, so that a selection is always one piece.
  #destination({ key, ctrlKey, altKey, metaKey }) {
    const [text, caret] = [this.#text, this.#caret];
    if (key === "Home") return 0;
    if (key === "End") return text.characters.length;
    if (key === "ArrowUp" || key === "ArrowDown") {
      const { x, y, width, height } = text.cell(Math.min(caret, text.characters.length - 1));
      const line = parseFloat(getComputedStyle(text.paragraph).lineHeight) * (key === "ArrowUp" ? -1 : 1);
      const index = text.indexAt({ x: x + width / 2, y: y + height / 2 + line });
      return Math.abs(text.cell(index).y - y) > height / 2 ? index : line * Infinity;
    }
    if (key !== "ArrowLeft" && key !== "ArrowRight") return undefined;
    const step = (key === "ArrowRight") === (text.paragraph.dir !== "rtl") ? 1 : -1;
    if (metaKey) return step * Infinity;
    return ctrlKey || altKey ? text.characters.nextWord(caret, step) : caret + step;
  }

  #move(place, isExtending) {
    const passed = ordered(this.#caret, place);
    this.#caret = place;
    if (!isExtending) this.#anchor = place;
    const selection = this.#anchor === place ? null : ordered(this.#anchor, place);
    this.#text.draw({ caret: place, selection });
    this.#text.frame.querySelector(".caret")?.scrollIntoView({ block: "nearest" });
    const words = this.#text.characters.text(selection ?? passed);
    announce(selection ? `Selected: ${words}` : words.trim() || (words ? "space" : place ? "end" : "start"));
  }
}

const ordered = (one, other) => [Math.min(one, other), Math.max(one, other)];
