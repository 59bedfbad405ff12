import { intersection, wholeOf } from "../boxes.js";
import { isBlank } from "../capture/bmp.js";
import { bmpOf } from "../capture/pixels.js";
import { CANVAS_ANSWER, CANVAS_DRAWN, CANVAS_QUESTION } from "../events.js";
import { Sampler } from "../schedule/sampler.js";
import {
  ABSENT,
  isDecided,
  isIconSize,
  NO_SERVER,
  PASSED,
  PROTECTED,
  worstOf,
} from "../verdicts.js";

/** A canvas that was drawn on more lately than this is treated as a video. */
const STILL_MS = 400;
/** So is one that takes more new pictures than this before it has a verdict. */
const MAX_CUTS = 30;
/** How many of the pictures on a canvas are judged on their own, the largest first. */
const MAX_PARTS = { still: 48, moving: 3 };
const MIN_PART_PX = 40;
/** A chart that is kept up to date out of sight is not judged for ever. */
const MAX_RESTS = 3;

/**
 * @typedef {object} Drawing
 * @property {Sampler} sampler
 * @property {number[]} drawnAt The last two times.
 * @property {number[]} newPhotoAt Likewise.
 * @property {number} cuts Since its last verdict.
 * @property {number} rests How often it has come to rest out of sight.
 * @property {number} [restTimer]
 * @property {boolean} [onGpu]
 * @property {Promise<ImageBitmap | null>} [snapshot]
 */

/**
 * `<canvas>`. Its drawing is announced by hooks/canvas.js.
 * @param {import("../filter.js").Parts} parts
 * @returns {Surface}
 */
