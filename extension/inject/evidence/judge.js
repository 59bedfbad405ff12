/** Getting pictures judged, from their cached files or from their pixels on the page. */
class Judge {
  static #HEAD_BYTES = 1 << 16;
  /** Any GIF or JPEG XL may be. */
  static #ANIMATED =
    /^GIF8|^.PNG.*acTL|^RIFF.{4}WEBPVP8X.*ANIM|^.{4}ftyp.{0,32}avis|^\xff\n|^.{4}JXL /s;
  /** Decoding more than this would stall the page, so the server does it if it can. */
  static #LARGE_PIXELS = 1_500_000;
  static #DRAWING = { width: 448, height: 448 };

  /** @type {Promise<Size[] | null> | null} */
  #inputSizes = null;
  /** @type {Set<string>} */
  #forbidden = new Set();
  #allowed;

  /**
   * @param {Promise<unknown>} allowed Nothing is read or sent before this.
   * @param {AbortSignal} signal
   */
  constructor(allowed, signal) {
    this.#allowed = allowed;
    // A content script is not bound by the page's policy, and must not load what that blocked.
    const note = (/** @type {SecurityPolicyViolationEvent} */ event) => {
      if (event.disposition === "enforce" && event.effectiveDirective === "img-src") {
        this.#forbidden.add(event.blockedURI);
      }
    };
    window.addEventListener("securitypolicyviolation", note, { capture: true, signal });
    // Saves the first picture a round trip, and a sleeping worker's first call to the server.
    if (window === top && !document.hidden) this.#inputs(signal).catch(() => {});
  }

  /**
   * What a video or canvas shows at this moment.
   * @param {() => Promise<{source: Drawable, size: Size} | Verdict>} capture
   * @param {AbortSignal} signal
   * @param {(opaque: boolean) => Verdict} [ifBlank] For a frame of one grey, or with nothing in it.
   * @returns {Promise<Verdict>}
   */
  async frame(capture, signal, ifBlank) {
    const inputs = await this.#inputs(signal);
    if (!inputs) return NO_SERVER;
    const captured = await capture();
    if ("outcome" in captured) return captured;
    const { source, size } = captured;
    const copied = !IN_FIREFOX && "videoWidth" in source && (await viewsOfVideo(source, inputs));
    const views = copied || viewsOf(source, size, inputs);
    if (!views) return PROTECTED;
    if (ifBlank && views.every(isBlank)) return ifBlank(views.length === 1);
    return this.#send(views, signal);
  }

