// The pairwise vote. A sheet shows a task with its draft, and tells of changes and of the answer.
import { $, element } from "../judging.js";
import { isShortcut, letterOf } from "./keys.js";

const KEYS = { a: "a", b: "b", t: "tie", x: "both_bad", ArrowLeft: "a", ArrowRight: "b" };

export class PairwiseSheet {
  undoneMessage = "Your last vote is taken back. Vote again.";
  #form;

  constructor(form, { onChange, onAnswer }) {
    this.#form = form;
    const vote = (choice) => onAnswer({ choice, ...this.draft() });
    form.addEventListener("input", onChange);
    $(".choices").addEventListener("click", ({ target, detail }) => {
      if (target.closest("button") && detail < 2) vote(target.closest("button").value);
    });
    document.addEventListener("keydown", (event) => {
      const isMoving = event.key.startsWith("Arrow") && event.target.closest("#remarks, .context");
      const choice = KEYS[event.key] ?? KEYS[letterOf(event)];
      if (form.hidden || !choice || isMoving || !isShortcut(event)) return;
      event.preventDefault();
      vote(choice);
    });
  }

  show(task, draft) {
    const form = this.#form;
    $("#source").textContent = task.source;
    for (const side of "ab") {
      $(`#text-${side}`).replaceChildren(...task[side].map((run) => (run.differs ? element("mark", run.text) : run.text)));
      for (const box of form[`tags_${side}`]) box.checked = Boolean(draft?.[`tags_${side}`].includes(box.value));
    }
    form.comment.value = draft?.comment ?? "";
    if (form.comment.value || form.querySelector(":checked")) $("#remarks").open = true;
    // A button that kept the focus would take Space or Enter as a vote.
    document.activeElement.blur();
  }

  draft() {
    const fields = new FormData(this.#form);
    return { tags_a: fields.getAll("tags_a"), tags_b: fields.getAll("tags_b"), comment: fields.get("comment") };
  }
}
