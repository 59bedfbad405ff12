// Where on a canvas each picture has been drawn, and from which file.

import { bounds, intersection, wholeOf } from "../boxes.js";
import { isIconSize } from "../verdicts.js";

const MAX_PLACED = 48;

/** @type {WeakMap<object, Map<string, Placed>>} By canvas, or by bitmap made of one. */
const placements = new WeakMap();

/** @param {object} canvas */
export const placedOn = (canvas) => [...(placements.get(canvas)?.values() ?? [])];

/** @param {object} canvas */
export const wiped = (canvas) => placements.delete(canvas);

/**
 * @param {any} source
 * @returns {Size}
 */
export const sizeOf = (source) => ({
  width: source.naturalWidth ?? source.videoWidth ?? source.displayWidth ?? source.width,
  height: source.naturalHeight ?? source.videoHeight ?? source.height,
});

/**
 * @param {object} target
 * @param {any} source Whatever the page passed.
 * @param {Box} from The part of it that is drawn.
 * @param {Box} to
 * @param {DOMMatrix} [matrix]
 */
export function place(target, source, from, to, matrix = new DOMMatrix()) {
  const mapping = matrix
    .translate(to.x, to.y)
    .scale(to.width / from.width, to.height / from.height)
    .translate(-from.x, -from.y);
  const placed = placements.get(target) ?? new Map();
  for (const picture of picturesIn(source)) {
    const part = intersection(picture.box, from);
    if (!(part.width > 0 && part.height > 0)) continue;
    const box = bounds(part, mapping);
    if (isIconSize(box)) continue;
    const isPart = part.width * part.height < (picture.box.width * picture.box.height) / 2;
    const crop = "currentSrc" in source && isPart ? part : picture.crop;
    // An address can be megabytes long.
    const key = JSON.stringify([box, crop, picture.address?.length, picture.address?.slice(-99)]);
    placed.delete(key);
    placed.set(key, { box, address: picture.address, crop });
    if (placed.size > MAX_PLACED) placed.delete(placed.keys().next().value);
  }
  placements.set(target, placed);
}

/**
 * @param {any} source
 * @returns {Placed[]}
 */
function picturesIn(source) {
  if ("getContext" in source || placements.has(source)) return placedOn(source);
  const address = source.naturalWidth ? source.currentSrc : undefined;
  return [{ box: wholeOf(sizeOf(source)), address }];
}
