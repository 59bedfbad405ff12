import { isDecided } from "../verdicts.js";

const MAX_ADDRESSES = 1000;
const MAX_ADDRESS_LENGTH = 100_000;

/** @typedef {import("./pictures.js").Finding} Finding */
/** @typedef {{findings: Map<string, Finding>, underWay: Map<string, Promise<unknown>>}} Entry */

/**
 * Crops that nearly coincide count as one.
 * @param {Box} [crop]
 */
export function cropKey(crop) {
  if (!crop) return "";
  const [across, down] = [crop.width, crop.height].map((side) => 2 ** Math.round(Math.log2(side)));
  return [across, down, Math.round((3 * crop.x) / across), Math.round((3 * crop.y) / down)].join();
}

/** This page's verdicts by address. Each lasts until the page loads that address again. */
export class Memory {
  /** @type {Map<string, Entry>} */
  #entries = new Map();
  #loads = new PerformanceObserver((list) => this.#forget(list.getEntries()));

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.#loads.observe({ type: "resource" });
    signal.addEventListener("abort", () => this.#loads.disconnect());
  }

  /**
   * @param {string} url
   * @param {Box} [crop]
   */
  recall(url, crop) {
    this.#forget(this.#loads.takeRecords());
    return this.#entries.get(url)?.findings.get(cropKey(crop));
  }

  /**
   * Call this before judging, and the function that it gives with the finding.
   * @param {string} url
   * @param {Box} [crop]
   */
  #expect(url, crop) {
    const { findings } = this.#entry(url);
    return (/** @type {Finding} */ finding) => {
      const lasts = isDecided(finding) && finding.caching !== "none" && !finding.endless;
      const size = finding.size ?? findings.get(cropKey(crop))?.size;
      if (lasts) findings.set(cropKey(crop), { ...finding, size });
      return finding;
    };
  }

  /**
   * Many elements share a sprite sheet or an avatar, and wait for the first one's verdict.
   * @param {string} url
   * @param {{crop?: Box, signal: AbortSignal}} request
   * @param {() => Promise<Finding>} judge
   * @param {(known: Finding) => boolean} suffices
   */
  async once(url, { crop, signal }, judge, suffices) {
    const key = cropKey(crop);
    await this.#entry(url).underWay.get(key);
    signal.throwIfAborted();
    const known = this.recall(url, crop);
    if (known && suffices(known)) return known;
    const { underWay } = this.#entry(url);
    const keep = this.#expect(url, crop);
    const answer = judge().then(keep);
    underWay.set(
      key,
      answer.catch(() => {}),
    );
    return answer;
  }

  clear() {
    this.#entries.clear();
  }

  /** @param {string} url */
  #entry(url) {
    this.#forget(this.#loads.takeRecords());
    const entry = this.#entries.get(url) ?? { findings: new Map(), underWay: new Map() };
    this.#entries.delete(url);
    if (url.length <= MAX_ADDRESS_LENGTH) this.#entries.set(url, entry);
    if (this.#entries.size > MAX_ADDRESSES)
      this.#entries.delete(this.#entries.keys().next().value ?? "");
    return entry;
  }

  /** @param {PerformanceEntryList} loads */
  #forget(loads) {
    for (const { name, initiatorType } of /** @type {PerformanceResourceTiming[]} */ (loads)) {
      // The first load of an address may end while it is being judged.
      if (initiatorType !== "fetch") this.#entries.get(name)?.findings.clear();
    }
  }
}
