// All of a visitor's state. It stays in the tab, so it survives a reload and goes when the tab is closed.
import { storage } from "./browser.js";

const MOST_DISPLACED = 20;

function fromLink() {
  const link = new URLSearchParams(location.search);
  return {
    link: location.search,
    text: link.get("text") ?? "",
    format: ["markdown", "html"].find((format) => format === link.get("format")) ?? "text",
    file: null, // In place of the text: { key, name, page, columns, is_cancelled }.
    source: link.get("from") ?? "auto",
    target: link.get("to") ?? "fr",
    via: link.get("via") ?? "en",
    detour: null,
    models: {},
    linked_models: link.get("models"),
    formality: ["formal", "informal"].find((address) => address === link.get("formality")) ?? "auto",
    open: null, // The sentence that is looked at: { row, slot }.
    drafts: [], // Edits that are not saved yet: { target, row, place, slot, text }.
    undo: {}, // For each corrected sentence, what the memory had before each correction.
    blind: link.get("blind") === "1",
    placed: null, // The text that a swap or an example last put in the box.
    swappedFrom: null, // The form that a swap turned into `placed`.
    displaced: [], // The person's own texts that those pushed out, with their languages.
  };
}

// A frame that is loaded again has a new history entry, and some frames are refused storage. So both keep it.
const tab = storage("sessionStorage");
const last = JSON.parse(tab.visit ?? "null");
const isNewLink = !history.state?.visit && /[?&](text|to|from|via|models|format|formality|blind)=/.test(location.search) && location.search !== last?.link;
export const visit = { ...fromLink(), ...(history.state?.visit ?? last) };

export function save() {
  try {
    history.replaceState({ ...history.state, visit }, "");
    tab.visit = JSON.stringify(visit);
  } catch {
    // Safari limits how often, and storage how much. The next save has it all.
  }
}

export const form = ({ text, source, target } = visit) => ({ text, source, target });

export function change({ models, ...fields }) {
  Object.assign(visit, fields);
  Object.assign(visit.models, models);
}

function isEditOf(text, original) {
  const pieces = original?.match(/.{1,4}/gsu) ?? [];
  return 2 * 4 * pieces.filter((piece) => text.includes(piece)).length > Math.max(text.length, 4 * pieces.length);
}

export function place(next) {
  const { text, placed } = visit;
  const kept = visit.displaced.filter((earlier) => ![text, next.text].includes(earlier.text));
  // An edit of what we placed does not take the place of the text that the person brought.
  if (text.trim() && text !== placed && text !== next.text) kept.splice(isEditOf(text, placed) ? 1 : 0, 0, form());
  change({ ...next, placed: next.text, swappedFrom: null, displaced: kept.slice(0, MOST_DISPLACED) });
}

export function restore(earlier) {
  const isOwn = visit.displaced.some(({ text }) => text === earlier.text);
  place(earlier);
  if (isOwn) visit.placed = null;
}

export const displacedFile = isNewLink ? last?.file : null;
if (isNewLink && last) {
  place(form(fromLink()));
  Object.assign(visit, fromLink(), { displaced: visit.displaced, undo: visit.undo, drafts: visit.drafts });
}
