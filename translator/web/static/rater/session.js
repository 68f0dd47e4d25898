// A rater's dealings with the server, and what this browser keeps for them. The same in every protocol.
import { call, say, storage } from "../judging.js";

const SETTLING_MS = 350; // So that a double click or a bouncing key cannot answer the next task unseen.
const PATIENCE_MS = 15_000; // An answer that is sent again counts once.

const kept = storage("localStorage");
const RATERS = `raters ${location.pathname}`;

// Names by token: several people may share a browser.
export const knownRaters = () => JSON.parse(kept[RATERS] ?? "{}");

export class Session {
  standing = null;
  isBusy = false;
  #token = null;
  #listeners;

  constructor(listeners) {
    this.#listeners = listeners;
  }

  get privateLink() {
    return `${location.origin}${location.pathname}#${this.#token}`;
  }

  // What no stored answer holds of the current task. It outlasts an undo and a closed browser.
  get draft() {
    return this.recall(this.standing.task.number);
  }

  set draft(draft) {
    this.keep(this.standing.task.number, draft);
  }

  recall(name) {
    return JSON.parse(kept[this.#place(name)] ?? "null");
  }

  keep(name, value) {
    kept[this.#place(name)] = JSON.stringify(value);
  }

  // Gives the refusal, if there is one.
  join(name, pairs) {
    return this.#act(async () => {
      ({ token: this.#token } = await this.#post("join", { name, pairs }));
      return this.#post("standing");
    });
  }

  resume(token) {
    return this.#act(() => {
      this.#token = token;
      return this.#post("standing");
    });
  }

  answer(answer) {
    if (!this.standing?.task) return;
    const { number } = this.standing.task;
    this.#act(async () => {
      const next = await this.#post("vote", { number, ...answer });
      delete kept[this.#place(number)];
      return next;
    });
  }

  undo() {
    const { done, outcome } = this.standing;
    if (done && !outcome) this.#act(() => this.#post("undo", { number: done }));
  }

  // For a shared computer. Drafts go too, since their names hold the token.
  leave() {
    const { [this.#token]: _, ...others } = knownRaters();
    kept[RATERS] = JSON.stringify(others);
    for (const name of Object.keys(kept)) if (name.startsWith(this.#place(""))) delete kept[name];
    history.replaceState(null, "", location.pathname);
    location.reload();
  }

  #place(name) {
    return `draft ${this.#token} ${name}`;
  }

  async #post(action, body = {}) {
    const options = { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
    const signal = AbortSignal.timeout(PATIENCE_MS);
    return (await call(`${location.pathname}/${action}`, this.#token, { ...options, signal })).json();
  }

  async #act(request) {
    if (this.isBusy) return;
    this.#listeners.onBusy((this.isBusy = true));
    try {
      this.#adopt(await request());
      await new Promise((resolve) => setTimeout(resolve, SETTLING_MS));
    } catch (error) {
      say(error.message, true);
      if (!this.standing) this.#listeners.onStranger();
      return error;
    } finally {
      this.#listeners.onBusy((this.isBusy = false));
    }
  }

  #adopt(standing) {
    this.standing = standing;
    kept[RATERS] = JSON.stringify({ ...knownRaters(), [this.#token]: standing.name });
    // Not in the address bar, from where it would be passed on as the study's link.
    history.replaceState({ token: this.#token }, "", location.pathname);
    if (standing.undone) this.draft = standing.undone;
    this.#listeners.onStanding(standing);
  }
}
