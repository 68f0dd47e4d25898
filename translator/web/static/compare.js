// Runs once, with Gradio's `element` (the results) and `trigger` (an event for the server).
const LONGEST_LINK = 8000;
const MODEL_PICK_DELAY = 600;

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

function choose(slot, value) {
  trigger("choose", { pick: JSON.stringify({ slot, choice: JSON.parse(value) }) });
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  const data = button.dataset;
  if (data.copy) copy(button, JSON.parse(data.copy));
  if (data.link) copyLink(button);
  if (data.example) trigger("example", { index: data.example });
  if (data.language) trigger("correct", { language: data.language });
  if (data.slot) choose(data.slot, button.value);
});

// Arrow keys change a closed list at each press; wait, or every model passed would be downloaded.
const pendingPicks = new WeakMap();
element.addEventListener("change", ({ target: list }) => {
  clearTimeout(pendingPicks.get(list));
  const [slot, value] = [list.dataset.slot, list.value];
  const send = () => pendingPicks.delete(list) && value && choose(slot, value);
  pendingPicks.set(list, setTimeout(send, MODEL_PICK_DELAY));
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
    if (pendingPicks.has(list)) continue;
    list.selectedIndex = Math.max(0, [...list.options].findIndex((option) => option.defaultSelected));
  }
  const outcome = element.querySelector("[data-announce]");
  if (outcome) announcer.textContent = outcome.textContent;
});
