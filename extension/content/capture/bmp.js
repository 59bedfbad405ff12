const HEADER_BYTES = 54;

/**
 * Compressing it would take longer than sending it.
 * @param {Int32Array} pixels
 * @param {Size} size
 */
export function asBmp(pixels, { width, height }) {
  const stride = (width * 3 + 3) & ~3;
  const file = new Uint8Array(HEADER_BYTES + stride * height);
  const header = new DataView(file.buffer);
  file.set([0x42, 0x4d]);
  // From byte 2: size, reserved, pixels' offset, header's size, width, height, 1 plane of 24 bits.
  [file.length, 0, HEADER_BYTES, 40, width, height, 1 | (24 << 16)].forEach((value, index) => {
    header.setInt32(2 + 4 * index, value, true);
  });
  for (let y = 0; y < height; y++) {
    let at = HEADER_BYTES + (height - 1 - y) * stride;
    for (let x = 0; x < width; x++) {
      const pixel = pixels[y * width + x];
      file[at++] = pixel >> 16;
      file[at++] = pixel >> 8;
      file[at++] = pixel;
    }
  }
  return file;
}

/** @param {Bytes} bmp */
export function isBlank(bmp) {
  const row = 3 * new DataView(bmp.buffer).getInt32(18, true);
  for (let start = HEADER_BYTES; start < bmp.length; start += (row + 3) & ~3) {
    for (let at = start; at < start + row; at++) if (bmp[at] !== bmp[HEADER_BYTES]) return false;
  }
  return true;
}
