import { IN_FIREFOX } from "../../shared/browser.js";
import { isRasterAddress } from "../capture/formats.js";
import { PASSED } from "../verdicts.js";

const SOURCES = /^(href|src|data|type)$/;

/**
 * Chromium draws these itself. Anything else gets a frame, and that a script of its own.
 * @param {Element} element
 * @param {URL} url
 */
function isDrawnInPlace(element, url) {
  if (!element.matches("object, embed")) return element.matches('image, [type="image" i]');
  if (IN_FIREFOX) return false;
  const type = element.getAttribute("type") || (url.protocol === "data:" ? url.pathname : "");
  return type ? /^\s*image\/(?!svg)/i.test(type) : isRasterAddress(url.href);
}

/**
 * Elements that name a picture but give no access to it: SVG's `<image>`, `<input type=image>`,
 * `<object>` and `<embed>`.
 * @param {import("../filter.js").Parts} parts
 * @returns {Surface}
 */
export function linkedSurface({ queue, pictures, signal }) {
  // A filter of attributes would miss xlink:href.
  const observer = new MutationObserver((mutations) => {
    for (const { target, attributeName } of mutations) {
      if (SOURCES.test(attributeName ?? "")) examine(/** @type {Element} */ (target));
    }
  });
  signal.addEventListener("abort", () => observer.disconnect());

  /** @param {Element} element */
  function examine(element) {
    const written =
      element.localName === "image"
        ? /** @type {SVGImageElement} */ (element).href?.baseVal
        : element.getAttribute(element.localName === "object" ? "data" : "src");
    const url = written ? URL.parse(written, element.baseURI) : null;
    if (!url || !isDrawnInPlace(element, url)) return queue.cover(element, PASSED);
    queue.cover(element);
    queue.add(element, "named", (signal) => pictures.address(url.href, { element, signal }));
  }

  /**
   * Until its new picture has loaded, an element may go on showing the old one.
   * @param {Event} event
   */
  function onLoad({ target, currentTarget }) {
    if (target === currentTarget && !signal.aborted) examine(/** @type {Element} */ (target));
  }

  return {
    selector: 'svg image, input[type="image" i], object, embed',

    found(element) {
      if (queue.verdictOf(element))
        return queue.set(element, /** @type {Verdict} */ (queue.verdictOf(element)));
      observer.observe(element, { attributes: true });
      element.addEventListener("load", onLoad, true);
      examine(element);
    },
  };
}
