import { WeakList } from "../weak-list.js";

/**
 * Shows SVG's `<image>` by its address, since the copies that `<use>` makes take no animation.
 * @param {import("./sheets.js").Sheets} sheets
 * @returns {(image: Element, verdict: Verdict) => void}
 */
export function svgImageCover(sheets) {
  /** @type {WeakMap<Element, string>} */
  const selectors = new WeakMap();
  /** @type {WeakList<Element>} */
  const shown = new WeakList();
  /** @type {Set<Root>} */
  const outdated = new Set();

  function write() {
    for (const root of outdated) {
      const inRoot = [...shown].filter((image) => image.getRootNode() === root);
      const list = [...new Set(inRoot.map((image) => selectors.get(image)))].join();
      sheets.set(
        root,
        "svg",
        list && `@layer edgeveil { ${list} { --edgeveil-svg: initial !important } }`,
      );
    }
    outdated.clear();
  }

  return (image, { outcome }) => {
    const address = CSS.escape(/** @type {SVGImageElement} */ (image).href.baseVal);
    const attribute = image.hasAttribute("href") ? "[href" : ":not([href])[*|href";
    selectors.set(image, `image${attribute}="${address}"]`);
    if (outcome === "passed") shown.add(image);
    else if (!shown.delete(image)) return;
    if (!outdated.size) queueMicrotask(write);
    if (image.isConnected) outdated.add(/** @type {Root} */ (image.getRootNode()));
  };
}