  /**
   * A picture that the page names, but whose element gives no access to it.
   * @param {string} url
   * @param {AbortSignal} signal
   * @returns {Promise<Verdict & {passing?: boolean}>}
   */
  async address(url, signal) {
    await this.#allowed;
    if (this.#forbidden.has(url.split("#")[0])) return ABSENT;
    const image = await loadImage(url, signal);
    if (!image) return ABSENT;
    const verdict = await this.image(image, signal);
    return verdict.endless ? UNREADABLE : verdict;
  }

  /**
   * A loaded `<img>`.
   * @param {HTMLImageElement} image
   * @param {AbortSignal} signal
   * @param {Promise<PictureFile | null>} [kept] Its file, if that was taken earlier.
   * @returns {Promise<Verdict & {endless?: boolean, passing?: boolean}>} `endless` for a
   *   motion-JPEG stream; `passing` if its address may give another picture next time.
   */
  async image(image, signal, kept) {
    const url = image.currentSrc;
    const size = await Judge.#sizeOf(image);
    if (isIconSize(size)) return PASSED;
    const inputs = await this.#inputs(signal);
    if (!inputs) return NO_SERVER;

    const cached = await (kept ?? files.cached(url, MAX_FILE_BYTES, signal));
    if (cached && Judge.#mayStandIn(cached, size)) {
      const verdict = await this.#send([cached.bytes], signal);
      if (verdict.outcome !== "unreadable") return verdict;
    }
    // Drawing it only to be refused would decode it for nothing.
    const withheld = !IN_FIREFOX && !files.isOwn(url) && image.crossOrigin === null;
    const views = withheld ? null : viewsOf(image, size, inputs);
    if (!views) return this.#foreign(image, inputs, signal);
    const verdict = await this.#send(views, signal);
    if (verdict.outcome === "waiting" || verdict.outcome === "unreadable") return verdict;

    // A canvas gets only an animation's first frame.
    const head = cached ?? (await Judge.#fileOf(url, Judge.#HEAD_BYTES, signal));
    const passing = !head || head.caching.includes("no-store");
    if (head?.type.startsWith("multipart/")) return { ...verdict, endless: true };
    const animated = head ? Judge.#isAnimated(head.bytes) : /\.(gif|apng)\b/i.test(url);
    if (verdict.outcome === "flagged" || !animated) return { ...verdict, passing };
    const file = head?.whole ? head : await Judge.#fileOf(url, MAX_FILE_BYTES, signal);
    return file?.whole ? { ...(await this.#send([file.bytes], signal)), passing } : UNREADABLE;
  }

  /**
   * The cached file is smaller than its pixels, and spares the page decoding and resizing them.
   * But unless the site has promised to keep it, the cache may have a newer picture by now.
   * @param {PictureFile} file
   * @param {Size} size
   */
  static #mayStandIn({ whole, type, caching }, { width, height }) {
    if (!whole || type.includes("svg") || /no-cache|max-age=0/.test(caching)) return false;
    return caching.includes("max-age") || width * height > Judge.#LARGE_PIXELS;
  }

  /**
   * Another site's picture, whose pixels Chromium withholds.
   * @param {HTMLImageElement} image
   * @param {Size[]} inputs
   * @param {AbortSignal} signal
   */
  async #foreign(image, inputs, signal) {
    const { referrerPolicy } = image;
    for (const withCookies of [true, false]) {
      const options = { withCookies, limit: MAX_FILE_BYTES, signal, referrerPolicy };
      const file = await files.fetch(image.currentSrc, options);
      if (!file) continue;
      if (!file.whole) break;
      const passing = file.caching.includes("no-store");
      const drawing = file.type.includes("svg");
      const downloadedAgain = passing || file.varies || !withCookies;
      if (!drawing && downloadedAgain && !(await hasSizeOf(file, image))) continue;
      let verdict = drawing ? UNREADABLE : await this.#send([file.bytes], signal);
      if (verdict.outcome === "unreadable" && !Judge.#isAnimated(file.bytes)) {
        // The browser reads more than the server does.
        const copy = await loadImage(`data:${file.type};base64,${file.bytes.toBase64()}`, signal);
        const views = copy && viewsOf(copy, await Judge.#sizeOf(copy), inputs);
        if (views) verdict = await this.#send(views, signal);
      }
      return { ...verdict, passing };
    }
    return UNREADABLE;
  }

  /** @param {AbortSignal} signal */
  async #inputs(signal) {
    await this.#allowed;
    signal.throwIfAborted();
    this.#inputSizes ??= askWorker("inputSizes", null).catch(() => null);
    const sizes = await this.#inputSizes;
    if (!sizes) this.#inputSizes = null;
    signal.throwIfAborted();
    return sizes;
  }

  /**
   * @param {Bytes[]} views
   * @param {AbortSignal} signal
   */
  async #send(views, signal) {
    signal.throwIfAborted();
    const id = uniqueId();
    const withdraw = () => askWorker("withdraw", id).catch(() => {});
    signal.addEventListener("abort", withdraw);
    const verdict = await askWorker("judge", { id, views }).catch(() => NO_SERVER);
    signal.removeEventListener("abort", withdraw);
    signal.throwIfAborted();
    // No more pixels are prepared until the server is back, perhaps with another model.
    if (verdict.outcome === "waiting") this.#inputSizes = null;
    return verdict;
  }

  /**
   * @param {string} url
   * @param {number} limit
   * @param {AbortSignal} signal
   */
  static async #fileOf(url, limit, signal) {
    const file = await files.fetch(url, { withCookies: false, limit, signal });
    return file ?? files.fetch(url, { withCookies: true, limit, signal });
  }

  /** @param {Bytes} bytes */
  static #isAnimated(bytes) {
    if (bytes[0] === 0xff && bytes[1] === 0xd8) return false; // JPEG
    const head = new TextDecoder("latin1").decode(bytes.subarray(0, Judge.#HEAD_BYTES));
    return Judge.#ANIMATED.test(head);
  }

  /**
   * @param {HTMLImageElement} image
   * @returns {Promise<Size>}
   */
  static async #sizeOf(image) {
    // A drawing's stated size says nothing about how much it shows.
    if (isSvgAddress(image.currentSrc) || !image.naturalWidth) return Judge.#DRAWING;
    if (!hasSrcset(image)) return { width: image.naturalWidth, height: image.naturalHeight };
    const bitmap = await createImageBitmap(image).catch(() => null);
    const { width, height } = bitmap ?? Judge.#DRAWING;
    bitmap?.close();
    return { width, height };
  }
}

/** @param {string} url */
const isSvgAddress = (url) => /^data:image\/svg|^(?!data:).*\.svgz?\b/i.test(url);

/**
 * Whether the browser chooses among several files, and scales the natural size that it reports.
 * @param {HTMLImageElement} image
 */
const hasSrcset = (image) => Boolean(image.srcset || image.closest("picture"));

/**
 * @param {string} url
 * @param {AbortSignal} signal
 * @returns {Promise<HTMLImageElement | null>}
 */
function loadImage(url, signal) {
  const image = new Image();
  return new Promise((resolve, reject) => {
    image.addEventListener("load", () => resolve(image));
    image.addEventListener("error", () => resolve(null));
    signal.addEventListener("abort", () => reject(signal.reason));
    image.src = url;
  });
}

/**
 * A placeholder must not vouch for the picture on the page. With srcset the page reports a
 * scaled size, so only the shape can be compared.
 * @param {PictureFile} file
 * @param {HTMLImageElement} image
 */
async function hasSizeOf(file, image) {
  const bitmap = await createImageBitmap(new Blob([file.bytes])).catch(() => null);
  if (!bitmap) return false;
  const { width, height } = bitmap;
  bitmap.close();
  const { naturalWidth, naturalHeight } = image;
  if (!hasSrcset(image)) return width === naturalWidth && height === naturalHeight;
  return Math.abs(width * naturalHeight - height * naturalWidth) <= width + height;
}
