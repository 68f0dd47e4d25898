// What can be done with one sentence: point at its words, take another word, edit it, or translate it back.
import { post } from "./browser.js";
import { light, passagesOf, routeOf, textOf, unitsBefore, wordAt } from "./counterparts.js";
import { terms } from "./glossary.js";
import { canUndo, correct, undo } from "./memory.js";
import { save, visit } from "./visit.js";

const REST_MILLISECONDS = 80; // A pointer that only passes over a sentence asks nothing of the server.
const byId = (id) => document.getElementById(id);
const ask = async (route, body) => (await post(`sentences/${route}`, body)).json();
const backs = new Map(); // By `backKey`, the runs of a translation back.
const editors = new Map(); // By draft.
let results, panel, blankEditor, onChange, say;
let pointing = 0; // Counts moves, so that a late answer lights nothing.
let pointed = null; // The word that the keys have reached: { element, index }.
let refocus = null; // What had the focus when the columns were last drawn: { element, row, slot }.

const rowOf = (element) => element.closest("[data-source]");
const cellAt = (place) => place && byId(place.row)?.querySelector(`[data-slot="${place.slot}"]`);
const placeOf = (cell) => ({ row: rowOf(cell).id, slot: cell.dataset.slot });
const openCell = () => cellAt(visit.open);
// The columns may still be those of the last target.
const sentenceOf = (cell) => ({ target: routeOf(cell).target, language: rowOf(cell).dataset.language, source: rowOf(cell).dataset.plain });
const draftOf = (cell) => visit.drafts.find((draft) => cellAt(draft) === cell && draft.target === routeOf(cell).target);
const backKey = (cell) => JSON.stringify([sentenceOf(cell), cell.dataset.plain]);
const make = (name, properties) => Object.assign(document.createElement(name), properties);

// Gradio patches the results element by element, and must find none of ours there.
export function undrawCloserLook() {
  const [element, cell] = [document.activeElement, document.activeElement.closest("[data-slot]")];
  if (cell) refocus = { element, ...placeOf(cell) };
  for (const own of [panel, ...results.querySelectorAll(".back, .editor")]) own.remove();
  pointing += 1;
  light();
}

function drawBacks() {
  for (const cell of backs.size ? results.querySelectorAll("[data-slot]:not(:has(.back))") : []) {
    const runs = backs.get(backKey(cell))?.map(({ text, differs }) => (differs ? make("mark", { textContent: text }) : text));
    if (!runs) continue;
    const line = make("p", { className: "back" });
    line.appendChild(make("span", { lang: rowOf(cell).dataset.language, dir: "auto" })).append(...runs);
    [...cell.querySelectorAll(".sentence, .intermediate")].at(-1).after(line);
  }
}

function drawEditors(isFinal) {
  const rows = [...results.querySelectorAll("[data-source]")];
  for (const draft of visit.drafts) {
    // If its source was changed meanwhile, it goes to the sentence that now stands there.
    const heir = isFinal && !visit.file && !byId(draft.row) && rows[draft.place]?.id;
    if (heir && draft.target === visit.target && !visit.drafts.some(({ row }) => row === heir)) draft.row = heir;
    const cell = cellAt(draft);
    if (!cell || draftOf(cell) !== draft) continue;
    draft.place = visit.file ? -1 : rows.indexOf(rowOf(cell));
    if (!editors.has(draft)) editors.set(draft, blankEditor.cloneNode(true));
    const oninput = ({ target }) => ((draft.text = target.value), save());
    const field = Object.assign(editors.get(draft).querySelector("textarea"), { lang: draft.target, oninput });
    if (field.value !== draft.text) field.value = draft.text;
    if (!cell.querySelector(".editor")) cell.querySelector(".sentence").after(editors.get(draft));
  }
}

function drawPanel(cell) {
  const row = rowOf(cell);
  Object.assign(panel.querySelector(".source span"), { textContent: row.dataset.source, lang: row.dataset.language });
  panel.querySelector(".confidence").textContent = cell.querySelector(".remembered") ? "" : `Confidence ${cell.dataset.confidence}%`;
  panel.querySelector('[data-do="take"]').hidden = [...row.querySelectorAll("[data-slot]")].every((own) => own.dataset.plain === cell.dataset.plain);
  if (panel.dataset.text !== cell.dataset.plain) panel.querySelector(".words").replaceChildren();
  panel.dataset.text = cell.dataset.plain;
  if (!cell.contains(panel)) cell.append(panel);
}

