import { flushStyle } from "../page/flush.js";
import { WatchedElements } from "../page/watched-elements.js";

/**
 * One way to cover something.
 * @typedef {object} Way
 * @property {Style} style
 * @property {Style} [expected] How these computed values begin if it holds.
 */

/** @type {Way} */
export const BLANK = { style: { clipPath: "inset(50%)", opacity: "0", visibility: "hidden" } };

/** A page's important rule beats an animation. This finds the first way of covering that holds. */
export class Guard {
  /** @type {WeakMap<Element, Map<string, Way[]>>} By style name: the way in use, then the rest. */
  #ways = new WeakMap();
  /** @type {Set<Element>} */
  #unchecked = new Set();
  #watched;
  #styles;
  /** @type {(elements: Element[]) => void} Of those watched, when they may have been restyled. */
  onRestyled = () => {};

  /**
   * @param {import("./styles.js").Styles} styles
   * @param {AbortSignal} signal
   */
  constructor(styles, signal) {
    this.#styles = styles;
    this.#watched = new WatchedElements((elements) => {
      this.#check(elements);
      this.onRestyled(elements);
    }, signal);
  }

  /**
   * @param {Element} element
   * @param {string} name As for `Styles`.
   * @param {Way[]} ways The last needs no `expected`.
   * @param {boolean} [lasting] Whether to check it again whenever the page changes.
   */
  set(element, name, ways, lasting = false) {
    this.#styles.set(element, name, ways[0]?.style ?? null);
    const all = this.#ways.get(element) ?? new Map();
    if (ways.length < 2) {
      all.delete(name);
      if (!all.size) this.#watched.delete(element);
      return;
    }
    this.#ways.set(element, all.set(name, [...ways]));
    if (!this.#unchecked.size) queueMicrotask(() => this.#checkNew());
    this.#unchecked.add(element);
    if (lasting) this.#watched.add(element);
  }

  /** For a change that no mutation or event tells of. */
  restyled() {
    this.#watched.restyled();
  }

  #checkNew() {
    const elements = [...this.#unchecked];
    this.#unchecked.clear();
    this.#check(elements);
  }

  /** @param {Element[]} elements */
  #check(elements) {
    if (elements.length) flushStyle();
    const failed = elements.flatMap((element) =>
      [...(this.#ways.get(element) ?? [])]
        .filter(([name, [way]]) => element.isConnected && !holds(element, name, way))
        .map(([name, ways]) => ({ element, name, ways })),
    );
    for (const { element, name, ways } of failed) {
      ways.shift();
      this.#styles.set(element, name, ways[0].style);
    }
    if (failed.length) this.#check(failed.map(({ element }) => element));
  }
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {Way} way
 */
function holds(element, name, { expected = {} }) {
  const style = getComputedStyle(element, name.match(/::.*/)?.[0]);
  return Object.entries(expected).every(([property, start]) => {
    const value = String(Reflect.get(style, property));
    return !value || value.startsWith(start); // What is not rendered may have no style.
  });
}
