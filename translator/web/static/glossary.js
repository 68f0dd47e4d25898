// The visitor's terms. They stay in this browser, a list for each target language, and go along with each request.
import { post, storage } from "./browser.js";
import { rememberedCount } from "./memory.js";
import { visit } from "./visit.js";

const byId = (id) => document.getElementById(id);
const kept = storage("localStorage");
const key = () => `glossary ${visit.target}`;
let lists = {}; // What storage had no room for is still here.
const list = () => lists[key()] ?? kept[key()] ?? "";

// A line is "term = translation", or two cells from a spreadsheet, or a term alone that is not to be translated.
export function terms() {
  const lines = list().split("\n").map((line) => line.split(/[=\t](.*)/, 2).map((side) => side.trim()));
  return Object.fromEntries(lines.filter(([term]) => term).map(([term, wanted]) => [term, wanted ?? ""]));
}

let sent = "";
export function termsToSend() {
  sent = list();
  return terms();
}

export function drawGlossary() {
  const count = Object.keys(terms()).length + rememberedCount();
  if (byId("terms").value !== list()) byId("terms").value = list();
  byId("open-glossary").textContent = "Glossary & memory" + (count ? ` (${count.toLocaleString("en")})` : "");
  // A vote is about the models, so they get no help.
  byId("open-glossary").hidden = byId("blind").control.checked && !visit.file;
  byId("glossary").hidden = byId("open-glossary").hidden || byId("open-glossary").ariaExpanded !== "true";
}

function keep(text, say) {
  lists[key()] = text;
  try {
    if (text) kept[key()] = text;
    else delete kept[key()];
  } catch {
    say("The browser has no room for the glossary, so it lasts only until the page is closed.");
  }
  drawGlossary();
}

async function imported(file, source) {
  const query = new URLSearchParams({ name: file.name, source, target: visit.target });
  const answer = await (await post(`files/glossary?${query}`, file)).json();
  const known = terms(); // What the person has typed wins.
  const added = Object.entries(answer.terms).filter(([term]) => !Object.hasOwn(known, term));
  return added.map(([term, wanted]) => (wanted ? `${term} = ${wanted}` : term));
}

export function listenToGlossary({ onTyping, onChange, say, source }) {
  byId("open-glossary").addEventListener("click", ({ target }) => {
    target.ariaExpanded = target.ariaExpanded !== "true";
    drawGlossary();
    if (!byId("glossary").hidden) byId("terms").focus();
  });
  byId("terms").addEventListener("input", ({ target }) => {
    onTyping();
    keep(target.value, say);
  });
  byId("terms").addEventListener("change", () => visit.file && list() !== sent && onChange());
  byId("import-terms").addEventListener("click", () => byId("terms-chooser").click());
  byId("terms-chooser").addEventListener("change", async ({ target }) => {
    const [file] = target.files;
    try {
      const lines = await imported(file, source());
      keep([list().trimEnd(), ...lines].filter(Boolean).join("\n"), say);
      onChange();
    } catch (error) {
      say(error.message);
    }
    target.value = "";
  });
  addEventListener("storage", () => ((lists = {}), drawGlossary())); // Another tab has changed them.
}
