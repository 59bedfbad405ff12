import { IN_FIREFOX } from "../../shared/browser.js";
import {
  ABSENT,
  isDecided,
  isIconSize,
  NO_SERVER,
  PASSED,
  PENDING,
  UNREADABLE,
} from "../verdicts.js";
import { cachedFile, isOwn, MAX_FILE_BYTES, responseTo, sameFile } from "./files.js";
import { HEAD_BYTES, isAnimated, seemsAnimated, sizeOfImage } from "./formats.js";
import { Memory } from "./memory.js";
import { bmpOf } from "./pixels.js";
import { isPuzzle } from "./puzzles.js";

/** Decoding more than this would stall the page, so the server does it if it can. */
const LARGE_PIXELS = 1_500_000;

/**
 * @typedef {object} Extras
 * @property {FileFacts["caching"]} [caching]
 * @property {boolean} [endless] For a motion-JPEG stream.
 * @property {Size} [size] Of the picture, if it was asked for by address.
 */
/** @typedef {Verdict & Extras} Finding */
/**
 * @typedef {object} Request
 * @property {Element} element That shows the picture.
 * @property {AbortSignal} signal
 * @property {Box} [crop] The part to judge.
 * @property {Promise<PictureFile | null>} [kept] Its file, if that was taken earlier.
 */

/** Getting picture files judged, from the browser's cache or from their pixels on the page. */
export class Pictures {
  /** @type {Set<string>} */
  #forbidden = new Set();
  #server;

  /**
   * @param {import("./server.js").Server} server
   * @param {AbortSignal} signal
   */
  constructor(server, signal) {
    this.#server = server;
    this.memory = new Memory(signal);
    // A content script is not bound by the page's policy, and must not load what that blocked.
    const note = (/** @type {SecurityPolicyViolationEvent} */ event) => {
      if (event.disposition === "enforce" && event.effectiveDirective === "img-src") {
        this.#forbidden.add(event.blockedURI);
      }
    };
    window.addEventListener("securitypolicyviolation", note, { capture: true, signal });
  }

