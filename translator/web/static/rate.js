import { $, call, element, say, storage } from "./judging.js";

const SETTLING_MS = 350; // So that a double click or a bouncing key cannot answer the next comparison unseen.
const PATIENCE_MS = 15_000; // A vote that is sent again counts once.
const KEYS = { a: "a", b: "b", t: "tie", x: "both_bad", ArrowLeft: "a", ArrowRight: "b" };

const form = $("#task");
const kept = storage("localStorage");
const place = `raters ${location.pathname}`;
const known = () => JSON.parse(kept[place] ?? "{}"); // Names by token: several people may share a browser.

// Tags and comments that no stored vote holds, by task. They outlast an undo and a closed browser.
const draftOf = (number) => `draft ${token} ${number}`;

function remarks() {
  const fields = new FormData(form);
  return { tags_a: fields.getAll("tags_a"), tags_b: fields.getAll("tags_b"), comment: fields.get("comment") };
}

let token = null;
let standing = null;
let isBusy = false;
let shownAt = 0;
let hiddenAt = 0;

async function post(action, body = {}) {
  const options = { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  return (await call(`${location.pathname}/${action}`, token, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) })).json();
}

async function act(work) {
  if (isBusy) return;
  isBusy = true;
  form.ariaBusy = "true";
  try {
    show(await work());
    await new Promise((resolve) => setTimeout(resolve, SETTLING_MS));
  } catch (error) {
    say(error.message, true);
    if (!standing) welcome();
  }
  isBusy = false;
  form.ariaBusy = "false";
}

function show(next) {
  const { name, done, total, task, undone } = (standing = next);
  kept[place] = JSON.stringify({ ...known(), [token]: name });
  // Not in the address bar, from where it would be passed on as the study's link.
  history.replaceState({ token }, "", location.pathname);
  say(next.was_answered ? "You had answered that one already, and your first answer stands." : "");
  $("#welcome").hidden = true;
  $("#who").hidden = $("#leave").hidden = $("#standing").hidden = $("#private").hidden = false;
  form.hidden = !task;
  $("#finished").hidden = Boolean(task);
  $("#who").textContent = name;
  $("#private input").value = `${location.origin}${location.pathname}#${token}`;
  Object.assign($("progress"), { max: total, value: done });
  $("#count").textContent = `${done} of ${total} done`;
  $("#undo").disabled = !done;
  if (!task) return;

  $("#source").textContent = task.source;
  if (undone) kept[draftOf(task.number)] = JSON.stringify(undone);
  const draft = JSON.parse(kept[draftOf(task.number)] ?? "null");
  for (const side of "ab") {
    $(`#text-${side}`).replaceChildren(...task[side].map((run) => (run.differs ? element("mark", run.text) : run.text)));
    for (const box of form[`tags_${side}`]) box.checked = Boolean(draft?.[`tags_${side}`].includes(box.value));
  }
  form.comment.value = draft?.comment ?? "";
  if (form.comment.value || form.querySelector(":checked")) $("#remarks").open = true;
  if (undone) say("Your last vote is taken back. Vote again.");
  // A button that kept the focus would take Space or Enter as a vote.
  document.activeElement.blur();
  $("#standing").scrollIntoView({ block: "nearest" });
  shownAt = performance.now() - 1000 * (draft?.seconds ?? 0);
}

function vote(choice) {
  if (!standing?.task) return;
  const { number } = standing.task;
  const seconds = Math.round((performance.now() - shownAt) / 100) / 10;
  act(async () => {
    const next = await post("vote", { number, choice, seconds, ...remarks() });
    delete kept[draftOf(number)];
    return next;
  });
}

const undo = () => standing?.done && act(() => post("undo", { number: standing.done }));

function resume(given) {
  token = given;
  act(() => post("standing"));
}

function welcome() {
  token = null;
  $("#welcome").hidden = false;
  const buttons = Object.entries(known()).map(([given, name]) =>
    element("button", `Go on as ${name}`, { className: "primary", onclick: () => resume(given) }),
  );
  $("#returning")?.replaceChildren(...buttons);
  if (!buttons.length || !$("#join")) return;
  Object.assign($("#join button"), { className: "plain", textContent: "Start as someone else" });
}

// For a shared computer. Drafts go too, since their names hold the token.
$("#leave").addEventListener("click", () => {
  if (standing.task && !confirm("This browser will forget you. To go on later you need your private link, under “Go on later”.")) return;
  const { [token]: _, ...others } = known();
  kept[place] = JSON.stringify(others);
  for (const name of Object.keys(kept)) if (name.startsWith(draftOf(""))) delete kept[name];
  history.replaceState(null, "", location.pathname);
  location.reload();
});

$("#join")?.addEventListener("submit", (event) => {
  event.preventDefault();
  act(async () => {
    ({ token } = await post("join", { name: event.target.elements.name.value }));
    return post("standing");
  });
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => (kept[draftOf(standing.task.number)] = JSON.stringify(remarks())));
$(".choices").addEventListener("click", ({ target, detail }) => {
  if (target.closest("button") && detail < 2) vote(target.closest("button").value);
});
$("#undo").addEventListener("click", ({ detail }) => detail < 2 && undo());

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, input:not([type=checkbox])");
  if (isTyping && event.key === "Escape") event.target.blur();
  const isAmongTags = event.key.startsWith("Arrow") && event.target.closest("#remarks");
  if (!standing || isTyping || isAmongTags || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // On a keyboard of another script, the key's place decides.
  const letter = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace(/^Key/, "");
  const choice = KEYS[event.key] ?? KEYS[letter.toLowerCase()];
  if (choice) vote(choice);
  else if (letter.toLowerCase() === "u") undo();
  else return;
  event.preventDefault();
});

// Time in another tab is not time spent on the sentence.
document.addEventListener("visibilitychange", () => {
  if (document.hidden) hiddenAt = performance.now();
  else shownAt += performance.now() - Math.max(hiddenAt, shownAt);
});

function start() {
  const given = location.hash.slice(1) || history.state?.token;
  if (given) resume(given);
  else welcome();
}
addEventListener("hashchange", start);
start();
