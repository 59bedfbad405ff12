const IN_ROOTS = [
  ...["pointerover", "pointerout", "pointerdown", "pointerup", "focusin", "focusout"],
  ...["change", "input", "toggle", "animationstart", "transitionend"],
];
const IN_WINDOW = ["resize", "hashchange", "beforeprint", "afterprint", "fullscreenchange"];
const MAX_SCOPES = 8;

/**
 * @param {Node} node
 * @param {Node[]} [scopes] Without any, everything is within.
 */
export const isWithin = (node, scopes) => !scopes || scopes.some((scope) => scope.contains(node));

/**
 * Tells of whatever may have changed an element's style, before that is painted. It costs a page
 * something for each mutation, so it watches only the roots that it is given, until it is paused.
 */
export class Restyles {
  #observer = new MutationObserver((mutations) => this.#onMutations(mutations));
  #listening = new AbortController();
  /** @type {WeakSet<Root>} */
  #watched = new WeakSet();
  #frame = 0;
  #listener;
  #signal;

  /**
   * @param {(scopes?: Node[]) => void} listener Told at once where a change is likely, and in the
   *   next frame that it may be anywhere, as `:has()` and inheritance allow.
   * @param {AbortSignal} signal
   */
  constructor(listener, signal) {
    this.#listener = listener;
    this.#signal = signal;
    signal.addEventListener("abort", () => this.pause());
  }

  /** @param {Root} root */
  watch(root) {
    if (this.#watched.has(root) || this.#signal.aborted) return;
    this.#watched.add(root);
    this.#observer.observe(root, { subtree: true, childList: true, attributes: true });
    const options = { capture: true, passive: true, signal: this.#listening.signal };
    // These come before the frame's callbacks.
    const later = () => this.#tellInFrame();
    for (const type of IN_ROOTS) root.addEventListener(type, later, options);
    if (root !== document) {
      this.watch(document);
      return;
    }
    for (const type of IN_WINDOW) window.addEventListener(type, () => this.tell(), options);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", later, options);
  }

  pause() {
    this.#observer.disconnect();
    this.#listening.abort();
    this.#listening = new AbortController();
    this.#watched = new WeakSet();
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
  }

  /** @param {Node[]} [scopes] */
  tell(scopes) {
    if (scopes) this.#tellInFrame();
    // It cannot wait for that, as the change may have been made in a frame's callback.
    this.#listener(scopes);
  }

  #tellInFrame() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#listener();
    });
  }

  /** @param {MutationRecord[]} mutations */
  #onMutations(mutations) {
    /** @type {Set<Node>} */
    const scopes = new Set();
    for (const { target, attributeName } of mutations) {
      // An attribute can restyle an element's siblings, but an inline style cannot.
      const reachesSiblings = attributeName && attributeName !== "style";
      scopes.add((reachesSiblings && target.parentNode) || target);
      if (scopes.size > MAX_SCOPES) return this.tell();
    }
    this.tell([...scopes]);
  }
}
