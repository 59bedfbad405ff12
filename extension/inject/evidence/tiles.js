/**
 * Overlapping parts of a very tall or wide picture, by the rule of edge/preprocessing.py.
 * @param {Size} natural
 * @param {Size} input
 * @returns {{from: number, to: number}[]} As shares of its longer side.
 */
function tilesOf(natural, input) {
  const LONG_RATIO = 2.5;
  const THINNEST = 32;
  const STEP = 2 / 3;
  // All must fit in one message, so past this many they grow longer.
  const MOST = 150;
  const short = Math.min(natural.width, natural.height);
  const long = Math.max(natural.width, natural.height);
  const side = Math.max(input.width, input.height);
  const shape = side / Math.min(input.width, input.height);
  const length = Math.max(short * shape, side, long / (STEP * MOST)) / long;
  if (long <= LONG_RATIO * short || short < THINNEST || length >= 1) return [];
  const steps = Math.ceil((1 - length) / (STEP * length));
  return Array.from({ length: steps + 1 }, (_, step) => {
    const from = (step * (1 - length)) / steps;
    return { from, to: from + length };
  });
}

/**
 * @param {Int32Array} pixels
 * @param {Size} size
 * @param {{from: number, to: number}} tile
 * @param {boolean} upright Whether the picture's longer side is its height.
 */
function cutTile(pixels, { width, height }, { from, to }, upright) {
  const [start, end] = [from, to].map((share) => Math.round(share * (upright ? height : width)));
  if (upright) {
    const size = { width, height: end - start };
    return { pixels: pixels.subarray(start * width, end * width), size };
  }
  const cut = new Int32Array((end - start) * height);
  for (let y = 0; y < height; y++) {
    cut.set(pixels.subarray(y * width + start, y * width + end), y * (end - start));
  }
  return { pixels: cut, size: { width: end - start, height } };
}
