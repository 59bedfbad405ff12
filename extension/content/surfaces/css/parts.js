// Reading what CSS paints on an element.

import { intersection, wholeOf } from "../../boxes.js";
import { ANIMATION_ID } from "../../events.js";
import { isIconSize } from "../../verdicts.js";
import { addressesIn, splitList } from "./values.js";

/**
 * An element, or one of its pseudo-elements, that has a picture.
 * @typedef {object} Part
 * @property {string} pseudo
 * @property {string[]} urls
 * @property {Record<(typeof PROPERTIES)[number], boolean>} paints
 * @property {Layer[]} layers
 * @property {boolean} icon
 * @property {Style | null} bare Leaves out the background's pictures, and keeps its gradients.
 */
/** @typedef {{url: string, size: string, position: string, repeats: boolean, box: Size}} Layer */

const PROPERTIES = /** @type {const} */ ([
  "backgroundImage",
  "borderImageSource",
  "content",
  "listStyleImage",
]);
/** A smaller part of a sprite sheet is judged only with the whole. */
export const MIN_CELL_PX = 40;

/**
 * Changes when the part's pictures do, or which piece of them shows. It needs no layout.
 * @param {Element} element
 * @param {string} pseudo
 */
export function signatureOf(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const values = PROPERTIES.map((name) => style[name]).join();
  if (!values.includes("url(")) return style.animationName;
  // Covering changes the size, so the attributes stand for that.
  const place = style.animationName === "none" ? style.backgroundPosition : style.animationName;
  return [values, place, element.getAttribute("class")].join();
}

/**
 * @param {Element} element Without its cover.
 * @param {string} pseudo
 * @param {Map<string, string[]>} animationUrls The pictures of each CSS animation.
 * @returns {Part | null}
 */
export function partOf(element, pseudo, animationUrls) {
  const style = getComputedStyle(element, pseudo);
  if (/before|after/.test(pseudo) && /^(none|normal|)$/.test(style.content)) return null;
  const named = PROPERTIES.map((name) => addressesIn(style[name], element.baseURI));
  const coming = comingPictures(element, pseudo, style, animationUrls);
  const urls = [...new Set([...named.flat(), ...coming])];
  if (!urls.length) return null;
  const paints = Object.fromEntries(
    PROPERTIES.map((name, index) => [name, named[index].length > 0]),
  );
  paints.backgroundImage ||= coming.length > 0;
  const box = boxOf(element, pseudo, style);
  // The page's background fills the window, and the other properties reach beyond their box.
  const boxed = !element.matches(":root, body") && !named.slice(1).flat().length;
  // What has no size yet is about to grow.
  const icon = boxed && box.width + box.height > 0 && isIconSize(box);
  const still = boxed && style.animationName === "none" && !coming.length;
  const layers =
    still && Math.min(box.width, box.height) >= MIN_CELL_PX ? layersOf(style, box) : [];
  const bare = coming.length ? null : withoutPictures(style);
  return { pseudo, urls, paints: /** @type {Part["paints"]} */ (paints), layers, icon, bare };
}

/** @param {CSSStyleDeclaration} style */
function withoutPictures({ backgroundImage, backgroundSize, backgroundRepeat }) {
  if (!backgroundImage.includes("gradient(")) return null;
  const images = splitList(backgroundImage);
  /** @type {(list: string, hiding: string) => string} */
  const forEach = (list, hiding) => {
    const own = splitList(list);
    return images
      .map((one, at) => (one.includes("url(") ? hiding : own[at % own.length]))
      .join(", ");
  };
  return {
    backgroundSize: forEach(backgroundSize, "0px 0px"),
    backgroundRepeat: forEach(backgroundRepeat, "no-repeat"),
  };
}

/**
 * A slide show's pictures are judged together, before their turn.
 * @param {Element} element
 * @param {string} pseudo
 * @param {CSSStyleDeclaration} style
 * @param {Map<string, string[]>} animationUrls
 */
