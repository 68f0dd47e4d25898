// A text as its reader counts it, in grapheme clusters. A range is [from, to) in those; a span is in code points.

const segments = (text, language, granularity) => [...new Intl.Segmenter(language, { granularity }).segment(text)];

export class Characters {
  #all;
  #units = [0]; // Where each begins in UTF-16, as the DOM counts, and then where the text ends.
  #points = [0]; // The same in code points, as the server counts.
  #words;

  constructor(text, language) {
    // Segmenter refuses some tags that a study may have.
    const locale = /^[a-z]{2,3}\b/.exec(language)?.[0];
    this.#all = segments(text, locale, "grapheme").map(({ segment }) => segment);
    for (const character of this.#all) {
      this.#units.push(this.#units.at(-1) + character.length);
      this.#points.push(this.#points.at(-1) + [...character].length);
    }
    this.#words = segments(text, locale, "word").map(({ index, segment }) => covering(this.#units, index, index + segment.length));
  }

  get length() {
    return this.#all.length;
  }

  text([from, to]) {
    return this.#all.slice(from, to).join("");
  }

  units([from, to]) {
    return [this.#units[from], this.#units[to]];
  }

  span([from, to]) {
    return { start: this.#points[from], end: this.#points[to] };
  }

  range({ start, end }) {
    return covering(this.#points, start, end);
  }

  wordAt(index) {
    return this.#words.find(([, to]) => index < to) ?? this.#words.at(-1);
  }

  // The end of the next word, or the start of the last.
  nextWord(place, step) {
    const words = this.#words.filter((word) => this.text(word).trim());
    if (step > 0) return words.find(([, to]) => to > place)?.[1] ?? this.length;
    return words.findLast(([from]) => from < place)?.[0] ?? 0;
  }

  // Spaces at the edges are caught by accident. A space alone is meant.
  trimmed([from, to]) {
    if (!this.text([from, to]).trim()) return [from, to];
    while (!this.#all[from].trim()) from++;
    while (!this.#all[to - 1].trim()) to--;
    return [from, to];
  }
}

const covering = (offsets, start, end) => [offsets.findLastIndex((at) => at <= start), offsets.findIndex((at) => at >= end)];
