/** @type {Surface} */
const imageSurface = (() => {
  /** @type {WeakMap<HTMLImageElement, string>} The address that an image's mark speaks for. */
  const examined = new WeakMap();

  /**
   * Even an unchanged address is judged afresh: it may give another picture this time.
   * @param {Element} element
   */
  function examine(element) {
    const image = /** @type {HTMLImageElement} */ (element);
    // Its root hears nothing of a load that happens while the image is off the page.
    image.addEventListener("load", imageSurface);
    if (!image.complete) {
      examined.delete(image);
      queue.cancel(image);
      return;
    }
    const address = image.currentSrc;
    examined.set(image, address);
    queue.add(image, async () => {
      const outcome = (await showsNoPicture(image)) ? "passed" : await judgeImage(image);
      return image.complete && image.currentSrc === address ? outcome : "waiting";
    });
  }

  /**
   * A broken image shows only its alt text, and a single pixel (a tracker's, often) only a colour.
   * With srcset, the browser may swap in another file unannounced, so that is never assumed.
   * @param {HTMLImageElement} image
   */
  async function showsNoPicture(image) {
    if (hasSrcset(image)) return false;
    if (image.naturalWidth === 0 && image.naturalHeight === 0) {
      return image.decode().then(
        () => false,
        () => true,
      );
    }
    return image.naturalWidth === 1 && image.naturalHeight === 1 && !/svg/i.test(image.currentSrc);
  }

  return {
    selector: "img",
    attributes: ["src", "srcset", "sizes", "media", "type", "crossorigin", "referrerpolicy"],
    events: ["load", "error"],

    found(element) {
      const image = /** @type {HTMLImageElement} */ (element);
      // An image that was only moved keeps its verdict. A copy of one does not.
      if (image.complete && examined.get(image) === image.currentSrc) cover.restore(image);
      else examine(image);
    },

    mutated({ target }) {
      const element = /** @type {Element} */ (target);
      const picture = element.localName === "source" ? element.parentElement : element;
      if (element.localName === "img") examine(element);
      else if (picture?.localName === "picture") picture.querySelectorAll("img").forEach(examine);
    },

    handleEvent({ target }) {
      const element = /** @type {Element} */ (target);
      if (element.localName === "img") examine(element);
    },
  };
})();
