/**
 * Whether the browser chooses among several files, and scales the natural size that it reports.
 * @param {HTMLImageElement} image
 */
const hasSrcset = (image) => Boolean(image.srcset || image.closest("picture"));

/** A loaded `<img>` as a data: URL, or null if it is another site's. */
const pixelsOf = (() => {
  // The browser's own resizing blurs enough to fail the fidelity gate. Exact halving does not, as
  // long as the picture stays three times the model's size.
  const MIN_SIDE = 672;

  /** @param {HTMLImageElement} image */
  async function sizeOf(image) {
    const drawing = { width: MIN_SIDE, height: MIN_SIDE };
    if (/\.svg\b|^data:image\/svg/i.test(image.currentSrc)) return drawing;
    if (image.naturalWidth && !hasSrcset(image)) {
      return { width: image.naturalWidth, height: image.naturalHeight };
    }
    const bitmap = await createImageBitmap(image).catch(() => null);
    const { width, height } = bitmap ?? drawing;
    bitmap?.close();
    return { width, height };
  }

  /** @param {CanvasRenderingContext2D} context */
  function isOpaque(context) {
    const rgba = context.getImageData(0, 0, context.canvas.width, context.canvas.height).data;
    for (let alpha = 3; alpha < rgba.length; alpha += 4) if (rgba[alpha] !== 255) return false;
    return true;
  }

  /** @param {number} side */
  const halvings = (side) => Math.max(0, Math.floor(Math.log2(side / MIN_SIDE)));

  /** @param {HTMLImageElement} image */
  return async (image) => {
    const { width, height } = await sizeOf(image);
    const divisor = 2 ** halvings(Math.min(width, height));
    const canvas = /** @type {HTMLCanvasElement} */ (
      document.createElementNS("http://www.w3.org/1999/xhtml", "canvas")
    );
    canvas.width = Math.ceil(width / divisor);
    canvas.height = Math.ceil(height / divisor);
    const context = canvas.getContext("2d", { willReadFrequently: true });
    if (!context) return null;
    context.imageSmoothingQuality = "medium";
    try {
      context.drawImage(image, 0, 0, canvas.width, canvas.height);
      // Encoding a large PNG would stall the page. At full quality, JPEG keeps all the chroma.
      const asJpeg = Math.max(width, height) > MIN_SIDE && isOpaque(context);
      return asJpeg ? canvas.toDataURL("image/jpeg", 1) : canvas.toDataURL();
    } catch {
      return null;
    }
  };
})();
