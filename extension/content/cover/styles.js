import { ANIMATION_ID } from "../events.js";
import { WeakList } from "../weak-list.js";

/**
 * Gives single elements a style without touching the DOM: each is a paused animation. No editor
 * saves it, no copy of the element has it, and it starts no transition.
 */
export class Styles {
  /** @type {WeakMap<Element, Map<string, {animation: Animation, text: string}>>} */
  #applied = new WeakMap();
  /** @type {WeakList<Element>} */
  #elements = new WeakList();
  #signal;

  /** @param {AbortSignal} signal Takes them all away. */
  constructor(signal) {
    this.#signal = signal;
    signal.addEventListener("abort", () => {
      for (const element of this.#elements) {
        for (const { animation } of this.#applied.get(element)?.values() ?? []) animation.cancel();
      }
    });
  }

  /**
   * @param {Element} element
   * @param {string} name It replaces the element's style of this name. One such as "css::before"
   *   is for that pseudo-element.
   * @param {Style | null} style
   */
  set(element, name, style) {
    const applied = this.#applied.get(element) ?? new Map();
    const text = style && JSON.stringify(style);
    if (this.#signal.aborted || text === (applied.get(name)?.text ?? null)) return;
    applied.get(name)?.animation.cancel();
    applied.delete(name);
    if (!style) return;
    const pseudoElement = name.match(/::.*/)?.[0];
    const timing = /** @type {const} */ ({ duration: 1, fill: "both", pseudoElement });
    const effect = new KeyframeEffect(element, [style, style], timing);
    const animation = new Animation(effect, element.ownerDocument.timeline);
    animation.id = ANIMATION_ID;
    animation.currentTime = 0; // This pauses it.
    this.#applied.set(element, applied.set(name, { animation, text }));
    this.#elements.add(element);
  }

  /**
   * The newest animation wins, so this must follow one of the page's.
   * @param {Element} element
   */
  renew(element) {
    for (const [name, { text }] of [...(this.#applied.get(element) ?? [])]) {
      this.set(element, name, null);
      this.set(element, name, JSON.parse(text));
    }
  }
}
