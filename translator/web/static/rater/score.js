// ESA's score, as a slider and a number. It has no value until the rater gives one, so that none can anchor them.
export class Score {
  #slider;
  #number;

  constructor(box, onChange) {
    [this.#slider, this.#number] = ["range", "number"].map((type) => box.querySelector(`[type=${type}]`));
    const slide = (value) => {
      this.value = value;
      onChange();
    };
    this.#slider.addEventListener("input", () => slide(this.#slider.valueAsNumber));
    // No input is told of a click where the unseen thumb rests, nor on iOS of a tap beside it.
    this.#slider.addEventListener("click", ({ offsetX, detail }) => {
      if (detail && this.value === null) slide(Math.min(100, Math.max(0, Math.round((100 * offsetX) / this.#slider.offsetWidth))));
    });
    this.#number.addEventListener("input", () => {
      this.#follow();
      onChange();
    });
  }

  get value() {
    return this.#number.value && this.#number.validity.valid ? this.#number.valueAsNumber : null;
  }

  set value(value) {
    this.#number.value = value ?? "";
    this.#follow();
  }

  focus() {
    this.#slider.focus();
  }

  #follow() {
    this.#slider.value = this.value ?? 50;
    this.#slider.ariaValueText = this.value === null ? "No score yet" : null;
    this.#slider.classList.toggle("unset", this.value === null);
  }
}
