import { IN_FIREFOX } from "../../shared/browser.js";
import { asBmp } from "./bmp.js";

/**
 * What `source` shows, as a BMP file. Null if the page may not read it.
 * @param {Drawable} source
 * @param {Size} natural
 * @param {Size[]} inputs
 * @param {Box} [crop] The part to take.
 * @returns {Bytes | null}
 */
export function bmpOf(source, natural, inputs, crop) {
  const part = crop ?? { x: 0, y: 0, width: natural.width, height: natural.height };
  // A still picture may be a screenshot, whose photos need more pixels. It is sent only once.
  const divisor = divisorFor(part, inputs, "naturalWidth" in source ? 3 : 1.5);
  const width = Math.max(1, Math.floor(part.width / divisor));
  const height = Math.max(1, Math.floor(part.height / divisor));
  const [across, down] = [width / part.width, height / part.height];
  const canvas = new OffscreenCanvas(width, height);
  try {
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
      canvas.getContext("2d", { willReadFrequently: true })
    );
    context.imageSmoothingQuality = "medium";
    const size = /** @type {const} */ ([natural.width * across, natural.height * down]);
    context.drawImage(source, -part.x * across, -part.y * down, ...size);
    const { buffer } = context.getImageData(0, 0, width, height).data;
    // In Firefox the buffer is the page's, and reading it from here would be slow.
    const pixels = new Int32Array(IN_FIREFOX ? structuredClone(buffer) : buffer);
    return asBmp(pixels, { width, height });
  } catch {
    return null;
  } finally {
    canvas.width = 0; // Frees its memory now.
  }
}

/**
 * What a video shows at this moment, or null if the page may not read it.
 * @param {HTMLVideoElement} video
 * @param {Size[]} inputs
 */
export async function bmpOfVideo(video, inputs) {
  const copied = !IN_FIREFOX && (await copyFrame(video, inputs));
  return copied || bmpOf(video, { width: video.videoWidth, height: video.videoHeight }, inputs);
}

/**
 * Chromium caches each video frame that is drawn on a canvas, until they fill 500 MB.
 * @param {HTMLVideoElement} video
 * @param {Size[]} inputs
 * @returns {Promise<Bytes | null>} Null if it must be drawn after all.
 */
async function copyFrame(video, inputs) {
  let frame;
  try {
    frame = new VideoFrame(video);
    // The copy would be on its side.
    if (Reflect.get(frame, "rotation")) return null;
    const size = /** @type {DOMRectReadOnly} */ (frame.visibleRect);
    const pixels = new Int32Array(size.width * size.height);
    await frame.copyTo(pixels, { format: "RGBA" });
    const reduced = averageBlocks(pixels, size, Math.min(16, divisorFor(size, inputs, 1.5)));
    return asBmp(reduced.pixels, reduced);
  } catch {
    return null;
  } finally {
    frame?.close();
  }
}

/**
 * Exact halving is a plain average in every browser, whose other resizing fails the fidelity gate.
 * @param {Size} natural
 * @param {Size[]} inputs
 * @param {number} margin How many times the model's size is left, for panels and the second opinion.
 */
function divisorFor({ width, height }, inputs, margin) {
  // It must fit in one message.
  const MOST_PIXELS = 6_000_000;
  const LONGEST_CANVAS = 32_000;
  const side = margin * Math.max(...inputs.map((input) => Math.min(input.width, input.height)));
  const spare = Math.floor(Math.log2(Math.min(width, height) / side));
  const excess = Math.max(
    Math.sqrt((width * height) / MOST_PIXELS),
    Math.max(width, height) / LONGEST_CANVAS,
  );
  return 2 ** Math.max(0, spare, Math.ceil(Math.log2(excess)));
}

/**
 * Two channels are summed at a time, in sixteen bits each.
 * @param {Int32Array} source RGBA.
 * @param {Size} from
 * @param {number} side Of a block: a power of two, up to 16.
 */
function averageBlocks(source, from, side) {
  const stride = from.width;
  const width = Math.floor(stride / side);
  const height = Math.floor(from.height / side);
  const shift = 2 * Math.log2(side);
  const half = ((side * side) >> 1) * 0x10001;
  const pixels = new Int32Array(width * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      let even = half;
      let odd = half;
      for (let row = y * side; row < (y + 1) * side; row++) {
        for (let at = row * stride + x * side, end = at + side; at < end; at++) {
          even = (even + (source[at] & 0xff00ff)) | 0;
          odd = (odd + ((source[at] >> 8) & 0xff00ff)) | 0;
        }
      }
      pixels[y * width + x] = ((even >>> shift) & 0xff00ff) | (((odd >>> shift) & 0xff00ff) << 8);
    }
  }
  return { pixels, width, height };
}