function comingPictures(element, pseudo, style, animationUrls) {
  const named = splitList(style.animationName).flatMap((name) => animationUrls.get(name) ?? []);
  const others = element.getAnimations({ subtree: pseudo !== "" }).flatMap((animation) => {
    const effect = /** @type {KeyframeEffect} */ (animation.effect);
    const own = effect.target === element && (effect.pseudoElement ?? "") === pseudo;
    if (!own || "animationName" in animation || animation.id === ANIMATION_ID) return [];
    const values = effect.getKeyframes().map((frame) => frame.backgroundImage ?? frame.background);
    return addressesIn(values.join(), element.baseURI);
  });
  return [...named, ...others];
}

/**
 * An icon that a transform enlarges counts as large.
 * @param {Element} element
 * @param {string} pseudo
 * @param {CSSStyleDeclaration} style
 * @returns {Size}
 */
function boxOf(element, pseudo, style) {
  if (pseudo) {
    return { width: Number.parseFloat(style.width), height: Number.parseFloat(style.height) };
  }
  const laidOut = laidOutSize(element);
  if (!isIconSize(laidOut)) return laidOut;
  const { width, height } = element.getBoundingClientRect();
  return { width: Math.max(width, laidOut.width), height: Math.max(height, laidOut.height) };
}

/** @param {Element} element */
export function laidOutSize(element) {
  const { offsetWidth, offsetHeight, clientWidth, clientHeight } = /** @type {HTMLElement} */ (
    element
  );
  return { width: offsetWidth ?? clientWidth, height: offsetHeight ?? clientHeight };
}

/**
 * Those that may show only a part of their picture.
 * @param {CSSStyleDeclaration} style
 * @param {Size} box
 * @returns {Layer[]}
 */
function layersOf(style, box) {
  const lists = [style.backgroundSize, style.backgroundPosition, style.backgroundRepeat].map(
    splitList,
  );
  return splitList(style.backgroundImage).flatMap((image, index) => {
    const [size, position, repeat] = lists.map((list) => list[index % list.length]);
    const [url] = addressesIn(image, document.baseURI);
    if (!url || /cover|contain/.test(size)) return [];
    return { url, size, position, repeats: repeat !== "no-repeat", box };
  });
}

/**
 * The cell of a sprite sheet that a layer shows, in the file's pixels. Null if it shows most of it.
 * @param {Layer} layer
 * @param {Size} natural
 * @returns {Box | null}
 */
export function cellOf({ size, position, repeats, box }, natural) {
  const [across = "auto", down = "auto"] = wordsIn(size);
  const scaleX = across === "auto" ? null : lengthOf(across, box.width) / natural.width;
  const scaleY = down === "auto" ? null : lengthOf(down, box.height) / natural.height;
  const [x, y] = /** @type {const} */ (["width", "height"]).map((side, axis) => {
    const scale = (axis ? (scaleY ?? scaleX) : (scaleX ?? scaleY)) ?? 1;
    const offset = lengthOf(wordsIn(position)[axis] ?? "0", box[side] - natural[side] * scale);
    const start = -offset / scale;
    const wrapped = ((start % natural[side]) + natural[side]) % natural[side];
    const length = box[side] / scale;
    if (repeats && length >= natural[side]) return { start: 0, length };
    return { start: Math.round(repeats ? wrapped : start), length: Math.round(length) };
  });
  const shown = { x: x.start, y: y.start, width: x.length, height: y.length };
  const cell = intersection(shown, wholeOf(natural));
  const isPart = cell.width * cell.height <= (natural.width * natural.height) / 2;
  return isPart && cell.width > 0 && cell.height > 0 && !isIconSize(cell) ? cell : null;
}

/** @param {string} value */
const wordsIn = (value) => value.match(/calc\([^)]*\)|\S+/g) ?? [];

/**
 * @param {string} value In pixels, per cent, or a sum of both.
 * @param {number} whole
 */
function lengthOf(value, whole) {
  const terms = value.replaceAll(" ", "").matchAll(/([+-]?[\d.]+(?:e[+-]?\d+)?)(%?)/g);
  return terms.reduce(
    (sum, [, number, percent]) => sum + Number(number) * (percent ? whole / 100 : 1),
    0,
  );
}
