// The rater's page: shows where the session stands, on the sheet of the study's protocol.
import { $, say } from "./judging.js";
import { AnnotationSheet } from "./rater/annotation_sheet.js";
import { showContext } from "./rater/context.js";
import { showEnding } from "./rater/ending.js";
import { isShortcut, letterOf } from "./rater/keys.js";
import { PairwiseSheet } from "./rater/pairwise_sheet.js";
import { Session } from "./rater/session.js";
import { Stopwatch } from "./rater/stopwatch.js";
import { showLanguages, study } from "./rater/study.js";
import { Tutorial } from "./rater/tutorial.js";
import { arrive, welcome } from "./rater/welcome.js";

const form = $("#task");
const stopwatch = new Stopwatch();
const session = new Session({
  onStanding: show,
  onStranger: () => welcome(session),
  onBusy: (isBusy) => (form.ariaBusy = String(isBusy)),
});
const sheet = new (study.protocol === "pairwise" ? PairwiseSheet : AnnotationSheet)(form, {
  onChange: saveDraft,
  onAnswer: (answer) => (tutorial?.isOpen ? tutorial.check(answer) : session.answer({ ...answer, seconds: stopwatch.seconds })),
});
const tutorial = study.tutorial.length ? new Tutorial(sheet, session, showTask) : null;

function saveDraft() {
  if (session.standing?.task && !tutorial?.isOpen) session.draft = { ...sheet.draft(), seconds: stopwatch.seconds };
}

function show({ name, done, total, task, undone, outcome, was_answered }) {
  say(was_answered ? "You had answered that one already, and your first answer stands." : "");
  $("#welcome").hidden = true;
  $("#who").hidden = $("#leave").hidden = $("#standing").hidden = false;
  $("#private").hidden = $("#undo").hidden = Boolean(outcome);
  $("#who").textContent = name;
  $("#private input").value = session.privateLink;
  Object.assign($("progress"), { max: total, value: done });
  $("#count").textContent = `${done} of ${total} done`;
  $("#undo").disabled = !done;
  form.hidden = !task;
  showEnding(session.standing);
  if (tutorial?.openIfDue() || !task) return;
  if (undone) say(sheet.undoneMessage);
  showTask();
}

function showTask() {
  const { task } = session.standing;
  const { draft } = session;
  showLanguages(task);
  showContext(task);
  sheet.show(task, draft);
  // Below a document's earlier sentences, the buttons may be out of view.
  if (!$("#before").hidden) $("#active").scrollIntoView({ block: "nearest" });
  $($("#before").hidden ? "#standing" : "#source").scrollIntoView({ block: "nearest" });
  stopwatch.start(draft?.seconds);
}

const undo = () => tutorial?.isOpen || session.undo();

form.addEventListener("submit", (event) => event.preventDefault());
$("#undo").addEventListener("click", ({ detail }) => detail < 2 && undo());
$("#practise")?.addEventListener("click", () => {
  if (session.isBusy) return;
  saveDraft();
  tutorial.open();
});
$("#leave").addEventListener("click", () => {
  const warning = "This browser will forget you. To go on later you need your private link, under “Go on later”.";
  if (!session.standing.task || confirm(warning)) session.leave();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.matches("textarea, input:not([type=checkbox])")) event.target.blur();
  if (!session.standing || !isShortcut(event) || letterOf(event) !== "u") return;
  event.preventDefault();
  undo();
});

arrive(session);
