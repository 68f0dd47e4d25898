// All of a visitor's state. It lives in the tab's history entry, so it survives a reload and goes with the tab.
const MOST_DISPLACED = 20;

function fromLink() {
  const link = new URLSearchParams(location.search);
  return {
    text: link.get("text") ?? "",
    source: link.get("from") ?? "auto",
    target: link.get("to") ?? "fr",
    via: link.get("via") ?? "en",
    detour: null,
    models: {},
    linked_models: link.get("models"),
    blind: link.get("blind") === "1",
    placed: null, // The text that a swap or an example last put in the box.
    swappedFrom: null, // The form that a swap turned into `placed`.
    displaced: [], // The person's own texts that those pushed out, with their languages.
  };
}

export const visit = history.state?.visit ?? fromLink();

export function save() {
  try {
    history.replaceState({ ...history.state, visit }, "");
  } catch {
    // Safari limits how often. The next save has it all.
  }
}

export const form = ({ text, source, target } = visit) => ({ text, source, target });

export function change({ models, ...fields }) {
  Object.assign(visit, fields);
  Object.assign(visit.models, models);
}

function isEditOf(text, original) {
  const pieces = original?.match(/.{1,4}/gsu) ?? [];
  return 2 * pieces.filter((piece) => text.includes(piece)).length > pieces.length;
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
