/** Two samples that are no further apart than this, in seconds, speak for what is between. */
const MAX_GAP = 0.7;
/** Players skip small holes in a stream by seeking. */
const MAX_NUDGE = 0.4;
const MAX_SAMPLES = 4000;

/** Which parts of a video have passed, so that a loop, or a seek back, need not be covered. */
export class Timeline {
  /** @type {{time: number, passed: boolean}[]} The newest last. */
  #samples = [];

  /**
   * @param {number} time
   * @param {Verdict} verdict
   */
  note(time, { outcome }) {
    this.#samples.push({ time, passed: outcome === "passed" });
    if (this.#samples.length > MAX_SAMPLES) this.#samples.shift();
  }

  /** @param {number} time */
  isClear(time) {
    const near = this.#samples.filter((sample) => Math.abs(sample.time - time) <= MAX_GAP);
    if (!near.length || near.some(({ passed }) => !passed)) return false;
    const ahead = time - /** @type {{time: number}} */ (this.#samples.at(-1)).time;
    if (ahead >= 0 && ahead <= MAX_NUDGE) return true;
    const times = [0, ...near.map((sample) => sample.time)];
    const before = Math.max(...times.filter((one) => one <= time));
    return Math.min(...times.slice(1).filter((one) => one >= time)) - before <= MAX_GAP;
  }
}
