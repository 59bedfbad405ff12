// Tells surfaces/canvases.js of drawing, before the result is painted.

import { bounds, wholeOf } from "../boxes.js";
import { CANVAS_ANSWER, CANVAS_DRAWN, CANVAS_QUESTION } from "../events.js";
import { isIconSize } from "../verdicts.js";
import { hook, hookOne, soon } from "./hook.js";
import { place, placedOn, sizeOf, wiped } from "./placements.js";

/** @typedef {HTMLCanvasElement | OffscreenCanvas} Canvas */
/**
 * @typedef {object} Drawn
 * @property {Set<unknown>} last The pictures of its last frame that had any.
 * @property {Set<unknown>} now
 * @property {"again" | "new" | "new-photo"} news
 * @property {boolean} pending
 * @property {number} placings In this frame.
 * @property {object} [content] Replaced whenever it takes a new picture.
 * @property {boolean} [onGpu]
 * @property {boolean} [inWorker]
 */
/** @type {WeakMap<object, Drawn>} */
const canvases = new WeakMap();
/** A game draws thousands of sprites in a frame, and placing each would slow it. */
const MAX_PLACINGS = 48;

/** @param {Canvas} canvas */
function recordOf(canvas) {
  let drawn = canvases.get(canvas);
  if (!drawn) {
    drawn = { last: new Set(), now: new Set(), news: "again", pending: false, placings: 0 };
    canvases.set(canvas, drawn);
    canvas.addEventListener(CANVAS_QUESTION, answer);
  }
  return drawn;
}

/** @param {Event} question Its `detail` says whether addresses are wanted, which can be long. */
function answer(question) {
  const canvas = /** @type {Canvas} */ (question.target);
  const { onGpu = false, inWorker = false } = recordOf(canvas);
  const all = placedOn(canvas);
  const placed = /** @type {UIEvent} */ (question).detail ? all : all.map(({ box }) => ({ box }));
  const detail = JSON.stringify({ onGpu, inWorker, placed });
  canvas.dispatchEvent(new CustomEvent(CANVAS_ANSWER, { detail }));
}

/**
 * @param {Canvas} canvas
 * @param {any} source Whatever the page passed.
 * @returns {boolean} Whether it is a picture, and more than an icon.
 */
function took(canvas, source) {
  if (!source || typeof source !== "object") return false;
  const size = sizeOf(source);
  if (isIconSize(size)) return false;
  // A canvas counts for the pictures on it. Bare pixels may be anything, each time.
  const picture =
    "getContext" in source
      ? canvases.get(source)?.content
      : source.currentSrc || ("close" in source ? source : {});
  const drawn = recordOf(canvas);
  if (!picture || drawn.now.has(picture)) return Boolean(picture);
  drawn.now.add(picture);
  if (drawn.last.has(picture)) return true;
  drawn.content = {};
  // Unlike a sprite or a map's tile, this is the canvas's subject.
  const photo = source.naturalWidth && 4 * size.width * size.height >= canvas.width * canvas.height;
  if (drawn.news !== "new-photo") drawn.news = photo ? "new-photo" : "new";
  return true;
}

/** @param {Canvas} canvas */
function drew(canvas) {
  const drawn = recordOf(canvas);
  if (drawn.pending) return;
  drawn.pending = true;
  soon(() => {
    const detail = drawn.news;
    if (drawn.now.size) Object.assign(drawn, { last: drawn.now, now: new Set() });
    Object.assign(drawn, { news: "again", pending: false, placings: 0 });
    canvas.dispatchEvent(new CustomEvent(CANVAS_DRAWN, { detail }));
  });
}

/** @param {number[]} numbers */
const boxOf = ([x, y, width, height]) => ({ x: +x, y: +y, width: +width, height: +height });

/** @param {any} source */
const allOf = (source) => wholeOf(sizeOf(source));

const FLAT = ["CanvasRenderingContext2D", "OffscreenCanvasRenderingContext2D"];
const WEBGL = ["WebGLRenderingContext", "WebGL2RenderingContext"];
const DRAWS = ["drawArrays", "drawElements"].flatMap((name) => [name, `${name}Instanced`]);