export function drawCloserLook(isFinal = false) {
  drawBacks();
  drawEditors(isFinal);
  if (openCell()) drawPanel(openCell());
  for (const button of results.querySelectorAll("[data-undo]")) button.textContent = canUndo(sentenceOf(button.closest(".cell"))) ? "Undo" : "Forget";
  if (refocus && document.activeElement === document.body) {
    const { element } = refocus;
    (element.isConnected && element.closest(".editor, .closer-look") ? element : cellAt(refocus)?.querySelector(".sentence"))?.focus({ preventScroll: true });
  }
  if (isFinal) refocus = null;
}

function open(cell) {
  visit.open = cell && placeOf(cell);
  save();
  panel.remove();
  for (const part of panel.querySelectorAll(".words, .trouble")) part.replaceChildren();
  drawCloserLook();
}

// Its panel and its editor.
function close(cell) {
  const draft = draftOf(cell);
  editors.get(draft)?.remove();
  editors.delete(draft);
  visit.drafts = visit.drafts.filter((other) => other !== draft);
  open(cell === openCell() ? null : openCell());
  cell.querySelector(".sentence").focus({ preventScroll: true });
}

function keep(cell, text) {
  if (!text.trim()) throw new Error("Write a translation, or cancel.");
  correct(sentenceOf(cell), text.trim().replace(/[ \t\r\n]+/g, " "));
  close(cell);
  onChange();
}

// What is shown may have markup, and what is edited has none. The word is found there by its count.
function begunBefore(cell, passage, word) {
  const [start, end] = [word.start, word.end].map((place) => unitsBefore(passage.text, place));
  const written = passage.text.slice(start, end);
  const { plain, between } = cell.dataset;
  const before = plain.split(written).slice(0, passage.text.slice(0, start).split(written).length).join(written);
  const { plain: source, formality } = rowOf(cell).dataset;
  return [written, { ...routeOf(cell), texts: [source, ...(between === undefined ? [] : [between]), plain], prefix: before, formality }];
}

async function offerWords(cell, passage, word) {
  const [list, [written, begun]] = [panel.querySelector(".words"), begunBefore(cell, passage, word)];
  const label = make("span", { textContent: `In place of “${written}”: …` });
  list.replaceChildren(label);
  const others = (await ask("words", begun)).filter((other) => other.toLowerCase() !== written.toLowerCase());
  if (!label.isConnected) return;
  label.textContent = others.length ? `In place of “${written}”:` : `The model has no other word for “${written}”.`;
  const sentence = sentenceOf(cell); // By the time of the answer, the cell may show another.
  const take = async (other) => {
    correct(sentence, await ask("rest", { ...begun, prefix: begun.prefix + other, glossary: terms() }));
    if (label.isConnected) close(openCell());
    onChange();
  };
  list.append(...others.map((other) => make("button", { type: "button", className: "chip", textContent: other, onclick: () => busily(take(other)) })));
  panel.scrollIntoView({ block: "nearest" });
}

async function translateBack(cells) {
  for (const language of new Set(cells.map((cell) => rowOf(cell).dataset.language))) {
    const own = cells.filter((cell) => rowOf(cell).dataset.language === language);
    const keys = own.map(backKey);
    const answers = await ask("back", { language, target: routeOf(own[0]).target, pairs: own.map((cell) => [rowOf(cell).dataset.plain, cell.dataset.plain]) });
    answers.forEach((runs, index) => backs.set(keys[index], runs));
  }
  drawCloserLook();
}

// A failure is said where it happened.
async function busily(work, busy = panel) {
  busy.ariaBusy = "true";
  await work.catch(({ message }) => {
    const alert = busy.isConnected && busy.querySelector('[role="alert"]');
    if (alert) alert.textContent = message;
    else say(message);
  });
  busy.ariaBusy = null;
}

