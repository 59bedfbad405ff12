import { NO_SERVER, PENDING } from "../verdicts.js";

/** Keeps the verdict of a moving picture up to date, without flicker. */
export class Sampler {
  static #INTERVAL_MS = 250;
  /** With no newer verdict than this, what is on the screen is no longer "between two samples". */
  static #STALE_MS = 1200;
  /** How long after a flagged frame a picture that is still moving stays covered. */
  static #HOLD_MS = 1500;

  #element;
  #queue;
  #judge;
  #busy = false;
  #changed = false;
  #timer = 0;
  /** @type {{verdict: Verdict, at: number} | null} */
  #flagged = null;

  /**
   * @param {Element} element
   * @param {import("./queue.js").Queue} queue
   * @param {Job} judge Judges what the element shows at that moment.
   */
  constructor(element, queue, judge) {
    this.#element = element;
    this.#queue = queue;
    this.#judge = judge;
  }

  /** It shows something else altogether, and is covered until that has been judged. */
  cut() {
    this.#queue.cover(this.#element);
    this.#request();
  }

  /** It is the same film at another time, and is covered until that has been judged. */
  jump() {
    this.#withhold();
    this.#request();
  }

  /** It has moved on by some frames. */
  moved() {
    this.#changed = true;
    // Nothing is sampled out of sight, so it must not come back into sight uncovered.
    if (!this.#queue.isVisible(this.#element)) this.#withhold();
    if (!this.#busy) this.#request();
  }

  #withhold() {
    const shown = this.#queue.verdictOf(this.#element)?.outcome === "passed";
    if (shown) this.#queue.set(this.#element, PENDING);
  }

  #request() {
    clearTimeout(this.#timer);
    this.#busy = true;
    this.#timer = setTimeout(() => this.#withhold(), Sampler.#STALE_MS);
    this.#queue.add(this.#element, "moving", (signal) => this.#sample(signal));
  }

  /** @param {AbortSignal} signal */
  async #sample(signal) {
    const at = performance.now();
    this.#changed = false;
    const verdict = await this.#judge(signal).catch(() => NO_SERVER);
    signal.throwIfAborted();
    if (verdict.outcome === "flagged") this.#flagged = { verdict, at };
    const held =
      verdict.outcome === "passed" && at < (this.#flagged?.at ?? -1e9) + Sampler.#HOLD_MS;
    const pause = verdict.outcome === "unreadable" || verdict.reason === "server" ? 4 : 1;
    clearTimeout(this.#timer);
    this.#busy = true;
    this.#timer = setTimeout(
      () => {
        this.#busy = false;
        if (this.#changed || held) this.#request();
      },
      at + pause * Sampler.#INTERVAL_MS - performance.now(),
    );
    return held && this.#flagged ? this.#flagged.verdict : verdict;
  }
}
