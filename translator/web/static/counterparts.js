// Lights up a word's counterparts in the source, the bridge and both columns. The page's elements stay as they are.
import { post } from "./browser.js";
import { visit } from "./visit.js";

const byId = (id) => document.getElementById(id);
const known = new Map(); // By request, the promise of its answer.
const MOST_KNOWN = 500;

// Gradio would rewrite these selectors.
const style = new CSSStyleSheet();
style.replaceSync("::highlight(counterparts) { background-color: light-dark(#ffe066, #756000); }");
document.adoptedStyleSheets.push(style);

function textNodes(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) if (!walker.currentNode.parentElement.matches(".verbatim")) nodes.push(walker.currentNode);
  return nodes;
}

export const textOf = (element) => textNodes(element).map((node) => node.data).join("");
export const routeOf = (cell) => JSON.parse(cell.closest(".board").querySelector(`.head.${cell.dataset.slot}`).dataset.route);

// The server counts characters, and the browser UTF-16 units.
export const unitsBefore = (text, characters) => Array.from(text).slice(0, characters).join("").length;

function rangeOf({ element, offset, text }, { start, end }) {
  const range = new Range();
  const [from, to] = [start, end].map((place) => offset + unitsBefore(text, place));
  let position = 0;
  for (const node of textNodes(element)) {
    if (position <= from && from < position + node.length) range.setStart(node, from - position);
    if (position < to && to <= position + node.length) range.setEnd(node, to - position);
    position += node.length;
  }
  return range;
}

// A text box cannot be marked, so a copy of its text lies behind it.
function behindText(row) {
  const [box, behind, flat] = [byId("text"), byId("behind-text"), (text) => text.replace(/\s/g, " ")];
  let offset = -1;
  for (let count = Number(row.id.split("-")[1]); count > 0; count--) offset = flat(box.value).indexOf(flat(row.dataset.source), offset + 1);
  if (behind.textContent !== `${box.value}\n`) behind.textContent = `${box.value}\n`;
  behind.style.width = `${box.clientWidth}px`;
  behind.scrollTop = box.scrollTop;
  return offset < 0 ? [] : [{ element: behind, offset }];
}

// Each place where one of the row's texts stands, with its words. There are none for a sentence of another language.
export async function passagesOf(row) {
  const cells = [...row.querySelectorAll("[data-slot]")].filter((cell) => routeOf(cell).language === row.dataset.language);
  const elements = cells.map((cell) => [".intermediate span", ".sentence"].map((own) => cell.querySelector(own)).filter(Boolean));
  const columns = cells.map((cell, index) => ({ ...routeOf(cell), texts: [row.dataset.source, ...elements[index].map(textOf)] }));
  const request = JSON.stringify(columns);
  if (!columns.length) return [];
  if (known.size > MOST_KNOWN) known.clear();
  if (!known.has(request)) known.set(request, post("sentences/counterparts", { columns }).then((response) => response.json()));
  const answer = await known.get(request).catch((error) => (known.delete(request), Promise.reject(error)));
  const beside = [row.querySelector(".closer-look .source span"), visit.file && row.previousElementSibling].filter(Boolean);
  const sources = [...beside.map((element) => ({ element, offset: 0 })), ...(visit.file ? [] : behindText(row))];
  return [
    ...sources.map((own) => ({ ...own, text: row.dataset.source, words: answer[0][0], isSource: true })),
    ...elements.flatMap((own, column) => own.map((element, step) => ({ element, offset: 0, text: columns[column].texts[step + 1], words: answer[column][step + 1] }))),
  ];
}

export function wordAt(passage, x, y) {
  const isInside = ({ left, right, top, bottom }) => left - 2 <= x && x <= right + 2 && top - 4 <= y && y <= bottom + 4;
  return passage?.words.find((word) => [...rangeOf(passage, word).getClientRects()].some(isInside));
}

// It returns the source's words, to be read out.
export function light(passages = [], word = null) {
  const isLit = (other) => word && (other === word || other.sources.some((number) => word.sources.includes(number)));
  const ranges = passages.map((passage) => passage.words.filter(isLit).map((own) => rangeOf(passage, own)));
  CSS.highlights?.set("counterparts", new Highlight(...ranges.flat()));
  return ranges[passages.findIndex((passage) => passage.isSource)]?.join(" ") ?? "";
}
