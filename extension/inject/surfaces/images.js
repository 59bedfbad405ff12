/** @type {Surface} */
const imageSurface = (() => {
  /** @type {WeakMap<HTMLImageElement, string>} The address that an image's mark speaks for. */
  const examined = new WeakMap();

  /** @param {HTMLImageElement} image */
  function examine(image) {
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
    attributes: ["src", "srcset", "sizes", "media", "type"],
    events: ["load", "error"],

    found(element) {
      const image = /** @type {HTMLImageElement} */ (element);
      // An image that was only moved keeps its verdict. A copy of one does not.
      if (image.complete && examined.get(image) === image.currentSrc) cover.restore(image);
      else examine(image);
    },

    mutated({ target }) {
      const picture = target instanceof HTMLSourceElement ? target.parentElement : target;
      if (target instanceof HTMLImageElement) examine(target);
      else if (picture instanceof HTMLPictureElement)
        picture.querySelectorAll("img").forEach(examine);
    },

    handleEvent({ target }) {
      if (target instanceof HTMLImageElement) examine(target);
    },
  };
})();
