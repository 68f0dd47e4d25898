// What the rater's and the owner's pages share.

export const $ = (selector) => document.querySelector(selector);

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function call(address, secret, options = {}) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(secret ?? "")}`, ...options.headers };
  const response = await fetch(address, { ...options, headers }).catch(() => {
    throw new Refusal("The server cannot be reached. Nothing is lost: try again.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Refusal(error ?? `The server answered ${response.status}. Try again.`, response.status);
}

export function say(text, isFailure = false, place = $("#message")) {
  // Messages put commands in backticks.
  const parts = (text ?? "").split("`").map((part, index) => (index % 2 ? element("code", part) : part));
  place.replaceChildren(...parts);
  place.hidden = !text;
  place.classList.toggle("failure", isFailure);
  if (text) place.scrollIntoView({ block: "nearest" });
}

export const element = (tag, textContent, more) => Object.assign(document.createElement(tag), { textContent }, more);

// Some frames are refused storage. What is kept then lasts as long as the page.
export function storage(name) {
  try {
    return window[name] ?? {};
  } catch {
    return {};
  }
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  button.previousElementSibling.select();
  // The clipboard API is absent over plain HTTP.
  button.dataset.feedback = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  setTimeout(() => delete button.dataset.feedback, 1800);
});
