// The time spent on a task, without that spent in other tabs.
export class Stopwatch {
  #startedAt = 0;
  #hiddenAt = 0;

  constructor() {
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.#hiddenAt = performance.now();
      else this.#startedAt += performance.now() - Math.max(this.#hiddenAt, this.#startedAt);
    });
  }

  start(secondsSoFar) {
    this.#startedAt = performance.now() - 1000 * (secondsSoFar ?? 0);
  }

  get seconds() {
    return Math.round((performance.now() - this.#startedAt) / 100) / 10;
  }
}
