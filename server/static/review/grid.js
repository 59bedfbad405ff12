// The cards, and choosing among them by mouse and keyboard.

import { byId } from "../parts.js";
import { cardFor } from "./card.js";
import { forgetCards } from "./thumbnails.js";

const CARDS_AT_A_TIME = 60;

/** Dispatches "change" when the choice does, and "open" when the current card's details are wanted. */
export class Grid extends EventTarget {
  #element = byId("grid");
  /** @type {Group[]} */
  #groups = [];
  /** @type {HTMLElement[]} Those that have been made so far. */
  #cards = [];
  /** @type {Set<number>} */
  #selected = new Set();
  #current = 0;
  #anchor = 0;
  #nearTheEnd = new IntersectionObserver(
    (entries) => entries.at(-1)?.isIntersecting && this.#makeCards(this.#cards.length + 1),
    { root: byId("list"), rootMargin: "150%" },
  );

  constructor() {
    super();
    this.#element.addEventListener("click", (event) => this.#onClick(event));
    this.#element.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** @returns {Group | undefined} */
  get current() {
    return this.#groups[this.#current];
  }

  get chosen() {
    return [...this.#selected].flatMap((index) => this.#groups[index]);
  }

  /**
   * @param {Group[]} groups
   * @param {boolean} keepsPlace At the first chosen card, or at the one that has taken its place.
   */
  show(groups, keepsPlace) {
    const hadFocus = this.#element.contains(document.activeElement);
    const place = keepsPlace ? Math.min(this.#current, ...this.#selected) : 0;
    const [top, made] = keepsPlace ? [byId("list").scrollTop, this.#cards.length] : [0, 0];
    forgetCards();
    this.#groups = groups;
    this.#cards = [];
    this.#element.replaceChildren();
    this.#makeCards(Math.max(made, 1));
    byId("list").scrollTop = top;
    this.#goTo(Math.max(0, Math.min(place, groups.length - 1)));
    if (hadFocus) this.focus();
  }

  /** @param {Item} item */
  goToItem(item) {
    const index = this.#groups.findIndex((group) => group.includes(item));
    if (index >= 0) this.#goTo(index);
  }

  selectAll() {
    this.#selected = new Set(this.#groups.keys());
    this.#showChoice();
  }

  focus() {
    this.#cards[this.#current]?.focus();
  }

  /** @param {number} count At least so many are there afterwards. */
  #makeCards(count) {
    if (count <= this.#cards.length || this.#cards.length === this.#groups.length) return;
    const end = Math.ceil(count / CARDS_AT_A_TIME) * CARDS_AT_A_TIME;
    for (const group of this.#groups.slice(this.#cards.length, end)) {
      const card = Object.assign(cardFor(group), {
        ariaSelected: String(this.#selected.has(this.#cards.length)),
        ariaPosInSet: String(this.#cards.length + 1),
        ariaSetSize: String(this.#groups.length),
      });
      this.#cards.push(this.#element.appendChild(card));
    }
    // It reports once more, in case the end is still in sight.
    this.#nearTheEnd.disconnect();
    this.#nearTheEnd.observe(byId("more"));
  }

  /**
   * @param {number} index
   * @param {"only" | "range" | "toggle" | "keep"} [how] What becomes of the selection.
   */
  #goTo(index, how = "only") {
    this.#makeCards(index + 1);
    this.#current = index;
    if (how === "toggle" && !this.#selected.delete(index)) this.#selected.add(index);
    if (how === "only" || how === "toggle") this.#anchor = index;
    if (how === "only" || how === "range") {
      const [first, last] = [this.#anchor, index].sort((a, b) => a - b);
      this.#selected = new Set([...this.#groups.keys()].slice(first, last + 1));
    }
    this.#showChoice();
  }

  #showChoice() {
    for (const [index, card] of this.#cards.entries()) {
      const selected = String(this.#selected.has(index));
      const tabIndex = index === this.#current ? 0 : -1;
      if (card.ariaSelected !== selected) card.ariaSelected = selected;
      if (card.tabIndex !== tabIndex) card.tabIndex = tabIndex;
    }
    this.dispatchEvent(new Event("change"));
  }

  /** @param {MouseEvent} event */
  #onClick({ target, shiftKey, ctrlKey, metaKey }) {
    const clicked = /** @type {HTMLElement} */ (target);
    const index = this.#cards.indexOf(/** @type {HTMLElement} */ (clicked.closest(".card")));
    if (index < 0) return;
    const toggles = ctrlKey || metaKey || clicked.matches(".tick");
    this.#goTo(index, shiftKey ? "range" : toggles ? "toggle" : "only");
    if (!shiftKey && !toggles) this.dispatchEvent(new Event("open"));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { key, shiftKey, altKey } = event;
    const withControl = event.ctrlKey || event.metaKey;
    const columns = getComputedStyle(this.#element).gridTemplateColumns.split(" ").length;
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
    const step = altKey ? 0 : { ...steps, Home: -Infinity, End: Infinity }[key];
    if (step) {
      const index = Math.max(0, Math.min(this.#current + step, this.#groups.length - 1));
      this.#goTo(index, shiftKey ? "range" : withControl ? "keep" : "only");
      this.focus();
    } else if (key === " ") this.#goTo(this.#current, "toggle");
    else if (key === "Enter") this.dispatchEvent(new Event("open"));
    else return;
    event.preventDefault();
  }
}
