// Runs once, with Gradio's `element` (the results) and `trigger` (an event for the server).
const LONGEST_LINK = 8000;

const announcer = document.body.appendChild(document.createElement("div"));
announcer.className = "visually-hidden";
announcer.setAttribute("role", "status");

function confirmOn(button, message) {
  announcer.textContent = button.dataset.feedback = message;
  setTimeout(() => delete button.dataset.feedback, 1800);
}

async function copy(button, text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // The clipboard API is absent over plain HTTP, and refused in some frames.
    const put = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", put);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", put);
    if (!copied) return confirmOn(button, "The browser refused");
  }
  confirmOn(button, "Copied");
}

function copyLink(button) {
  const link = new URL(location.pathname, location.origin);
  link.search = new URLSearchParams(JSON.parse(button.dataset.link));
  if (link.href.length > LONGEST_LINK) confirmOn(button, "Too long for a link");
  else copy(button, link.href);
}

let refocus = null; // The control to give the focus back to, once the columns are drawn again.

function choose(control) {
  const slot = control.dataset.slot;
  refocus = { slot, index: [...control.closest(".head").querySelectorAll("select")].indexOf(control) };
  trigger("choose", { pick: JSON.stringify({ slot, choice: JSON.parse(control.value) }) });
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  const data = button.dataset;
  if (data.copy) copy(button, JSON.parse(data.copy));
  if (data.link) copyLink(button);
  if (data.action) trigger("act", { action: data.action, value: button.value });
  if (data.slot) choose(button);
});

element.addEventListener("change", ({ target: list }) => list.value && choose(list));

// On a closed list these keys would choose, and so download, each model that they pass. Open it instead.
element.addEventListener("keydown", (event) => {
  const moves = /^(Arrow|Page|Home$|End$|\S$)/.test(event.key) && !(event.altKey || event.ctrlKey || event.metaKey);
  if (!moves || !event.target.matches("select")) return;
  event.preventDefault();
  try {
    event.target.showPicker();
  } catch {
    // Frames of another origin may not; Space opens the list there.
  }
});

const textBox = () => document.querySelector("#text textarea");

// Gradio reloads the page after a lost connection. Like an ordinary form, this one then comes back as it was.
addEventListener("beforeunload", () => {
  const [from, to] = ["#source", "#target"].map((id) => document.querySelector(`${id} .language-picker`).dataset.value);
  const blind = Number(document.querySelector("#blind input").checked);
  const draft = new URLSearchParams({ from, to, blind, text: textBox().value }).toString();
  if ("ready" in document.body.dataset) history.replaceState({ draft }, "");
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) {
    event.preventDefault();
    document.getElementById("go").click();
  }
});

// A list that a person has touched ignores its `selected` attribute when Gradio patches the markup.
watch("value", () => {
  for (const list of element.querySelectorAll("select")) {
    list.selectedIndex = Math.max(0, [...list.options].findIndex((option) => option.defaultSelected));
  }
  const head = refocus && element.querySelector(`.head.${refocus.slot}`);
  const control = head?.querySelectorAll("select")[refocus.index] ?? head?.querySelector("[data-slot]");
  if (control && document.activeElement === document.body) control.focus({ preventScroll: true });
  if (!element.querySelector("[aria-busy=true]")) refocus = null;
  const outcome = element.querySelector("[data-announce]");
  if (outcome) announcer.textContent = outcome.textContent;
});
