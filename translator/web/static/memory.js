// The visitor's corrected sentences. They stay in this browser, apart for each target language.
import { post, saveAttachment, storage } from "./browser.js";
import { save, visit } from "./visit.js";

const MOST_BYTES = 2_000_000; // With a file, all go along with each request, which may have 3 MB.
const byId = (id) => document.getElementById(id);
const kept = storage("localStorage");
const key = () => `memory ${visit.target}`;
let lists = {}; // Parsed, and with what storage had no room for.
let tell = () => {};

// Each is [language, source, translation].
const entries = () => (lists[key()] ??= JSON.parse(kept[key()] ?? "[]"));
const asUnit = ([language, source, text]) => ({ [language]: source, [visit.target]: text });
const nameOf = (language, source) => `${visit.target} ${language} ${source}`;
export const rememberedCount = () => entries().length;

function keep(next) {
  const written = JSON.stringify(next);
  if (new Blob([written]).size > MOST_BYTES) {
    throw new Error(`The page's memory holds ${MOST_BYTES / 1e6} MB, and that would be more. For a larger one, use "translator translate --memory".`);
  }
  lists[key()] = next;
  try {
    if (next.length) kept[key()] = written;
    else delete kept[key()];
  } catch {
    tell("The browser has no room for the memory, so it lasts only until the page is closed. Export it.");
  }
}

// Without `text`, the sentence is forgotten. It returns what was there.
function put(language, source, text) {
  const isOwn = (entry) => entry[0].split("-")[0] === language.split("-")[0] && entry[1] === source;
  const earlier = entries().findLast(isOwn)?.[2] ?? null;
  keep([...entries().filter((entry) => !isOwn(entry)), ...(text ? [[language, source, text]] : [])]);
  return earlier;
}

export function correct(language, source, text) {
  const earlier = put(language, source, text.toWellFormed?.() ?? text);
  (visit.undo[nameOf(language, source)] ??= []).push(earlier);
  save();
}

export const canUndo = (language, source) => Boolean(visit.undo[nameOf(language, source)]?.length);

// A sentence that was not corrected in this tab is forgotten.
export function undo(language, source) {
  put(language, source, visit.undo[nameOf(language, source)]?.pop());
  save();
}

// For a typed text, only the sentences that it may have.
export function unitsToSend() {
  const letters = (text) => text.normalize().replace(/[^\p{L}]+/gu, "");
  const typed = visit.file || visit.format !== "text" || !entries().length ? null : letters(visit.text);
  return entries().filter(([, source]) => typed?.includes(letters(source)) ?? true).map(asUnit);
}

export function drawMemory() {
  const count = rememberedCount();
  byId("remembered").textContent = count
    ? `Memory: ${count.toLocaleString("en")} sentence${count > 1 ? "s" : ""}, in this browser only.`
    : "Memory: sentences that you correct are used again.";
  for (const button of byId("memory").querySelectorAll("[data-export], #clear-memory")) button.hidden = !count;
}

async function importFrom(file, source) {
  const query = new URLSearchParams({ name: file.name, source, target: visit.target });
  const { units } = await (await post(`files/memory?${query}`, file)).json();
  const added = units.map((unit) => [...Object.entries(unit)[0], Object.values(unit)[1]]);
  const known = new Set(entries().map((entry) => nameOf(...entry))); // What the person has corrected wins.
  keep([...added.filter((entry) => !known.has(nameOf(...entry))), ...entries()]);
}

export function listenToMemory({ onChange, say, source }) {
  tell = say;
  const sayWhy = (error) => say(error.message);
  byId("memory").addEventListener("click", ({ target }) => {
    if (target.id === "import-memory") byId("memory-chooser").click();
    if (target.dataset.export) {
      post("files/export", { units: entries().map(asUnit), suffix: target.dataset.export }).then(saveAttachment).catch(sayWhy);
    }
    if (target.id === "clear-memory" && confirm(`Forget all ${rememberedCount()} remembered sentence(s) of this target language?`)) {
      keep([]);
      onChange();
    }
  });
  byId("memory-chooser").addEventListener("change", async ({ target }) => {
    await importFrom(target.files[0], source()).then(onChange, sayWhy);
    target.value = "";
  });
  addEventListener("storage", ({ key }) => (key ? delete lists[key] : (lists = {}), drawMemory())); // By another tab.
}
