/**
 * What `source` shows, as BMP files of the model's size: one, or if it has transparency, one on
 * white and one on black. Null if the page may not read it.
 * @param {Drawable} source
 * @param {Size} natural
 * @param {Size[]} inputs
 * @param {boolean} [tiled] Whether a very long picture's parts follow the whole.
 * @returns {Bytes[] | null}
 */
function viewsOf(source, natural, inputs, tiled = false) {
  const input = leastDistorting(natural, inputs);
  const divisor = divisorFor(natural, input);
  const width = Math.min(8192, Math.floor(natural.width / divisor));
  const height = Math.min(8192, Math.floor(natural.height / divisor));
  const canvas = new OffscreenCanvas(width, height);
  try {
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
      canvas.getContext("2d", { willReadFrequently: true })
    );
    context.imageSmoothingQuality = "medium";
    context.drawImage(source, 0, 0, width, height);
    const { buffer } = context.getImageData(0, 0, width, height).data;
    // In Firefox the buffer is the page's, and reading it from here would be slow.
    const pixels = new Int32Array(IN_FIREFOX ? structuredClone(buffer) : buffer);
    const whole = { pixels, size: { width, height } };
    const upright = natural.height > natural.width;
    const tiles = tiled ? tilesOf(natural, input) : [];
    return [whole, ...tiles.map((tile) => cutTile(pixels, whole.size, tile, upright))].flatMap(
      (part) => viewsOfPixels(part.pixels, part.size, input, divisor),
    );
  } catch {
    return null;
  } finally {
    canvas.width = 0; // Frees its memory now.
  }
}

/**
 * Chromium caches each video frame that is drawn on a canvas, until they fill 500 MB.
 * @param {HTMLVideoElement} video
 * @param {Size[]} inputs
 * @returns {Promise<Bytes[] | null>} Null if it must be drawn after all.
 */
async function viewsOfVideo(video, inputs) {
  let frame;
  try {
    frame = new VideoFrame(video);
    // The copy would be on its side.
    if (Reflect.get(frame, "rotation")) return null;
    const size = /** @type {DOMRectReadOnly} */ (frame.visibleRect);
    const pixels = new Int32Array(size.width * size.height);
    await frame.copyTo(pixels, { format: "RGBA" });
    const input = leastDistorting(size, inputs);
    const divisor = Math.min(16, divisorFor(size, input));
    const reduced = averageBlocks(pixels, size, divisor);
    return viewsOfPixels(reduced.pixels, reduced, input, divisor);
  } catch {
    return null;
  } finally {
    frame?.close();
  }
}

/**
 * The size that the server would choose for the picture's file.
 * @param {Size} natural
 * @param {Size[]} inputs
 */
function leastDistorting(natural, inputs) {
  const distortion = (/** @type {Size} */ { width, height }) =>
    Math.abs(Math.log((width * natural.height) / (height * natural.width)));
  return inputs.reduce((best, input) => (distortion(input) < distortion(best) ? input : best));
}

/**
 * Exact halving is a plain average in every browser, and leaves the filter less to do.
 * @param {Size} natural
 * @param {Size} input
 */
function divisorFor(natural, input) {
  const excess = Math.min(natural.width / input.width, natural.height / input.height) / 1.5;
  return 2 ** Math.max(0, Math.floor(Math.log2(excess)));
}

/**
 * @param {Int32Array} pixels
 * @param {Size} size
 * @param {Size} input
 * @param {number} divisor By which they have been reduced already.
 */
function viewsOfPixels(pixels, size, input, divisor) {
  const views = isOpaque(pixels) ? [pixels] : [onGrey(pixels, 255), onGrey(pixels, 0)];
  return views.map((view) => asBmp(resample(view, size, input, divisor), input));
}

/** @param {Int32Array} pixels */
function isOpaque(pixels) {
  let all = -1;
  for (let index = 0; index < pixels.length; index++) all &= pixels[index];
  return all >>> 24 === 255;
}

/**
 * @param {Int32Array} pixels
 * @param {number} level
 */
function onGrey(pixels, level) {
  const rgba = new Uint8ClampedArray(pixels.slice().buffer);
  for (let at = 0; at < rgba.length; at += 4) {
    const alpha = rgba[at + 3] / 255;
    for (let channel = at; channel < at + 3; channel++) {
      rgba[channel] = level + alpha * (rgba[channel] - level);
    }
  }
  return new Int32Array(rgba.buffer);
}

const BMP_HEADER_BYTES = 54;

/**
 * Compressing so small a picture would take longer than sending it.
 * @param {Int32Array} pixels
 * @param {Size} size
 */
function asBmp(pixels, { width, height }) {
  const stride = (width * 3 + 3) & ~3;
  const file = new Uint8Array(BMP_HEADER_BYTES + stride * height);
  const header = new DataView(file.buffer);
  file.set([0x42, 0x4d]);
  // From byte 2: size, reserved, pixels' offset, header's size, width, height, 1 plane of 24 bits.
  [file.length, 0, BMP_HEADER_BYTES, 40, width, height, 1 | (24 << 16)].forEach((value, index) => {
    header.setInt32(2 + 4 * index, value, true);
  });
  for (let y = 0; y < height; y++) {
    let at = BMP_HEADER_BYTES + (height - 1 - y) * stride;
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
function isBlank(bmp) {
  return bmp.subarray(BMP_HEADER_BYTES).every((byte) => byte === bmp[BMP_HEADER_BYTES]);
}
