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

// A browser will not send a file that was saved again after it was chosen, and tells that like a lost connection.
async function checkFiles(body) {
  for (const file of body instanceof FormData ? [...body.values()].filter((value) => value.name) : []) {
    await file.slice(0, 1).arrayBuffer().catch(() => {
      for (const field of document.querySelectorAll("[type=file]")) field.value = "";
      throw new Refusal(`${file.name} has changed since you chose it. Choose it again.`);
    });
  }
}

export async function call(address, secret, options = {}) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(secret ?? "")}`, ...options.headers };
  const response = await fetch(address, { ...options, headers }).catch(async (error) => {
    await checkFiles(options.body);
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
