"use strict";
(() => {
  // extension/content/events.js
  var ANNOUNCED = "edgeveil-announced";
  var NEWS = { root: 1, parsed: 2, animation: 3 };
  var SHEETS_EDITED = "edgeveil-sheets-edited";
  var RULES_EDITED = "edgeveil-rules-edited";
  var FLUSH_STYLE = "edgeveil-flush-style";
  var FLUSH_LAYOUT = "edgeveil-flush-layout";
  var MEDIA_MOVED = "edgeveil-media-moved";
  var CANVAS_DRAWN = "edgeveil-drawn";
  var CANVAS_QUESTION = "edgeveil-canvas-question";
  var CANVAS_ANSWER = "edgeveil-canvas-answer";
  var ANIMATION_ID = "edgeveil";

  // extension/content/hooks/hook.js
  var soon = queueMicrotask.bind(window);
  var followed = (original, after) => new Proxy(original, {
    apply(method, self, parameters) {
      const result = Reflect.apply(method, self, parameters);
      after(self, parameters, result);
      return result;
    }
  });
  function hook(classes, names, after) {
    for (const prototype of classes.map((name) => Reflect.get(window, name)?.prototype)) {
      for (const name of prototype ? names : []) hookOne(prototype, name, after);
    }
  }
  function hookOne(owner, name, after) {
    const key = name.replace("set ", "");
    const descriptor = Object.getOwnPropertyDescriptor(owner, key);
    if (!descriptor) return;
    for (
      const part of
      /** @type {const} */
      ["value", "get", "set"]
    ) {
      const wanted = key === name || part === "set";
      if (wanted && descriptor[part]) descriptor[part] = followed(descriptor[part], after);
    }
    Object.defineProperty(owner, key, descriptor);
  }

  // extension/content/hooks/announce.js
  var due = /* @__PURE__ */ new Set();
  var known = new WeakSet([document]);
  function announce(subject, detail) {
    const root = subject.getRootNode();
    if (root instanceof ShadowRoot && !known.has(root)) announceRoot(root);
    if (root === document || root instanceof ShadowRoot) {
      subject.dispatchEvent(new FocusEvent(ANNOUNCED, { detail }));
    } else {
      document.dispatchEvent(new FocusEvent(ANNOUNCED, { detail, relatedTarget: subject }));
    }
  }
  function announceRoot(root) {
    due.delete(root);
    known.add(root);
    announce(root instanceof ShadowRoot ? root.host : root, NEWS.root);
  }
  function announceSoon(root) {
    if (!due.size) afterMicrotasks(3, () => due.forEach(announceRoot));
    due.add(root);
  }
  function afterMicrotasks(count, callback) {
    soon(count > 1 ? () => afterMicrotasks(count - 1, callback) : callback);
  }

  // extension/content/hooks/animations.js
  var RELEVANT = /^(background|borderImage|content|listStyle|filter|clipPath|objectPosition)/;
  hook(["Element"], ["animate"], (element, [keyframes]) => {
    const properties = [keyframes].flat().flatMap((frame) => Object.keys(frame ?? {}));
    if (properties.some((name) => RELEVANT.test(name))) announce(element, NEWS.animation);
  });
  hook(["Element", "Document", "ShadowRoot"], ["getAnimations"], (_, __, animations) => {
    let kept = 0;
    for (const one of animations) if (one.id !== ANIMATION_ID) animations[kept++] = one;
    animations.length = kept;
  });

  // extension/content/boxes.js
  var wholeOf = ({ width, height }) => ({ x: 0, y: 0, width, height });
  function intersection(a, b) {
    const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
    const width = Math.min(a.x + a.width, b.x + b.width) - x;
    return { x, y, width, height: Math.min(a.y + a.height, b.y + b.height) - y };
  }
  function bounds({ x, y, width, height }, { a, b, c, d, e, f }) {
    return {
      x: Math.round(a * x + c * y + e + Math.min(0, a * width) + Math.min(0, c * height)),
      y: Math.round(b * x + d * y + f + Math.min(0, b * width) + Math.min(0, d * height)),
      width: Math.round(Math.abs(a * width) + Math.abs(c * height)),
      height: Math.round(Math.abs(b * width) + Math.abs(d * height))
    };
  }

  // extension/content/verdicts.js
  var ICON_PX = 32;
  var isIconSize = ({ width, height }) => width < ICON_PX && height < ICON_PX;

  // extension/content/hooks/placements.js
  var MAX_PLACED = 48;
  var placements = /* @__PURE__ */ new WeakMap();
  var placedOn = (canvas) => [...placements.get(canvas)?.values() ?? []];
  var wiped = (canvas) => placements.delete(canvas);
  var sizeOf = (source) => ({
    width: source.naturalWidth ?? source.videoWidth ?? source.displayWidth ?? source.width,
    height: source.naturalHeight ?? source.videoHeight ?? source.height
  });
  function place(target, source, from, to, matrix = new DOMMatrix()) {
    const mapping = matrix.translate(to.x, to.y).scale(to.width / from.width, to.height / from.height).translate(-from.x, -from.y);
    const placed = placements.get(target) ?? /* @__PURE__ */ new Map();
    for (const picture of picturesIn(source)) {
      const part = intersection(picture.box, from);
      if (!(part.width > 0 && part.height > 0)) continue;
      const box = bounds(part, mapping);
      if (isIconSize(box)) continue;
      const isPart = part.width * part.height < picture.box.width * picture.box.height / 2;
      const crop = "currentSrc" in source && isPart ? part : picture.crop;
      const key = JSON.stringify([box, crop, picture.address?.length, picture.address?.slice(-99)]);
      placed.delete(key);
      placed.set(key, { box, address: picture.address, crop });
      if (placed.size > MAX_PLACED) placed.delete(placed.keys().next().value);
    }
    placements.set(target, placed);
  }
  function picturesIn(source) {
    if ("getContext" in source || placements.has(source)) return placedOn(source);
    const address = source.naturalWidth ? source.currentSrc : void 0;
    return [{ box: wholeOf(sizeOf(source)), address }];
  }

  // extension/content/hooks/canvas.js
  var canvases = /* @__PURE__ */ new WeakMap();
  var MAX_PLACINGS = 48;
  function recordOf(canvas) {
    let drawn = canvases.get(canvas);
    if (!drawn) {
      drawn = { last: /* @__PURE__ */ new Set(), now: /* @__PURE__ */ new Set(), news: "again", pending: false, placings: 0 };
      canvases.set(canvas, drawn);
      canvas.addEventListener(CANVAS_QUESTION, answer);
    }
    return drawn;
  }
  function answer(question) {
    const canvas = (
      /** @type {Canvas} */
      question.target
    );
    const { onGpu = false, inWorker = false } = recordOf(canvas);
    const all = placedOn(canvas);
    const placed = (
      /** @type {UIEvent} */
      question.detail ? all : all.map(({ box }) => ({ box }))
    );
    const detail = JSON.stringify({ onGpu, inWorker, placed });
    canvas.dispatchEvent(new CustomEvent(CANVAS_ANSWER, { detail }));
  }
  function took(canvas, source) {
    if (!source || typeof source !== "object") return false;
    const size = sizeOf(source);
    if (isIconSize(size)) return false;
    const picture = "getContext" in source ? canvases.get(source)?.content : source.currentSrc || ("close" in source ? source : {});
    const drawn = recordOf(canvas);
    if (!picture || drawn.now.has(picture)) return Boolean(picture);
    drawn.now.add(picture);
    if (drawn.last.has(picture)) return true;
    drawn.content = {};
    const photo = source.naturalWidth && 4 * size.width * size.height >= canvas.width * canvas.height;
    if (drawn.news !== "new-photo") drawn.news = photo ? "new-photo" : "new";
    return true;
  }
  function drew(canvas) {
    const drawn = recordOf(canvas);
    if (drawn.pending) return;
    drawn.pending = true;
    soon(() => {
      const detail = drawn.news;
      if (drawn.now.size) Object.assign(drawn, { last: drawn.now, now: /* @__PURE__ */ new Set() });
      Object.assign(drawn, { news: "again", pending: false, placings: 0 });
      canvas.dispatchEvent(new CustomEvent(CANVAS_DRAWN, { detail }));
    });
  }
  var boxOf = ([x, y, width, height]) => ({ x: +x, y: +y, width: +width, height: +height });
  var allOf = (source) => wholeOf(sizeOf(source));
  var FLAT = ["CanvasRenderingContext2D", "OffscreenCanvasRenderingContext2D"];
  var WEBGL = ["WebGLRenderingContext", "WebGL2RenderingContext"];
  var DRAWS = ["drawArrays", "drawElements"].flatMap((name) => [name, `${name}Instanced`]);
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
    const reaches = (start, side) => start <= 0 && start + cleared[side] >= canvas[side] - 1;
    if (reaches(cleared.x, "width") && reaches(cleared.y, "height")) wiped(canvas);
    drew(canvas);
  });
  var patterns;
  hook(FLAT, ["createPattern"], (_, [source], pattern) => {
    if (!patterns) hook(FLAT, ["fill", "fillRect"], filled);
    patterns ??= /* @__PURE__ */ new WeakMap();
    if (pattern) patterns.set(pattern, source);
  });
  function filled(context) {
    const source = patterns?.get(
      /** @type {object} */
      context.fillStyle
    );
    if (!source) return;
    if (took(context.canvas, source) && recordOf(context.canvas).placings++ < MAX_PLACINGS) {
      place(context.canvas, source, allOf(source), allOf(source), context.getTransform());
    }
    drew(context.canvas);
  }
  hookOne(window, "createImageBitmap", (_, [source, ...numbers], made) => {
    if (!source?.naturalWidth) return;
    const from = numbers.length >= 4 ? boxOf(numbers) : allOf(source);
    made.then(
      (bitmap) => place(bitmap, source, from, wholeOf(bitmap)),
      () => {
      }
    );
  });
  hook(["ImageBitmapRenderingContext"], ["transferFromImageBitmap"], ({ canvas }) => {
    took(canvas, {});
    place(canvas, { width: canvas.width, height: canvas.height }, wholeOf(canvas), wholeOf(canvas));
    drew(canvas);
  });
  hook(WEBGL, ["texImage2D", "texSubImage2D"], ({ canvas }, parameters) => {
    if (!ArrayBuffer.isView(parameters.at(-1))) took(canvas, parameters.at(-1));
  });
  hook(WEBGL, [...DRAWS, "drawRangeElements", "clear"], ({ canvas }) => drew(canvas));
  if (window.WebGL2RenderingContext) {
    const { prototype } = WebGL2RenderingContext;
    prototype.blitFramebuffer = new Proxy(prototype.blitFramebuffer, {
      apply(blit, gl, parameters) {
        if (!gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING)) gl.clear(0);
        return Reflect.apply(blit, gl, parameters);
      }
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
  hook(["HTMLCanvasElement", "OffscreenCanvas"], ["set width", "set height"], (canvas) => {
    if (wiped(canvas)) drew(canvas);
  });

  // extension/content/hooks/flush.js
  var { getAnimations } = Document.prototype;
  document.addEventListener(FLUSH_STYLE, () => getAnimations.call(document));
  document.addEventListener(FLUSH_LAYOUT, () => document.documentElement?.getBoundingClientRect());

  // extension/content/hooks/media.js
  hook(["HTMLMediaElement"], ["play", "fastSeek", "set currentTime"], (media) => {
    media.dispatchEvent(new Event(MEDIA_MOVED));
  });

  // extension/content/hooks/roots.js
  var hasSilentRoots = false;
  function expectSilentRoots() {
    if (!hasSilentRoots) announce(document, NEWS.parsed);
    hasSilentRoots = true;
  }
  hook(["Element"], ["attachShadow"], (_, __, root) => {
    announceSoon(root);
    if (root.clonable) expectSilentRoots();
  });
  hook(["Document", "ShadowRoot"], ["adoptedStyleSheets"], announceSoon);
  hook(["Element", "ShadowRoot"], ["setHTMLUnsafe"], expectSilentRoots);
  hookOne(Document, "parseHTMLUnsafe", expectSilentRoots);

  // extension/content/hooks/style-sheets.js
  function noting(type) {
    const edits = /* @__PURE__ */ new Set();
    const tell = () => {
      const texts = Array.from(edits, (one) => typeof one === "string" ? one : one.cssText);
      edits.clear();
      document.dispatchEvent(new CustomEvent(type, { detail: texts.join("\n") }));
    };
    return (edit) => {
      if (!edits.size) soon(tell);
      edits.add(edit);
    };
  }
  var inSheet = noting(SHEETS_EDITED);
  var inRule = noting(RULES_EDITED);
  var EDITING = ["insertRule", "addRule", "deleteRule", "replaceSync", "replace"];
  hook(["CSSStyleSheet"], EDITING, (_, parameters, result) => {
    const note = () => inSheet(parameters.join());
    if (result instanceof Promise) result.then(note, () => {
    });
    note();
  });
  hook(
    ["CSSGroupingRule", "CSSKeyframesRule"],
    ["insertRule", "appendRule"],
    (_, [css]) => inRule(String(css))
  );
  hook(["CSSStyleRule"], ["style", "styleMap"], inRule);
})();