export function canvasSurface({ queue, pictures, server, cover, signal }) {
  /** @type {WeakMap<HTMLCanvasElement, Drawing>} */
  const drawings = new WeakMap();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Drawing} drawing
   * @param {AbortSignal} signal
   */
  async function judgeNow(canvas, drawing, signal) {
    if (cover.isIcon(canvas)) return ABSENT;
    // No hook sees into a worker, or into a frame without a script.
    const unannounced = factsOf(canvas).inWorker || canvas.ownerDocument !== document;
    if (unannounced) drawing.sampler.moved();
    if (isIconSize(canvas) || !canvas.width || !canvas.height) return unannounced ? ABSENT : PASSED;
    const inputs = await server.inputs(signal);
    if (!inputs) return NO_SERVER;
    let snapshot;
    do snapshot = await drawing.snapshot;
    while (snapshot && !snapshot.width); // It was replaced meanwhile.
    const source = snapshot ?? canvas;
    const whole = bmpOf(source, source, inputs);
    if (!whole) return judgeByFiles(canvas, signal);
    if (isBlank(whole)) {
      // Firefox stops giving a worker's pixels some time after they were drawn.
      const mayBeWiped = unannounced || (drawing.snapshot && drawing.drawnAt[1] < 0);
      const known = queue.verdictOf(canvas);
      return mayBeWiped ? (isDecided(known) && known) || ABSENT : PASSED;
    }
    const moving = queue.isShown(canvas) && drawing.drawnAt[0] > performance.now() - STILL_MS;
    const boxes = partsOf(canvas).slice(0, MAX_PARTS[moving ? "moving" : "still"]);
    const parts = boxes.map((box) => bmpOf(source, source, inputs, box));
    const all = [whole, ...parts.flatMap((part) => (part && !isBlank(part) ? [part] : []))];
    return worstOf(await Promise.all(all.map((one) => server.judge(one, signal))));
  }

  /**
   * Another site's picture makes a canvas unreadable, so what was drawn on it is judged instead.
   * @param {HTMLCanvasElement} canvas
   * @param {AbortSignal} signal
   */
  async function judgeByFiles(canvas, signal) {
    if (canvas.ownerDocument !== document) return PROTECTED;
    const verdicts = factsOf(canvas, true).placed.map(async ({ address, crop }) => {
      if (!address) return PROTECTED;
      const finding = await pictures.address(address, { element: canvas, signal, crop });
      return finding === ABSENT ? PROTECTED : finding;
    });
    return worstOf(await Promise.all(verdicts)) ?? PASSED;
  }

  /**
   * Once it has been shown, a GPU canvas reads as blank.
   * @param {HTMLCanvasElement} canvas
   * @param {Drawing} drawing
   */
  function takeSnapshot(canvas, drawing) {
    // A canvas keeps the kind of context that it was first drawn with.
    if (drawing.drawnAt[1] < 0) drawing.onGpu = factsOf(canvas).onGpu;
    if (!drawing.onGpu) return;
    drawing.snapshot?.then((bitmap) => bitmap?.close());
    drawing.snapshot = createImageBitmap(canvas).catch(() => null);
  }

  /**
   * A printout needs the charts that nobody has scrolled to.
   * @param {HTMLCanvasElement} canvas
   * @param {Drawing} drawing
   */
  function awaitRest(canvas, drawing) {
    if (queue.isVisible(canvas) || drawing.rests >= MAX_RESTS) return;
    clearTimeout(drawing.restTimer);
    drawing.restTimer = setTimeout(() => {
      drawing.rests += 1;
      queue.rest(canvas);
    }, STILL_MS);
  }

  /** @param {Event} event */
  function onDrawn(event) {
    const canvas = /** @type {HTMLCanvasElement} */ (event.target);
    const { detail } = /** @type {CustomEvent<"again" | "new" | "new-photo">} */ (event);
    const drawing = drawings.get(canvas);
    if (!drawing || signal.aborted) return;
    takeSnapshot(canvas, drawing);
    awaitRest(canvas, drawing);
    const now = performance.now();
    // A new photo is a cut even amid movement, unless the movement is a run of photos.
    const [beforeLast] = detail === "new-photo" ? drawing.newPhotoAt : drawing.drawnAt;
    drawing.drawnAt = [drawing.drawnAt[1], now];
    if (detail === "new-photo") drawing.newPhotoAt = [drawing.newPhotoAt[1], now];
    // A page that is drawn piece by piece must not be shown on the verdict for its first pieces.
    if (isDecided(queue.verdictOf(canvas))) drawing.cuts = 0;
    const unfinished = drawing.cuts > 0 && drawing.cuts < MAX_CUTS;
    if (detail !== "again" && (unfinished || beforeLast <= now - STILL_MS)) {
      drawing.cuts += 1;
      drawing.sampler.cut();
    } else drawing.sampler.moved();
  }

  return {
    selector: "canvas",

    found(element) {
      const canvas = /** @type {HTMLCanvasElement} */ (element);
      if (drawings.has(canvas)) return;
      /** @type {Drawing} */
      const drawing = {
        sampler: new Sampler(canvas, queue, (signal) => judgeNow(canvas, drawing, signal)),
        drawnAt: [-Infinity, -Infinity],
        newPhotoAt: [-Infinity, -Infinity],
        cuts: 1,
        rests: 0,
      };
      drawings.set(canvas, drawing);
      canvas.addEventListener(CANVAS_DRAWN, onDrawn);
      takeSnapshot(canvas, drawing);
      awaitRest(canvas, drawing);
      drawing.sampler.cut();
    },
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {boolean} [withAddresses]
 * @returns {CanvasFacts}
 */
function factsOf(canvas, withAddresses = false) {
  let facts = { onGpu: false, inWorker: false, placed: [] };
  const listener = (/** @type {Event} */ event) => {
    facts = JSON.parse(/** @type {CustomEvent<string>} */ (event).detail);
  };
  canvas.addEventListener(CANVAS_ANSWER, listener);
  canvas.dispatchEvent(new UIEvent(CANVAS_QUESTION, { detail: Number(withAddresses) }));
  canvas.removeEventListener(CANVAS_ANSWER, listener);
  return facts;
}

/**
 * Where pictures fill only a part of the canvas, the largest first.
 * @param {HTMLCanvasElement} canvas
 */
function partsOf(canvas) {
  const area = (/** @type {Size} */ { width, height }) => width * height;
  const boxes = factsOf(canvas).placed.map(({ box }) => intersection(box, wholeOf(canvas)));
  return boxes
    .filter(
      (box) => Math.min(box.width, box.height) >= MIN_PART_PX && area(box) < 0.8 * area(canvas),
    )
    .sort((a, b) => area(b) - area(a));
}
