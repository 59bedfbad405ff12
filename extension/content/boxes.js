/**
 * @param {Size} size
 * @returns {Box}
 */
export const wholeOf = ({ width, height }) => ({ x: 0, y: 0, width, height });

/**
 * Its width or height is not positive if they do not meet.
 * @param {Box} a
 * @param {Box} b
 * @returns {Box}
 */
export function intersection(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  return { x, y, width, height: Math.min(a.y + a.height, b.y + b.height) - y };
}

/**
 * The upright box around a transformed one, in whole pixels.
 * @param {Box} box
 * @param {DOMMatrix} matrix
 * @returns {Box}
 */
export function bounds({ x, y, width, height }, { a, b, c, d, e, f }) {
  return {
    x: Math.round(a * x + c * y + e + Math.min(0, a * width) + Math.min(0, c * height)),
    y: Math.round(b * x + d * y + f + Math.min(0, b * width) + Math.min(0, d * height)),
    width: Math.round(Math.abs(a * width) + Math.abs(c * height)),
    height: Math.round(Math.abs(b * width) + Math.abs(d * height)),
  };
}
