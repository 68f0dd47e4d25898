// The visitor's corrected sentences. They stay in this browser, apart for each target language.
import { post, saveAttachment, storage } from "./browser.js";
import { save, visit } from "./visit.js";

const MOST_BYTES = 2_000_000; // With a file, all go along with each request, which may have 3 MB.
const byId = (id) => document.getElementById(id);
const kept = storage("localStorage");
const key = (target = visit.target) => `memory ${target}`;
let lists = {}; // Parsed, and with what storage had no room for.
let tell = () => {};

// Each is [language, source, translation, whether it was corrected here].
const entries = (target) => (lists[key(target)] ??= JSON.parse(kept[key(target)] ?? "[]"));
const asUnit = ([language, source, text]) => ({ [language]: source, [visit.target]: text });
const nameOf = ([language, source]) => `${language.split("-")[0]} ${source.replace(/\s+/g, " ")}`;
export const rememberedCount = () => entries().length;

function keep(next, target) {
  const written = JSON.stringify(next);
  if (new Blob([written]).size > MOST_BYTES) {
    throw new Error(`The page's memory holds ${MOST_BYTES / 1e6} MB, and that would be more. For a larger one, use "translator translate --memory".`);
  }
  lists[key(target)] = next;
  try {
    if (next.length) kept[key(target)] = written;
    else delete kept[key(target)];
  } catch {
    tell("The browser has no room for the memory, so it lasts only until the page is closed. Export it.");
  }
}

// A sentence is { target, language, source }.
const find = ({ target, language, source }) => entries(target).findLast((entry) => nameOf(entry) === nameOf([language, source])) ?? null;
const historyOf = ({ target, language, source }) => (visit.undo[`${target} ${nameOf([language, source])}`] ??= []);

function put(sentence, entry) {
  const name = nameOf([sentence.language, sentence.source]);
  keep([...entries(sentence.target).filter((other) => nameOf(other) !== name), ...(entry ? [entry] : [])], sentence.target);
}

export function correct(sentence, written) {
  const [earlier, text] = [find(sentence), written.toWellFormed?.() ?? written];
  put(sentence, [sentence.language, sentence.source, text, true]);
  historyOf(sentence).push({ earlier, text });
  save();
}

// Not what was imported, or corrected in another tab since.
export const canUndo = (sentence) => Boolean(find(sentence)) && historyOf(sentence).at(-1)?.text === find(sentence)[2];

// What cannot be undone is forgotten.
export function undo(sentence) {
  put(sentence, canUndo(sentence) ? historyOf(sentence).pop().earlier : null);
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
  const corrected = new Set(entries().filter((entry) => entry[3]).map(nameOf)); // These win.
  const taken = added.filter((entry) => !corrected.has(nameOf(entry)));
  keep([...new Map([...entries(), ...taken].map((entry) => [nameOf(entry), entry])).values()]);
  const passedOver = added.length - taken.length;
  return `Imported ${taken.length.toLocaleString("en")} sentence(s).${passedOver ? ` For ${passedOver} more, your own corrections stay.` : ""}`;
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
    await importFrom(target.files[0], source()).then((said) => (onChange(), say(said)), sayWhy);
    target.value = "";
  });
  addEventListener("storage", (event) => {
    if (event.key && !event.key.startsWith("memory ")) return;
    lists = {}; // Another tab has changed it.
    if ([key(), null].includes(event.key)) onChange();
  });
}
