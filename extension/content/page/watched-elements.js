import { WeakList } from "../weak-list.js";
import { isWithin, Restyles } from "./restyles.js";

/** Elements to look at again whenever they may have been restyled. With none, it costs nothing. */
export class WatchedElements {
  /** @type {WeakList<Element>} */
  #elements = new WeakList();
  #restyles;

  /**
   * @param {(elements: Element[]) => void} listener Gets those that are on the page.
   * @param {AbortSignal} signal
   */
  constructor(listener, signal) {
    this.#restyles = new Restyles((scopes) => {
      const present = [...this.#elements].filter((element) => element.isConnected);
      if (!this.#elements.size) this.#restyles.pause();
      const elements = present.filter((element) => isWithin(element, scopes));
      if (elements.length) listener(elements);
    }, signal);
  }

  /** @param {Element} element */
  add(element) {
    this.#elements.add(element);
    this.#restyles.watch(/** @type {Root} */ (element.getRootNode()));
  }

  /** @param {Element} element */
  delete(element) {
    this.#elements.delete(element);
  }

  /** For a change that no mutation or event tells of. */
  restyled() {
    if (this.#elements.size) this.#restyles.tell();
  }
}
