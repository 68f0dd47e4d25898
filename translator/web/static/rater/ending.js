// The thanks, and a crowd worker's code and way back.
import { $ } from "../judging.js";

const READING_MS = 5_000;
let leaving;

export function showEnding({ task, outcome }) {
  clearTimeout(leaving);
  $("#finished").hidden = Boolean(task || outcome);
  if (!$("#outcome")) return;
  $("#outcome").hidden = !outcome;
  if (!outcome) return;
  $("#passed").hidden = !outcome.has_passed;
  $("#failed").hidden = outcome.has_passed;
  $("#code").value = outcome.code;
  $("#return").hidden = !outcome.return_url;
  $("#return a").href = outcome.return_url;
  // Whoever comes back by the browser's Back button wants to read the code.
  const staysHere = !outcome.return_url || performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  $("#return span").hidden = staysHere;
  $("#outcome").focus();
  if (!staysHere) leaving = setTimeout(() => location.assign(outcome.return_url), READING_MS);
}
