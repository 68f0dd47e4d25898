// What the rater's and the owner's pages share.
import { copy } from "./browser.js";

export { storage } from "./browser.js";
export const $ = (selector) => document.querySelector(selector);

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function call(address, secret, options = {}) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(secret ?? "")}`, ...options.headers };
  const response = await fetch(address, { ...options, headers }).catch((error) => {
    if (error.name === "TimeoutError") throw new Refusal("The server has not answered. Nothing is lost: try again.");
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

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]")) copy(target, target.previousElementSibling.value);
});
