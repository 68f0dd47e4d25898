// A combobox. Gradio's own matches anywhere in a name, so "ger" and Enter would pick Algerian Arabic.
// `props.value` is the tag; `props.languages` holds [tag, name, native name, is common, other names] in display order.
const id = `${props.field}-picker`;
const picker = document.createElement("div");
picker.className = "language-picker";
picker.innerHTML = `<label for="${id}"></label>
  <input id="${id}" role="combobox" aria-autocomplete="list" aria-expanded="false" aria-controls="${id}-list"
    autocomplete="off" autocapitalize="off" spellcheck="false">
  <ul id="${id}-list" role="listbox" tabindex="-1" hidden></ul>`;
element.after(picker); // Gradio redraws what is inside `element`.
const [label, input, list] = picker.children;
label.textContent = list.title = props.caption;

let shown = [];
let active = -1;
let query = "";

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("_", "-").toLowerCase().trim();

function closeness([tag, name, native, isCommon, others]) {
  const names = [name, native, ...others].map(fold);
  const begins = names.some((text) => text.startsWith(query));
  const tests = [
    isCommon && fold(tag) === query,
    isCommon && begins,
    names.includes(query) || fold(tag) === query,
    begins,
    names.some((text) => text.split(/[\s(-]+/).some((word) => word.startsWith(query))),
    names.some((text) => text.includes(query)),
  ];
  return names[0] === query && query.length > 3 ? 0 : tests.indexOf(true) + 1 || null;
}

function activate(index, block = "nearest") {
  list.children[active]?.setAttribute("aria-selected", "false");
  const option = shown[index] && list.children[(active = index)];
  option?.setAttribute("aria-selected", "true");
  input.setAttribute("aria-activedescendant", option?.id ?? "");
  if (block === "center" && option) list.scrollTop = option.offsetTop - list.clientHeight / 2;
  else option?.scrollIntoView({ block });
}

function open() {
  const ranked = [...props.languages].map((entry) => [query ? closeness(entry) : 0, entry]);
  shown = ranked.filter(([rank]) => rank !== null).sort((a, b) => a[0] - b[0]).map(([, entry]) => entry);
  list.replaceChildren(
    ...shown.map(([, name, native, isCommon], index) => {
      const option = Object.assign(document.createElement("li"), { id: `${id}-${index}`, textContent: name });
      option.setAttribute("role", "option");
      option.setAttribute("aria-label", name);
      option.dataset.native = native;
      option.classList.toggle("first-rare", !query && !isCommon && Boolean(shown[index - 1]?.[3]));
      return option;
    }),
  );
  list.hidden = false;
  input.setAttribute("aria-expanded", "true");
  activate(query ? 0 : shown.findIndex(([tag]) => tag === props.value), "center");
}

function close() {
  query = "";
  picker.dataset.value = props.value;
  list.hidden = true;
  list.replaceChildren();
  input.setAttribute("aria-expanded", "false");
  input.removeAttribute("aria-activedescendant");
  input.value = props.languages.find(([tag]) => tag === props.value)?.[1] ?? "";
}

function pick(index) {
  const tag = shown[index]?.[0];
  const isNew = tag && tag !== props.value;
  if (isNew) props.value = tag;
  close();
  if (isNew) trigger("input");
}

input.addEventListener("click", () => {
  if (!list.hidden) return;
  input.select();
  open();
});
input.addEventListener("focus", () => input.select());
input.addEventListener("blur", close);
input.addEventListener("input", (event) => {
  event.stopPropagation();
  query = fold(input.value);
  open();
});
input.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 }[event.key];
  if (step) {
    event.preventDefault();
    if (list.hidden) open();
    else activate(Math.min(Math.max(active + step, 0), shown.length - 1));
  } else if (!list.hidden && (event.key === "Enter" || (event.key === "Tab" && query))) {
    pick(active);
    input.select();
  } else if (event.key === "Escape") {
    close();
    input.select();
  }
});
list.addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the focus, so the list stays.
list.addEventListener("click", (event) => {
  const index = [...list.children].indexOf(event.target);
  if (index >= 0) pick(index);
});

watch(["value", "languages"], () => (list.hidden ? close() : open()));
close();
