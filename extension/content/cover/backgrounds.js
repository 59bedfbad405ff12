// How a picture that CSS paints is covered, such that the text on it stays readable.

import { OUT_OF_BOX } from "./cover.js";
import { BLANK } from "./guard.js";

/**
 * @param {Element} element
 * @param {import("../surfaces/css/parts.js").Part} part
 * @param {boolean} filled While a picture is only on its way, the page looks as it would anyway.
 * @returns {import("./guard.js").Way[]}
 */
export function waysToCover(element, { paints, pseudo, bare }, filled) {
  const fill = fillFor(element, filled);
  /** @type {Style} */
  const rest = {};
  if (paints.borderImageSource) rest.borderImageSlice = "0";
  if (paints.listStyleImage) rest.listStyleImage = "none";
  if (paints.content && !pseudo) Object.assign(rest, OUT_OF_BOX);
  if (paints.content && pseudo) rest.filter = filled ? "contrast(0) blur(24px)" : "opacity(0)";
  const clip = rest.filter ? { clipPath: "inset(0)" } : {};
  const first = { ...rest, .../** @type {Style} */ (clip) };
  if (!paints.backgroundImage) return [{ style: first, expected: rest }, BLANK];

  // Chromium paints no colour under an opaque picture that repeats, whatever its size.
  /** @type {Style} */
  const shrunk = { backgroundSize: "0px 0px", backgroundRepeat: "no-repeat" };
  Object.assign(shrunk, filled ? { backgroundColor: fill } : bare);
  // A shadow lies over the background and under the content. The page's own is larger than its box.
  const outside = !pseudo && element.matches(":root, body") ? `, ${fill} 0 0 0 9999px` : "";
  return [
    {
      style: { ...first, ...shrunk },
      expected: { ...rest, backgroundSize: shrunk.backgroundSize },
    },
    {
      style: { ...first, boxShadow: `${fill} 0 0 0 9999px inset${outside}` },
      expected: { ...rest, boxShadow: fill },
    },
    BLANK,
  ];
}

const GREY = "rgb(118, 118, 118)";

/**
 * Dark under light text, light under dark text. With no text of its own, it may lie under any.
 * @param {Element} element
 * @param {boolean} worthChoosing
 */
function fillFor(element, worthChoosing) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const fills = new Set();
  for (let seen = 0; worthChoosing && seen < 200 && walker.nextNode(); seen++) {
    const { textContent, parentElement } = walker.currentNode;
    if (!textContent?.trim() || !parentElement?.checkVisibility()) continue;
    const { color } = getComputedStyle(parentElement);
    const [first, second, third] = (color.match(/[\d.]+/g) ?? []).map(Number);
    // Lightness comes first in lab() and oklab(), out of 100 and out of 1.
    const lightness = color.startsWith("rgb")
      ? (0.3 * first + 0.6 * second + 0.1 * third) / 255
      : first / (color.startsWith("l") ? 100 : 1);
    fills.add(lightness > 0.55 ? "rgb(51, 51, 51)" : "rgb(221, 221, 221)");
  }
  return fills.size === 1 ? String([...fills][0]) : GREY;
}
