// Every action changes the visit and sends it. The server answers with views, and the newest request's are shown.
import { noteSightings, voteOf } from "./blind.js";
import { copy } from "./browser.js";
import { drawCloserLook, listenToSentences, undrawCloserLook } from "./closer_look.js";
import { download, drawFile, listenForFiles, removeFile, upload } from "./file.js";
import { drawGlossary, listenToGlossary, termsToSend } from "./glossary.js";
import { languagePicker } from "./language_picker.js";
import { drawMemory, listenToMemory, unitsToSend } from "./memory.js";
import { change, form, place, restore, save, visit } from "./visit.js";

const PAUSE_MILLISECONDS = 300;
const PATIENCE_MILLISECONDS = 15_000;
const UNANSWERED = "The server has not confirmed your vote. It is being sent again.";
const LONGEST_LINK = 8000;
const LOOKS_MARKED_UP = /<\/[a-z]|<img |\]\(|\*\*|^(#{1,6} |```)/im; // Only then is the choice of format offered.
const byId = (id) => document.getElementById(id);

const parts = {}; // What the two Gradio components hand over.
let number = 0; // Of the newest request. An edit counts, so that earlier views are outdated at once.
let view = {};
let pause = null;
let patience = null;
let scrollsToResult = false;
let areModelsOpen = !matchMedia("(max-width: 640px)").matches;
let refocus = null; // The label of the list to give the focus back to, once the columns are drawn again.
const views = new EventTarget();

export function composer(languages, send) {
  Object.assign(parts, { languages, send });
  if (parts.results) start();
}

export function results(element, props, watch, sendVote) {
  Object.assign(parts, { results: element, props, sendVote });
  watch("value", () => {
    const arrived = JSON.parse(props.value);
    if (arrived.vote) keepVote(null);
    if (arrived.number === number) show(arrived);
    else if (arrived.vote) say(new DOMParser().parseFromString(arrived.results, "text/html").querySelector("p").textContent);
  });
  if (parts.send) start();
}

function say(message) {
  byId("said").textContent = message;
}

// A vote is kept until the server has answered, so that none is lost in silence. Sent twice, it counts once.
function keepVote(vote) {
  visit.vote = vote;
  save();
  clearTimeout(patience);
  if (!vote) return byId("said").textContent === UNANSWERED && say("");
  if (!navigator.onLine) return say("You are offline. The vote will be sent when you are back.");
  parts.sendVote({ vote });
  patience = setTimeout(() => (keepVote(vote), say(UNANSWERED)), PATIENCE_MILLISECONDS);
}

function onOnline() {
  say("");
  if (visit.vote) keepVote(visit.vote);
  if (view.number !== number || !view.is_final) send();
}

function outdate() {
  say("");
  clearTimeout(pause);
  pause = null;
  number += 1;
  parts.results.classList.add("outdated");
  views.dispatchEvent(new Event("change"));
}

function send(isTyped = false) {
  clearTimeout(pause);
  pause = null;
  save();
  // A request that fails makes Gradio reload the page, perhaps in the middle of a word.
  if (!navigator.onLine) return say("You are offline. This will be translated when you are back.");
  const { link, vote, placed, swappedFrom, displaced, open, drafts, undo, ...sent } = visit;
  const text = visit.file ? "" : visit.text.toWellFormed?.() ?? visit.text;
  parts.send({ visit: { ...sent, text, glossary: termsToSend(), memory: unitsToSend(), number, is_typed: isTyped } });
}

function translate({ scrolls = false, file = { is_cancelled: false } } = {}) {
  if (visit.file) Object.assign(visit.file, file);
  scrollsToResult = scrolls;
  outdate();
  drawForm();
  send();
}

// The first view of the form as it stands that passes the test, or its last. It fails if the form changes first.
function currentView(test = () => false) {
  if (pause) send();
  const wanted = number;
  return new Promise((resolve, reject) => {
    const check = () => {
      if (number !== wanted) reject(new Error("The text has changed"));
      else if (view.number === number && (view.is_final || test(view))) resolve(view);
      else views.addEventListener("change", check, { once: true });
    };
    check();
  });
}

function show(next) {
  view = next.vote ? { ...view, ...next } : next;
  change(view.visit ?? {});
  drawForm();
  byId("detected").innerHTML = view.status ?? "";
  undrawCloserLook();
  parts.props.shown = view.results;
  queueMicrotask(afterDrawing); // Gradio draws in a microtask of its own, queued just now.
}

function afterDrawing() {
  const { results } = parts;
  results.classList.remove("outdated");
  results.querySelector("details")?.toggleAttribute("open", areModelsOpen);
  // A list that a person has touched ignores its `selected` attribute when Gradio patches the markup.
  for (const list of results.querySelectorAll("select")) {
    list.selectedIndex = [...list.options].findIndex((option) => option.defaultSelected);
  }
  if (byId("file-page") && document.activeElement !== byId("file-page")) byId("file-page").value = byId("file-page").defaultValue;
  if (refocus !== null && [document.body, null].includes(document.activeElement)) {
    const lists = [...results.querySelectorAll("select")];
    (lists.findLast((list) => list.ariaLabel === refocus) ?? (refocus && lists[0] || results)).focus({ preventScroll: true });
  }
  noteSightings(results);
  drawCloserLook(view.is_final);
  if (scrollsToResult || view.vote) {
    results.querySelector(":scope > .notice, .file-bar, .sentence, .working")?.scrollIntoView({ block: "nearest" });
  }
  if (view.is_final || results.querySelector(".sentence, .file-bar")) scrollsToResult = false;
  if (view.is_final) refocus = null;
  byId("announcer").textContent = results.querySelector("[data-announce]")?.textContent ?? "";
  views.dispatchEvent(new Event("change"));
}

function drawForm() {
  if (byId("text").value !== visit.text) byId("text").value = visit.text;
  byId("blind").control.checked = visit.blind && !byId("blind").control.disabled;
  const format = visit.format ?? "text";
  Object.assign(byId("format"), { value: format, hidden: format === "text" && !LOOKS_MARKED_UP.test(visit.text) });
  const isPolite = parts.languages.some(({ tag, polite }) => polite && tag.split("-")[0] === visit.target.split("-")[0]);
  Object.assign(byId("formality"), { value: visit.formality, hidden: !isPolite || (byId("blind").control.checked && !visit.file) });
  parts.pickers.forEach((redraw) => redraw());
  drawFile();
  drawGlossary();
  drawMemory();
  const previews = visit.displaced.map(({ text }, index) => new Option(text.slice(0, 60), index));
  Object.assign(byId("restore"), { hidden: !previews.length, title: previews[0]?.text ?? "" });
  byId("earlier").hidden = previews.length < 2;
  if (document.activeElement !== byId("earlier")) byId("earlier").replaceChildren(new Option("Earlier texts", ""), ...previews);
}

async function swap() {
  const base = (tag) => tag?.split("-")[0];
  const { text, source, target, placed, swappedFrom } = visit;
  if (visit.file) {
    change({ source: target, target: source === "auto" ? (view.language ?? target) : source });
    return translate();
  }
  if (swappedFrom && text === placed && base(target) === base(swappedFrom.language)) {
    restore(form(swappedFrom)); // The original, not a translation of its translation.
    return translate();
  }
  let { language, texts, awaits_press: awaitsPress } = await currentView();
  if (awaitsPress) {
    translate();
    ({ language, texts } = await currentView());
  }
  const from = source === "auto" ? language : source;
  if (!text.trim() || language === null || (base(language) === base(target) && base(from) !== base(target))) {
    // There is no text to turn round, or it is in the target language already.
    change({ source: target, target: from ?? (base(target) === "en" ? "fr" : "en") });
  } else if (texts.best) {
    const earlier = { ...form(), language: from };
    place({ text: texts.best, source: target, target: from });
    visit.swappedFrom = earlier;
  } else {
    return say("There is no translation to swap in.");
  }
  translate();
}

async function textToCopy(name) {
  const { texts, link } = await currentView(({ texts, link }) => (name === "link" ? link.to : name in texts));
  const address = new URL(location.pathname, location.origin);
  address.search = new URLSearchParams({ ...link, text: visit.text });
  if (byId("format").value !== "text") address.searchParams.set("format", visit.format);
  if (name === "link" && address.href.length > LONGEST_LINK) throw new Error("Too long for a link");
  if (name !== "link" && !(name in texts)) throw new Error("There is nothing to copy");
  return name === "link" ? address.href : texts[name];
}

function takeFiles(files) {
  if (files.length !== 1) return say("Add one file at a time.");
  say("");
  upload(files[0]).then(
    () => translate({ scrolls: true }),
    (error) => (drawFile(), say(error.message)),
  );
}

function turnTo(page) {
  refocus = "";
  translate({ file: { page: Math.max(0, Math.trunc(page) || 0) } });
  parts.results.scrollIntoView({ block: "start" });
}

function onFileClick(button) {
  if (button.dataset.download && button.ariaBusy !== "true") download(button).catch((error) => say(error.message));
  if (button.dataset.page) turnTo(Number(button.dataset.page));
  if (button.id === "cancel-file") {
    refocus = "";
    translate({ file: { is_cancelled: true } });
  }
  if (button.id === "remove-file") {
    removeFile();
    translate();
    byId("text").focus();
  }
}

function onClick({ target, detail }) {
  const button = target.closest("button");
  const data = button?.dataset ?? {};
  if (data.copy) copy(button, textToCopy(data.copy)).then((said) => (byId("announcer").textContent = said));
  if ("ballot" in data && detail < 2) {
    refocus = "";
    keepVote({ ...voteOf(button, parts.results, view.ballot), number: view.number });
  }
  if (button) onFileClick(button);
  if (data.change) choose(button, data.change);
  if (data.example) place(JSON.parse(data.example));
  if (button?.id === "restore") restore(visit.displaced[0]);
  if (button?.id === "restore" && !detail) byId("text").focus(); // By keyboard: the button may go.
  if (data.example || button?.id === "restore") translate({ scrolls: true });
  if (button?.id === "swap" && button.ariaBusy !== "true") {
    button.ariaBusy = "true";
    swap().catch(() => {}).finally(() => (button.ariaBusy = "false")); // An edit meanwhile calls it off.
  }
  if (target.closest("summary")) areModelsOpen = !areModelsOpen;
}

function choose(control, changed) {
  refocus = parts.results.contains(control) ? (control.ariaLabel ?? "Bridge language") : null;
  change(JSON.parse(changed));
  translate();
}

function onChange({ target }) {
  if (target === byId("blind").control) {
    visit.blind = target.checked;
    translate();
  } else if (["format", "formality"].includes(target.id)) {
    visit[target.id] = target.value;
    translate();
  } else if (target.id === "columns") {
    translate({ file: { is_cancelled: false, columns: target.value.split(",").map((name) => name.trim()).filter(Boolean) } });
  } else if (target.id === "file-page") {
    turnTo(target.value - 1);
  } else if (target.id === "earlier" && target.value) {
    restore(visit.displaced[target.value]);
    byId("text").focus();
    translate();
  } else if (target.matches("select") && target.value) choose(target, target.value);
}

function onTyping({ target, isComposing }) {
  visit.text = target.value;
  scrollsToResult = false;
  outdate();
  // An input method's letters may not be the text yet, but phones leave the last word in that state.
  pause = setTimeout(send, !visit.text ? 0 : isComposing ? 4 * PAUSE_MILLISECONDS : PAUSE_MILLISECONDS, true);
}

// A file waits until the list is left, since each change starts it anew.
function onTypingTerms() {
  if (visit.file) return;
  outdate();
  pause = setTimeout(send, 2 * PAUSE_MILLISECONDS, true);
}

function onKey(event) {
  const isPlain = !(event.altKey || event.ctrlKey || event.metaKey);
  if (event.defaultPrevented) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) {
    event.preventDefault();
    translate({ scrolls: true });
  } else if (isPlain && event.target.matches("select:not(#formality)") && /^(Arrow|Page|Home$|End$|\S$)/.test(event.key)) {
    // On a closed list these keys would choose, and so download, each model that they pass. Open it instead.
    event.preventDefault();
    try {
      event.target.showPicker();
    } catch {
      // Frames of another origin may not; Space opens the list there.
    }
  }
}

function picker(side) {
  const all = [{ tag: "auto", name: "Detect", common: true, source: true }, ...parts.languages];
  const current = () => all.find(({ tag }) => tag === visit[side]) ?? { tag: visit[side], name: view.names?.[visit[side]] ?? "" };
  const listed = () => {
    const reached = side === "target" && view.reached && new Set(view.reached.split(" "));
    return all.filter((entry) => entry === current() || (entry[side] && (!reached || reached.has(entry.tag.split("-")[0]))));
  };
  return languagePicker(byId(side), listed, current, (tag) => {
    visit[side] = tag;
    translate();
  });
}

function start() {
  parts.pickers = [picker("source"), picker("target")];
  document.addEventListener("click", onClick);
  document.addEventListener("change", onChange);
  document.addEventListener("keydown", onKey);
  for (const edit of ["input", "compositionend"]) byId("text").addEventListener(edit, onTyping);
  byId("composer").addEventListener("submit", (event) => {
    event.preventDefault();
    translate({ scrolls: true });
  });
  listenForFiles(takeFiles);
  const source = () => (visit.source === "auto" ? (view.language ?? "") : visit.source);
  listenToGlossary({ onTyping: onTypingTerms, onChange: () => translate(), say, source });
  listenToMemory({ onChange: () => translate({ file: {} }), say, source });
  listenToSentences(parts.results, { onChange: () => translate({ file: {} }), say });
  addEventListener("beforeunload", save);
  addEventListener("online", onOnline);
  parts.results.tabIndex = -1;
  visit.text += byId("text").value; // Someone quick may have begun to type.
  byId("text").focus({ preventScroll: true });
  translate({ file: {} });
  if (visit.vote) keepVote({ ...visit.vote, number: -1 }); // The page that cast it was reloaded before the answer.
  document.body.dataset.ready = "";
}
