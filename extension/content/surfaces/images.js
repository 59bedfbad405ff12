import { cachedFile } from "../capture/files.js";
import { hasSrcset, isSvgAddress } from "../capture/formats.js";
import { bmpOf } from "../capture/pixels.js";
import { flushStyle } from "../page/flush.js";
import { Sampler } from "../schedule/sampler.js";
import { ABSENT, NO_SERVER, PASSED, PENDING, PROTECTED } from "../verdicts.js";
import { WeakList } from "../weak-list.js";

const SOURCES = ["src", "srcset", "sizes", "media", "type", "crossorigin", "referrerpolicy"];

/**
 * `<img>`, with srcset and `<picture>`.
 * @param {import("../filter.js").Parts} parts
 * @returns {Surface}
 */
export function imageSurface({ queue, pictures, server, cover, signal }) {
  /** @type {WeakMap<HTMLImageElement, string>} The address that an image's verdict speaks for. */
  const examined = new WeakMap();
  /** @type {WeakMap<HTMLImageElement, {url: string, file: Promise<PictureFile | null>}>} */
  const blobs = new WeakMap();
  /** @type {WeakList<HTMLImageElement>} */
  const responsive = new WeakList();
  const observer = new MutationObserver((mutations) => {
    const images = mutations.flatMap(({ target }) => {
      const element = /** @type {Element} */ (target);
      return [...(element.closest("picture")?.querySelectorAll("img") ?? [element])];
    });
    for (const image of new Set(images)) {
      if (image.localName === "img") examine(/** @type {HTMLImageElement} */ (image));
    }
  });
  signal.addEventListener("abort", () => observer.disconnect());

  /**
   * Even an unchanged address is judged afresh: it may give another picture this time.
   * @param {HTMLImageElement} image
   */
  function examine(image) {
    keepBlob(image);
    if (hasSrcset(image)) responsive.add(image);
    const address = image.currentSrc;
    const known = image.complete ? pictures.memory.recall(address) : undefined;
    if (!known) keepOldPicture(image);
    examined.delete(image);
    queue.cover(image, known);
    if (!image.complete) return;
    examined.set(image, address);
    /** @type {Job} */
    const job = async (signal) => {
      const verdict = await judgeLoaded(image, signal);
      return image.complete && image.currentSrc === address ? verdict : PENDING;
    };
    // A remembered verdict is confirmed, unless the site has promised that the picture stays.
    if (known?.caching === "promised") queue.keep(image, "loaded", job);
    else queue.add(image, "loaded", job);
  }

  /** @param {HTMLImageElement} image */
  function keepOldPicture(image) {
    const old = examined.get(image);
    // A blob's address may have been revoked.
    if (!old || old.startsWith("blob:") || !image.isConnected) return;
    if (pictures.memory.recall(old)?.outcome !== "passed" || !queue.isShown(image)) return;
    flushStyle();
    cover.standIn(image, old);
  }

  /** @param {Event} event */
  function onLoad({ target }) {
    if (!signal.aborted) examine(/** @type {HTMLImageElement} */ (target));
  }

  /**
   * Pages revoke a blob's address as soon as it has loaded, and an animation needs its file.
   * @param {HTMLImageElement} image
   */
  function keepBlob(image) {
    const url = image.getAttribute("src") ?? "";
    if (!url.startsWith("blob:")) blobs.delete(image);
    else if (blobs.get(image)?.url !== url) {
      blobs.set(image, { url, file: cachedFile(url, signal).catch(() => null) });
    }
  }

  /**
   * @param {HTMLImageElement} image
   * @param {AbortSignal} signal
   */
  async function judgeLoaded(image, signal) {
    const { currentSrc, naturalWidth, naturalHeight } = image;
    if (!naturalWidth && !naturalHeight && (await image.decode().catch(() => "broken"))) {
      // Among several files, the browser may yet swap in another.
      return hasSrcset(image) ? ABSENT : PASSED;
    }
    // Other icons are shown at once but judged too, since a transform can enlarge them unnoticed.
    if (cover.isIcon(image) && isSvgAddress(currentSrc)) return ABSENT;
    const blob = blobs.get(image);
    const kept = blob?.url === currentSrc ? blob.file : undefined;
    const finding = await pictures.image(image, { element: image, signal, kept });
    if (finding.endless) setTimeout(() => follow(image, currentSrc));
    return finding;
  }

  /**
   * A motion-JPEG stream changes without any event.
   * @param {HTMLImageElement} image
   * @param {string} address
   */
  function follow(image, address) {
    const sampler = new Sampler(image, queue, async (signal) => {
      if (examined.get(image) === address) sampler.moved();
      const inputs = await server.inputs(signal);
      if (!inputs) return NO_SERVER;
      const size = { width: image.naturalWidth, height: image.naturalHeight };
      const bmp = bmpOf(image, size, inputs);
      return bmp ? server.judge(bmp, signal) : PROTECTED;
    });
    if (examined.get(image) === address) sampler.moved();
  }

  /** @param {HTMLImageElement} image */
  function examineIfChanged(image) {
    if (!image.complete || examined.get(image) !== image.currentSrc) examine(image);
  }

  // The browser chooses again when the window changes, and may paint before it reports the load.
  const checkChoices = () =>
    requestAnimationFrame(() => {
      for (const image of responsive) {
        if (image.isConnected && !signal.aborted) examineIfChanged(image);
      }
    });
  window.addEventListener("resize", checkChoices, { signal });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", checkChoices, { signal });

  return {
    selector: "img",

    found(element) {
      const image = /** @type {HTMLImageElement} */ (element);
      if (!queue.verdictOf(image)) {
        observer.observe(image, { attributeFilter: SOURCES });
        for (const type of ["load", "error"]) image.addEventListener(type, onLoad, true);
      }
      const { parentElement } = image;
      if (parentElement?.localName === "picture") {
        observer.observe(parentElement, {
          attributeFilter: SOURCES,
          childList: true,
          subtree: true,
        });
      }
      // One that was only moved keeps its verdict.
      examineIfChanged(image);
    },
  };
}
