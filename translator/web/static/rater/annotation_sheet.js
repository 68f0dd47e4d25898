// ESA and MQM, with one translation or two. A sheet shows a task with its draft, and tells of changes and of the answer.
import { $, say } from "../judging.js";
import { Assessment } from "./assessment.js";
import { Editor } from "./editor.js";
import { MarkedText } from "./marked_text.js";
import { announce, Selecting } from "./selecting.js";
import { study } from "./study.js";

export class AnnotationSheet {
  undoneMessage = "Your last answer is taken back. Change it, and submit it again.";
  #form;
  #listeners;
  #editor;
  #fields = {}; // The texts that take marks: a, b, and in MQM the source.
  #assessments = {};
  #sides = [];

  constructor(form, listeners) {
    this.#form = form;
    this.#listeners = listeners;
    this.#editor = new Editor({
      onSave: (side, span, old) => this.#put(side, span, old),
      onRemove: (side, span) => this.#remove(side, span),
    });
    if (study.protocol === "mqm") this.#addField("source", $("#source"));
    for (const side of "ab") if ($(`#text-${side}`)) this.#addSide(side);
    form.comment.addEventListener("input", listeners.onChange);
    form.addEventListener("submit", () => this.#submit());
    ignoreStrayClicks(form);
    document.addEventListener("keydown", (event) => {
      if (form.hidden || event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      if (!event.repeat) this.#submit();
    });
  }

  show(task, draft) {
    this.#editor.close();
    this.#sides = task.b === null ? ["a"] : ["a", "b"];
    this.#form.classList.toggle("two", task.b !== null);
    if (!this.#fields.source) $("#source").textContent = task.source;
    for (const [name, { text, selecting }] of Object.entries(this.#fields)) {
      text.show(task[name] ?? "");
      selecting.reset(0);
    }
    for (const [side, assessment] of Object.entries(this.#assessments)) {
      assessment.cell.hidden = !this.#sides.includes(side);
      assessment.restore(draft?.[`assessment_${side}`]);
    }
    this.#form.comment.value = draft?.comment ?? "";
    if (this.#form.comment.value) $("#remarks").open = true;
    this.#draw();
    this.complain("");
    this.#fields.a.text.frame.focus({ preventScroll: true });
  }

  draft() {
    return this.#gather("draft");
  }

  complain(text) {
    say(text, true, $("#hint"));
  }

  #gather(part) {
    const assessments = this.#sides.map((side) => [`assessment_${side}`, this.#assessments[side][part]]);
    return { ...Object.fromEntries(assessments), comment: this.#form.comment.value };
  }

  #submit() {
    if (this.#editor.isOpen) {
      this.complain("Save the open mark as minor or major, or cancel it.");
      return this.#editor.focus();
    }
    const name = (side) => (this.#sides.length > 1 ? `translation ${side.toUpperCase()}` : "the translation");
    const [message, control] = this.#sides.map((side) => this.#assessments[side].lack(name(side))).find(Boolean) ?? [];
    this.complain(message);
    if (control) control.focus();
    else this.#listeners.onAnswer(this.#gather("answer"));
  }

  #addField(name, paragraph) {
    const text = new MarkedText(paragraph);
    const field = (this.#fields[name] = { name, text, isSource: name === "source" });
    const open = (mark, severity) => {
      // With two translations, the editor asks which one a new mark in the source concerns.
      const side = !field.isSource ? name : this.#sides.length > 1 ? null : "a";
      this.#edit({ field, side, ...mark });
      if (severity) this.#editor.save(severity);
    };
    field.selecting = new Selecting(text, {
      onRange: (range, severity) => open({ range }, severity),
      onPlace: (index, severity) => open(this.#markAt(field, index) ?? { range: text.characters.wordAt(index) }, severity),
    });
  }

  #addSide(side) {
    this.#addField(side, $(`#text-${side}`));
    const { source, [side]: target } = this.#fields;
    const edit = (old) => {
      const field = old?.in_source ? source : target;
      this.#edit({ field, side, old, range: old && old.start !== null ? field.text.characters.range(old) : null });
    };
    this.#assessments[side] = new Assessment(side, { source: source?.text, target: target.text }, {
      onChange: () => this.#changed(),
      onEdit: edit,
      onRemove: (span) => {
        this.#editor.close();
        this.#remove(side, span);
        target.text.frame.focus({ preventScroll: true });
      },
    });
    $(`#side-${side} .missing`)?.addEventListener("click", () => edit());
  }

  #edit(mark) {
    for (const { selecting } of Object.values(this.#fields)) selecting.reset();
    this.complain("");
    this.#editor.open(mark);
  }

  #marksIn(field) {
    const marks = this.#sides.flatMap((side) => this.#assessments[side].spans.map((old) => ({ side, old })));
    return marks
      .filter(({ side, old }) => old.start !== null && (old.in_source ? "source" : side) === field.name)
      .map((mark) => ({ ...mark, range: field.text.characters.range(mark.old) }));
  }

  // The shortest, since a longer one can be reached beside it.
  #markAt(field, index) {
    const marks = this.#marksIn(field).filter(({ range: [from, to] }) => from <= index && index < to);
    return marks.sort(({ old: one }, { old: other }) => one.end - one.start - (other.end - other.start))[0];
  }

  #put(side, span, old) {
    this.#assessments[side].put(span, old);
    announce(`Marked as ${span.severity}. Errors marked: ${this.#assessments[side].spans.length}.`);
    this.#changed();
  }

  #remove(side, span) {
    this.#assessments[side].remove(span);
    announce(`Removed. Errors marked: ${this.#assessments[side].spans.length}.`);
    this.#changed();
  }

  #changed() {
    this.#draw();
    this.complain("");
    this.#listeners.onChange();
  }

  #draw() {
    for (const field of Object.values(this.#fields)) field.text.draw({ marks: this.#marksIn(field).map(({ old }) => old) });
  }
}

// The second half of a double click falls on whatever the first moved there, such as the slider, or on the next task.
function ignoreStrayClicks(form) {
  let first = null;
  const guard = (event) => {
    if (event.detail < 2) first = event.target.closest("button");
    else if (first && (first.type === "submit" || !first.contains(event.target))) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  for (const type of ["mousedown", "click"]) form.addEventListener(type, guard, { capture: true });
}
