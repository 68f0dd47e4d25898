// Draws marks behind a text, and finds the character at a point. The text stays one node, so Arabic keeps its joining.
import { element } from "../judging.js";
import { Characters } from "./characters.js";

const LANES = 3; // Of underlines, for marks that overlap.

export class MarkedText {
  characters = new Characters("", "en");
  #layers = { marks: [], selection: null, caret: null };
  #paper;
  #cells = null;

  constructor(paragraph) {
    this.paragraph = paragraph;
    this.frame = paragraph.parentElement;
    this.#paper = element("div", "", { className: "paper", ariaHidden: "true" });
    this.frame.prepend(this.#paper);
    new ResizeObserver(() => {
      this.#cells = null;
      this.draw();
    }).observe(paragraph);
  }

  show(text) {
    this.paragraph.replaceChildren(document.createTextNode(text));
    this.characters = new Characters(text, this.paragraph.lang);
    this.#cells = null;
    this.draw({ marks: [], selection: null, caret: null });
  }

  // `marks` are spans, `selection` is a range, and `caret` a place between characters.
  draw(changes = {}) {
    const { marks, selection, caret } = Object.assign(this.#layers, changes);
    const ends = Array(LANES).fill(0);
    const pieces = marks.toSorted((one, other) => one.start - other.start).flatMap((span) => {
      const lane = Math.max(0, ends.findIndex((end) => end <= span.start));
      ends[lane] = Math.max(ends[lane], span.end);
      return this.#boxes(this.characters.range(span)).map((box) => piece(span.severity, box, 3 * lane));
    });
    if (selection) pieces.push(...this.#boxes(selection).map((box) => piece("selection", box)));
    if (caret !== null) pieces.push(...this.#boxes([caret, caret]).slice(-1).map((box) => piece("caret", box)));
    this.#paper.replaceChildren(...pieces);
  }

  // In the frame's own coordinates, which scrolling leaves alone.
  pointOf({ clientX, clientY }) {
    const { left, top } = this.frame.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  cell(index) {
    this.#cells ??= Array.from({ length: this.characters.length }, (_, at) =>
      this.#boxes([at, at + 1]).reduce((widest, box) => (box.width >= widest.width ? box : widest), new DOMRect(0, -1e6)),
    );
    return this.#cells[index];
  }

  // The nearest line counts first, and then the nearest character in it.
  distance(index, { x, y }) {
    const { left, right, top, bottom } = this.cell(index);
    return Math.max(left - x, x - right, 0) + 1000 * Math.max(top - y, y - bottom, 0);
  }

  indexAt(point) {
    const distances = Array.from({ length: this.characters.length }, (_, index) => this.distance(index, point));
    return distances.indexOf(Math.min(...distances));
  }

  #boxes(range) {
    const [start, end] = this.characters.units(range);
    const part = new Range();
    part.setStart(this.paragraph.firstChild, start);
    part.setEnd(this.paragraph.firstChild, end);
    const { left, top } = this.frame.getBoundingClientRect();
    return [...part.getClientRects()].map((box) => new DOMRect(box.x - left, box.y - top, box.width, box.height));
  }
}

function piece(className, { x, y, width, height }, lower = 0) {
  const made = element("div", "", { className });
  made.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height + lower}px`;
  return made;
}