// `choose` picks a word of the element's passage.
async function point(element, choose, { opens = false } = {}) {
  const [own, cell] = [++pointing, element.closest("[data-slot]")];
  const isSentence = element.matches(".sentence");
  if (opens && isSentence) open(cell);
  const passages = await passagesOf(rowOf(element) ?? element.nextElementSibling);
  const passage = passages.find((other) => other.element === element && other.text === textOf(element));
  const word = passage && choose(passage);
  if (own === pointing) {
    const source = light(passages, word);
    if (word && pointed) byId("announcer").textContent = `${Array.from(passage.text).slice(word.start, word.end).join("")}: ${source}`;
  }
  if (word && opens && isSentence && cell === openCell()) await offerWords(cell, passage, word);
}

const passageAt = (target) => target.closest("[data-slot] :is(.sentence, .intermediate span, .source span), .original:has(+ [data-source])");

function onMove({ target, clientX, clientY, pointerType }) {
  if (pointerType === "touch") return;
  const [element, own] = [passageAt(target), ++pointing];
  pointed = null;
  if (!element) return light();
  // Should it fail, a click will say why.
  setTimeout(() => own === pointing && point(element, (passage) => wordAt(passage, clientX, clientY)).catch(() => {}), REST_MILLISECONDS);
}

async function act(action, cell) {
  if (action === "take") keep(cell, cell.dataset.plain);
  if (action === "save") keep(cell, draftOf(cell).text);
  if (action === "back") await translateBack([...rowOf(cell).querySelectorAll("[data-slot]")]);
  if (action === "close") close(cell);
  if (action === "edit") {
    if (!draftOf(cell)) visit.drafts.push({ ...placeOf(cell), target: routeOf(cell).target, text: cell.dataset.plain });
    open(null);
    cell.querySelector("textarea").focus();
  }
}

function onClick({ target, clientX, clientY }) {
  const [button, element] = [target.closest("button"), passageAt(target)];
  if (button?.dataset.do) busily(act(button.dataset.do, button.closest("[data-slot]")), button.closest(".editor, .closer-look"));
  if (button?.id === "translate-back") busily(translateBack([...results.querySelectorAll("[data-slot]")]), button);
  if (button?.matches("[data-undo]")) {
    undo(sentenceOf(button.closest(".cell")));
    button.closest(".cell").querySelector(".sentence").focus({ preventScroll: true });
    onChange();
  }
  if (!element || !getSelection().isCollapsed) return;
  // Opening may close a panel above, and so move the word from under the pointer.
  const below = clientY - element.getBoundingClientRect().top;
  busily(point(element, (passage) => wordAt(passage, clientX, element.getBoundingClientRect().top + below), { opens: true }));
}

function onKey(event) {
  const { target, key } = event;
  const cell = target.closest("[data-slot]");
  if (!cell || event.isComposing || event.altKey) return;
  const step = { ArrowRight: 1, ArrowLeft: -1 }[key] * (target.dir === "rtl" ? -1 : 1);
  if (key === "Escape") close(target.closest(".editor") ? cell : (openCell() ?? cell));
  else if (key === "Enter" && target.matches("textarea")) busily(act("save", cell), target.closest(".editor"));
  else if (target.matches(".sentence") && (step || key === "Enter") && !(event.shiftKey || event.ctrlKey || event.metaKey)) {
    pointed = { element: target, index: pointed?.element === target ? Math.max(0, pointed.index + (step || 0)) : 0 };
    const reached = pointed;
    const choose = ({ words }) => words[(reached.index = Math.min(reached.index, words.length - 1))];
    busily(point(target, choose, { opens: !step }));
  } else return;
  event.preventDefault();
}

export function listenToSentences(element, callbacks) {
  [results, { onChange, say }] = [element, callbacks];
  [panel, blankEditor] = document.importNode(byId("closer-look").content, true).children;
  results.addEventListener("pointermove", onMove);
  results.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || ((pointing += 1), light()));
  results.addEventListener("click", onClick);
  results.addEventListener("keydown", onKey);
  byId("text").addEventListener("input", () => ((pointing += 1), light()));
}
