// The rest of a task's document, above and below it.
import { $, element } from "../judging.js";
import { study, writtenIn } from "./study.js";

let previous = null;

// In a vote, a text comes as runs that differ or do not.
const plain = (text) => (Array.isArray(text) ? text.map((run) => run.text).join("") : text);

export function showContext(task) {
  const { before, after } = task;
  const isInDocument = study.has_documents || before.length + after.length > 0;
  const isPrevious = (row) => ["source", "a", "b"].every((part) => row[part] === plain(previous[part]));
  // A document may be entered in its middle, as where its first translations are identical.
  const hasMoved = previous !== null && previous.number !== task.number;
  const isNew = !before.length || (hasMoved && ![...before, ...after].some(isPrevious));
  $("#new-document").hidden = !(isInDocument && isNew);
  $("#task").classList.toggle("in-document", isInDocument);
  fill($("#before"), before, task);
  fill($("#after"), after, task);
  $("#before .rows").scrollTop = $("#before .rows").scrollHeight;
  $("#after .rows").scrollTop = 0;
  previous = task;
}

export function hideContext() {
  $("#new-document").hidden = $("#before").hidden = $("#after").hidden = true;
  $("#task").classList.remove("in-document");
}

function fill(section, rows, task) {
  const lines = rows.map(({ source, a, b }) => {
    const line = element("div", "", { className: b === null ? "line" : "line two" });
    line.append(element("p", source, writtenIn(task.source_language)));
    for (const text of b === null ? [a] : [a, b]) line.append(element("p", text, writtenIn(task.target_language)));
    return line;
  });
  section.hidden = !rows.length;
  section.querySelector(".rows").replaceChildren(...lines);
}
