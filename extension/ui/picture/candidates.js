/** The pictures that a tab's frames offer, and which of them the window is about. */
export class Candidates {
  /** @type {Map<string, Candidate[]>} */
  #byFrame = new Map();
  /** @type {string | undefined} */
  #chosenId;
  #settled = false;

  /** The likeliest first. */
  get all() {
    return [...this.#byFrame.values()].flat().sort((a, b) => a.rank - b.rank);
  }

  get chosen() {
    return this.all.find(({ id }) => id === this.#chosenId);
  }

  /** No other picture takes its place unasked, or a click could reveal the wrong one. */
  get chosenIsGone() {
    return this.#chosenId !== undefined && !this.chosen;
  }

  /**
   * @param {string} frame
   * @param {Candidate[]} candidates
   * @returns {boolean} Whether another picture is now the chosen one.
   */
  replace(frame, candidates) {
    // Frames answer in any order, so a first answer may still bring a likelier picture.
    const open = this.#chosenId === undefined || (!this.#settled && !this.#byFrame.has(frame));
    this.#byFrame.set(frame, candidates);
    const before = this.#chosenId;
    if (open) this.#chosenId = this.all[0]?.id;
    return this.#chosenId !== before;
  }

  /** The person has acted on the chosen picture. */
  settle() {
    this.#settled = true;
  }

  next() {
    const { all } = this;
    const index = all.findIndex(({ id }) => id === this.#chosenId);
    this.#chosenId = all[(index + 1) % all.length]?.id;
    this.settle();
  }

  clear() {
    this.#byFrame.clear();
  }
}
