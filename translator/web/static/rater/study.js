// What the page was told of its study.
import { $ } from "../judging.js";

export const study = JSON.parse($("main").dataset.study);

export const writtenIn = (tag) => ({ lang: tag, dir: study.languages[tag].dir });

export function showLanguages({ source_language: source, target_language: target }) {
  const [from, to] = [source, target].map((tag) => study.languages[tag].name);
  $("h1").textContent = `${from} to ${to}`;
  $("#source-name").textContent = from;
  if ($("#target-name")) $("#target-name").textContent = to;
  Object.assign($("#source"), writtenIn(source));
  for (const text of document.querySelectorAll("#text-a, #text-b")) Object.assign(text, writtenIn(target));
}
