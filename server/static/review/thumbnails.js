// Blurred pictures for the cards that are in sight. Those that were scrolled past are not fetched.

import { byId, make } from "../parts.js";
import { causeOf, draw, pictureOf } from "./server.js";
import { sentence } from "./words.js";

// The browser's other connections are left to the person's own requests.
const AT_ONCE = 3;

/** @type {WeakMap<Element, Item>} */
const items = new WeakMap();
/** @type {Map<number, ImageBitmap>} */
const fetched = new Map();
/** @type {Map<Element, HTMLCanvasElement>} By card. */
const waiting = new Map();
let running = 0;

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const canvas = target.querySelector("canvas");
      if (isIntersecting && canvas) waiting.set(target, canvas);
      else waiting.delete(target);
    }
    advance();
  },
  { root: byId("list"), rootMargin: "25%" },
);

/**
 * @param {HTMLElement} card
 * @param {Item} item
 */
export function thumbnailFor(card, item) {
  if (!item.verdict) return note(item.error ?? "");
  items.set(card, item);
  observer.observe(card);
  return make("canvas", { className: "thumbnail", width: 0, height: 0 });
}

export function forgetCards() {
  observer.disconnect();
  waiting.clear();
}

/** @param {string} cause */
const note = (cause) => make("p", { className: "thumbnail" }, sentence(cause));

function advance() {
  for (const [card, canvas] of waiting) {
    const item = /** @type {Item} */ (items.get(card));
    const known = fetched.get(item.number);
    if (!known && running === AT_ONCE) continue;
    waiting.delete(card);
    observer.unobserve(card);
    if (known) draw(canvas, known);
    else load(canvas, item);
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Item} item
 */
async function load(canvas, item) {
  running += 1;
  try {
    const { bitmap } = await pictureOf(item, {});
    fetched.set(item.number, bitmap);
    draw(canvas, bitmap);
  } catch (error) {
    canvas.replaceWith(note(causeOf(error)));
  }
  running -= 1;
  advance();
}
