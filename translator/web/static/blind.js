// Runs after compare.js. Notes which sentences this browser has shown under their labels, and sends blind votes.
const MOST_SIGHTINGS = 5000;

let kept = {}; // Some frames are refused storage. What is kept then lasts as long as the page.
try {
  kept = localStorage ?? kept;
} catch {}

const marks = (text) => text?.split(" ").filter(Boolean) ?? [];

function sawLabels() {
  const seen = new Set(marks(kept.sightings));
  return marks(element.querySelector("[data-telling]")?.dataset.telling).some((mark) => seen.has(mark));
}

watch("value", () => {
  const labelled = marks(element.querySelector("[data-labelled]")?.dataset.labelled);
  const newestFirst = new Set([...labelled, ...marks(kept.sightings)]);
  if (labelled.length) kept.sightings = [...newestFirst].slice(0, MOST_SIGHTINGS).join(" ");
  element.querySelector(".seen-before")?.toggleAttribute("hidden", !sawLabels());
});

element.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-ballot]");
  if (!button || detail > 1) return;
  const visitor = (kept.visitor ??= crypto.getRandomValues(new Uint32Array(4)).join("-"));
  trigger("vote", { vote: { ballot: button.dataset.ballot, choice: button.value, visitor, saw_labels: sawLabels() } });
});