hook(FLAT, ["drawImage"], (context, [source, ...numbers]) => {
  const { canvas } = context;
  if (took(canvas, source)) {
    const from = numbers.length >= 8 ? boxOf(numbers.splice(0, 4)) : allOf(source);
    if (!isIconSize(from) && recordOf(canvas).placings++ < MAX_PLACINGS) {
      const to = boxOf([...numbers, from.width, from.height]);
      place(canvas, source, from, to, context.getTransform());
    }
  }
  drew(canvas);
});
hook(FLAT, ["putImageData"], ({ canvas }, [source, x, y]) => {
  if (took(canvas, source)) {
    place(canvas, source, allOf(source), boxOf([x, y, source.width, source.height]));
  }
  drew(canvas);
});
hook(FLAT, ["clearRect", "reset"], (context, numbers) => {
  const { canvas } = context;
  if (!canvases.get(canvas)?.content) return;
  const cleared = numbers.length ? bounds(boxOf(numbers), context.getTransform()) : wholeOf(canvas);
  const reaches = (/** @type {number} */ start, /** @type {"width" | "height"} */ side) =>
    start <= 0 && start + cleared[side] >= canvas[side] - 1;
  if (reaches(cleared.x, "width") && reaches(cleared.y, "height")) wiped(canvas);
  drew(canvas);
});

/** @type {WeakMap<object, unknown> | undefined} Each pattern's picture. */
let patterns;
hook(FLAT, ["createPattern"], (_, [source], pattern) => {
  // Filling is frequent, so only a page that has a pattern pays for this.
  if (!patterns) hook(FLAT, ["fill", "fillRect"], filled);
  patterns ??= new WeakMap();
  if (pattern) patterns.set(pattern, source);
});

/** @param {CanvasRenderingContext2D} context */
function filled(context) {
  const source = patterns?.get(/** @type {object} */ (context.fillStyle));
  if (!source) return;
  if (took(context.canvas, source) && recordOf(context.canvas).placings++ < MAX_PLACINGS) {
    place(context.canvas, source, allOf(source), allOf(source), context.getTransform());
  }
  drew(context.canvas);
}

// A bitmap remembers its file, in case it taints a canvas.
hookOne(window, "createImageBitmap", (_, [source, ...numbers], made) => {
  if (!source?.naturalWidth) return;
  const from = numbers.length >= 4 ? boxOf(numbers) : allOf(source);
  made.then(
    (/** @type {ImageBitmap} */ bitmap) => place(bitmap, source, from, wholeOf(bitmap)),
    () => {},
  );
});
// The bitmap has lost its size by then.
hook(["ImageBitmapRenderingContext"], ["transferFromImageBitmap"], ({ canvas }) => {
  took(canvas, {});
  place(canvas, { width: canvas.width, height: canvas.height }, wholeOf(canvas), wholeOf(canvas));
  drew(canvas);
});

hook(WEBGL, ["texImage2D", "texSubImage2D"], ({ canvas }, parameters) => {
  if (!ArrayBuffer.isView(parameters.at(-1))) took(canvas, parameters.at(-1));
});
hook(WEBGL, [...DRAWS, "drawRangeElements", "clear"], ({ canvas }) => drew(canvas));
// Chromium clears a canvas that has been shown at its next use, but does not count a blit as one.
// Reading the canvas would then wipe what the blit drew.
if (window.WebGL2RenderingContext) {
  const { prototype } = WebGL2RenderingContext;
  prototype.blitFramebuffer = new Proxy(prototype.blitFramebuffer, {
    apply(blit, /** @type {WebGL2RenderingContext} */ gl, parameters) {
      if (!gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING)) gl.clear(0);
      return Reflect.apply(blit, gl, parameters);
    },
  });
}
hook(["GPUCanvasContext"], ["getCurrentTexture"], ({ canvas }) => drew(canvas));
hook(["HTMLCanvasElement"], ["getContext"], (canvas, [kind], context) => {
  if (context && /webg/.test(kind)) recordOf(canvas).onGpu = true;
});
hook(["HTMLCanvasElement"], ["transferControlToOffscreen"], (canvas) => {
  Object.assign(recordOf(canvas), { inWorker: true, news: "new" });
  drew(canvas);
});
// Setting a canvas's size wipes it.
hook(["HTMLCanvasElement", "OffscreenCanvas"], ["set width", "set height"], (canvas) => {
  if (wiped(canvas)) drew(canvas);
});