  /**
   * A picture that the page names, but whose element gives no access to it.
   * @param {string} url
   * @param {Request} request
   * @returns {Promise<Finding>}
   */
  async address(url, request) {
    await this.#server.allowed;
    if (this.#forbidden.has(url.split("#")[0])) return ABSENT;
    const judge = () => this.#address(url, request);
    return this.memory.once(url, request, judge, ({ size }) => Boolean(size));
  }

  /**
   * A loaded `<img>`.
   * @param {HTMLImageElement} image
   * @param {Request} request
   * @returns {Promise<Finding>}
   */
  image(image, request) {
    const url = image.currentSrc;
    const judge = async () => {
      // The page may have given it another picture meanwhile.
      const finding = image.currentSrc === url ? await this.#image(image, request) : PENDING;
      return image.complete && image.currentSrc === url ? finding : PENDING;
    };
    return this.memory.once(url, request, judge, ({ caching }) => caching === "promised");
  }

  /**
   * @param {string} url
   * @param {Request} request
   * @returns {Promise<Finding>}
   */
  async #address(url, request) {
    const { element, signal } = request;
    // An image shares a load that is under way. After it, Chromium would request the file again.
    const loaded = !IN_FIREFOX && performance.getEntriesByName(url).length > 0;
    const shown = loaded ? await responseTo(url) : null;
    if (shown?.caching === "none") {
      if (isPuzzle(element, url)) return { ...PASSED, caching: "none" };
      if (!(await this.#server.inputs(signal))) return NO_SERVER;
      const file = shown.changed ? null : await sameFile({ url, shown }, MAX_FILE_BYTES, signal);
      const copy = file?.whole && (await imageOf(file, signal));
      return copy ? { ...(await this.#file(file, request)), size: naturalSize(copy) } : UNREADABLE;
    }
    const image = await loadImage(url, signal);
    if (!image) return ABSENT;
    const now = shown ?? (await responseTo(url));
    if (!IN_FIREFOX && now?.caching === "none" && now.changed) return UNREADABLE;
    const finding = await this.#image(image, request, now);
    return finding.endless ? UNREADABLE : { ...finding, size: naturalSize(image) };
  }

  /**
   * @param {HTMLImageElement} image
   * @param {Request} request
   * @param {PageResponse | null} [known]
   * @returns {Promise<Finding>}
   */
  async #image(image, request, known) {
    const { element, signal, crop } = request;
    const url = image.currentSrc;
    const size = await sizeOfImage(image);
    if (isIconSize(size)) return PASSED;
    const [inputs, shown] = await Promise.all([
      this.#server.inputs(signal),
      known === undefined ? responseTo(url) : known,
    ]);
    if (!inputs) return NO_SERVER;
    const endless = shown?.type.startsWith("multipart/");
    const uncached = shown?.caching === "none";
    const own = isOwn(shown?.url ?? url);
    const wanted = { url, shown, image };
    // In a closed dialog nothing tells whether it is a CAPTCHA. It gets a turn when it appears.
    const mustWait = uncached && element === image && !image.checkVisibility();

    // A service worker has its own store, and a miss in the browser's is an error in the console.
    const stored = shown ? !uncached : !(url.startsWith("http") && hasServiceWorker());
    const atHand = own && stored && !endless && !crop;
    const cached = await (request.kept ?? (atHand ? cachedFile(url, signal) : null));
    if (cached && mayStandIn(cached, size)) {
      const verdict = await this.#server.judge(cached.bytes, signal);
      if (verdict.outcome !== "unreadable") return { ...verdict, caching: cached.caching };
    }
    // Drawing it only to be refused would decode it for nothing.
    const withheld = !IN_FIREFOX && !own && image.crossOrigin === null;
    const bmp = withheld ? null : bmpOf(image, crop ? naturalSize(image) : size, inputs, crop);
    if (!bmp) {
      if (mustWait) return ABSENT;
      if (uncached && isPuzzle(element, url)) return { ...PASSED, caching: "none" };
      const file = endless ? null : await sameFile(wanted, MAX_FILE_BYTES, signal);
      return file?.whole ? this.#file(file, request) : UNREADABLE;
    }
    const caching = (shown ?? cached)?.caching;
    const verdict = { ...(await this.#server.judge(bmp, signal)), caching };
    if (endless) return { ...verdict, endless };
    if (verdict.outcome !== "passed" || crop) return verdict;

    // A canvas gets only an animation's first frame.
    if (shown?.type === "image/jpeg") return verdict;
    if (uncached && !seemsAnimated(shown, size)) return verdict;
    if (mustWait) return ABSENT;
    if (uncached && isPuzzle(element, url)) return verdict;
    const head = cached ?? (await sameFile(wanted, uncached ? MAX_FILE_BYTES : HEAD_BYTES, signal));
    if (head?.type.startsWith("multipart/")) return { ...verdict, endless: true };
    const animated = head ? isAnimated(head.bytes) : /\.(gif|apng)\b/i.test(url);
    if (!animated) return verdict;
    const file = head?.whole ? head : await sameFile(wanted, MAX_FILE_BYTES, signal);
    return file?.whole
      ? { ...(await this.#server.judge(file.bytes, signal)), caching }
      : UNREADABLE;
  }

  /**
   * @param {PictureFile} file
   * @param {Request} request
   * @returns {Promise<Finding>}
   */
  async #file(file, { signal, crop }) {
    const asItIs = !crop && !file.type.includes("svg");
    let verdict = asItIs ? await this.#server.judge(file.bytes, signal) : UNREADABLE;
    if (!isDecided(verdict) && verdict.outcome !== "waiting" && (crop || !isAnimated(file.bytes))) {
      // The browser reads more than the server does.
      const [copy, inputs] = await Promise.all([
        imageOf(file, signal),
        this.#server.inputs(signal),
      ]);
      if (!inputs) return NO_SERVER;
      const size = copy && (crop ? naturalSize(copy) : await sizeOfImage(copy));
      const bmp = copy && size && bmpOf(copy, size, inputs, crop);
      if (bmp) verdict = await this.#server.judge(bmp, signal);
    }
    return { ...verdict, caching: file.caching };
  }
}

/**
 * The cached file is smaller than its pixels, and spares the page decoding and resizing them.
 * But unless the site has promised to keep it, the cache may have a newer picture by now.
 * @param {PictureFile} file
 * @param {Size} size
 */
function mayStandIn({ whole, type, caching }, { width, height }) {
  if (!whole || type.includes("svg")) return false;
  return caching === "promised" || (caching === "unstated" && width * height > LARGE_PIXELS);
}

/** A sandboxed frame may not ask. */
const hasServiceWorker = () => self.origin !== "null" && navigator.serviceWorker?.controller;

/** @param {HTMLImageElement} image */
const naturalSize = (image) => ({ width: image.naturalWidth, height: image.naturalHeight });

/**
 * @param {PictureFile} file
 * @param {AbortSignal} signal
 */
const imageOf = ({ type, bytes }, signal) =>
  loadImage(`data:${type};base64,${bytes.toBase64()}`, signal);

/**
 * @param {string} url
 * @param {AbortSignal} signal
 * @returns {Promise<HTMLImageElement | null>}
 */
function loadImage(url, signal) {
  signal.throwIfAborted();
  const image = new Image();
  return new Promise((resolve, reject) => {
    image.addEventListener("load", () => resolve(image));
    image.addEventListener("error", () => resolve(null));
    signal.addEventListener("abort", () => reject(signal.reason));
    image.src = url;
  });
}
