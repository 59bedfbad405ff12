/** The two headers, padded so that the pixels are aligned. */
const HEADER_BYTES = 124;

/**
 * It holds a canvas's bytes as they are. Compressing them would take longer than sending them.
 * @param {Int32Array} pixels RGBA.
 * @param {Size} size
 */
export function asBmp(pixels, { width, height }) {
  const file = new Uint8Array(HEADER_BYTES + pixels.byteLength);
  const header = new DataView(file.buffer);
  file.set([0x42, 0x4d]);
  const fields = [
    ...[file.length, 0, HEADER_BYTES], // Size, reserved, the pixels' offset.
    ...[108, width, -height, 1 | (32 << 16)], // Version 4, from the top, one plane of 32 bits.
    ...[3, 0, 0, 0, 0, 0], // With masks, and no resolution or palette.
    ...[0xff, 0xff00, 0xff0000, 0xff000000],
  ];
  for (const [index, value] of fields.entries()) header.setInt32(2 + 4 * index, value, true);
  pixelsIn(file).set(pixels);
  return file;
}

/** @param {Bytes} bmp */
const pixelsIn = (bmp) => new Int32Array(bmp.buffer, HEADER_BYTES);

/**
 * Whether it is all of one colour.
 * @param {Bytes} bmp
 */
export function isBlank(bmp) {
  const pixels = pixelsIn(bmp);
  for (let index = 1; index < pixels.length; index++) if (pixels[index] !== pixels[0]) return false;
  return true;
}

/** @param {Bytes} bmp */
export const isTransparent = (bmp) => pixelsIn(bmp)[0] === 0 && isBlank(bmp);
