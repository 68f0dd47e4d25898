// A combobox. Gradio's own matches anywhere in a name, so "ger" and Enter would pick Algerian Arabic.
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("_", "-").toLowerCase().trim();

function closeness({ tag, name, native = "", others = [], common }, query) {
  const names = [name, native, ...others].map(fold);
  const begins = names.some((text) => text.startsWith(query));
  const tests = [
    common && fold(tag) === query,
    common && begins,
    names.includes(query) || fold(tag) === query,
    begins,
    names.some((text) => text.split(/[\s(-]+/).some((word) => word.startsWith(query))),
    names.some((text) => text.includes(query)),
  ];
  return names[0] === query && query.length > 3 ? 0 : tests.indexOf(true) + 1 || null;
}

// `languages()` gives the entries in display order, and `current()` the chosen one. Returns a function that redraws.
export function languagePicker(picker, languages, current, onPick) {
  const [, input, list] = picker.children;
  let shown = [];
  let active = -1;

  function activate(index, isCentred = false) {
    list.children[active]?.setAttribute("aria-selected", "false");
    const option = shown[index] && list.children[(active = index)];
    option?.setAttribute("aria-selected", "true");
    input.setAttribute("aria-activedescendant", option?.id ?? "");
    if (isCentred && option) list.scrollTop = option.offsetTop - list.clientHeight / 2;
    else option?.scrollIntoView({ block: "nearest" });
  }

  // The box holds the choice while the list is closed, and only the search while it is open.
  function open() {
    if (list.hidden) [input.placeholder, input.value] = [current().name, ""];
    const query = fold(input.value);
    const ranked = languages().map((entry) => [query ? closeness(entry, query) : 0, entry]);
    shown = ranked.filter(([rank]) => rank !== null).sort((a, b) => a[0] - b[0]).map(([, entry]) => entry);
    list.replaceChildren(
      ...shown.map(({ name, native, common }, index) => {
        const option = Object.assign(document.createElement("li"), { id: `${input.id}-${index}`, textContent: name });
        option.setAttribute("role", "option");
        option.setAttribute("aria-label", name);
        option.dataset.native = native ?? "";
        option.classList.toggle("first-rare", !query && !common && Boolean(shown[index - 1]?.common));
        return option;
      }),
    );
    list.hidden = false;
    input.setAttribute("aria-expanded", "true");
    activate(query ? 0 : shown.findIndex(({ tag }) => tag === current().tag), true);
  }

  function close() {
    list.hidden = true;
    list.replaceChildren();
    input.setAttribute("aria-expanded", "false");
    input.removeAttribute("aria-activedescendant");
    input.value = current().name;
  }

  function pick(index) {
    const tag = shown[index]?.tag;
    if (tag && tag !== current().tag) onPick(tag);
    close();
  }

  for (const start of ["click", "beforeinput", "compositionstart"]) {
    input.addEventListener(start, () => list.hidden && open());
  }
  input.addEventListener("input", open);
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 }[event.key];
    if (step || event.key === "Enter") event.preventDefault();
    if (step && list.hidden) open();
    else if (step) activate(Math.min(Math.max(active + step, 0), shown.length - 1));
    else if (event.key === "Escape") close();
    else if (!list.hidden && (event.key === "Enter" || (event.key === "Tab" && input.value))) pick(active);
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the focus, so the list stays.
  list.addEventListener("click", (event) => {
    const index = [...list.children].indexOf(event.target);
    if (index >= 0) pick(index);
  });
  return () => list.hidden && close();
}
