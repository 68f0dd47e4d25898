// Notes which sentences this browser has shown under their labels, since a vote on those is not blind.
import { storage } from "./browser.js";

const MOST_SIGHTINGS = 20_000;
const kept = storage("localStorage");
const marks = (text) => text?.split(" ").filter(Boolean) ?? [];

// Without storage, a reload forgets what was shown. So it may have been.
function sawLabels(results) {
  if (!(kept instanceof Storage)) return true;
  const seen = new Set(marks(kept.sightings));
  return marks(results.querySelector("[data-telling]")?.dataset.telling).some((mark) => seen.has(mark));
}

export function noteSightings(results) {
  const labelled = marks(results.querySelector("[data-labelled]")?.dataset.labelled);
  const newestFirst = new Set([...labelled, ...marks(kept.sightings)]);
  if (labelled.length) kept.sightings = [...newestFirst].slice(0, MOST_SIGHTINGS).join(" ");
  results.querySelector(".seen-before")?.toggleAttribute("hidden", !sawLabels(results));
}

export function voteOf(button, results, ballot) {
  const visitor = (kept.visitor ??= crypto.getRandomValues(new Uint32Array(4)).join("-"));
  return { ballot, choice: button.value, visitor, saw_labels: sawLabels(results) };
}
