// What a picture's address, headers and first bytes say of it.

export const HEAD_BYTES = 1 << 16;
/** Any GIF or JPEG XL may be. */
const ANIMATED =
  /^GIF8|^.PNG.*acTL|^RIFF.{4}WEBPVP8X.*ANIM|^.{4}ftyp.{0,32}avis|^\xff\n|^.{4}JXL /s;
/** The most bytes for each pixel that a still picture of this type usually has. */
const STILL_BYTES = { "image/png": 3.1, "image/gif": 1, "image/webp": 0.5, "image/avif": 0.25 };

/** @param {string} url */
export const isSvgAddress = (url) => /^data:image\/svg|^(?!data:).*\.svgz?\b/i.test(url);

/** @param {string} url */
export const isRasterAddress = (url) =>
  /^data:image\/(?!svg)|^(?!data:)[^?#]*\.(a?png|p?jpe?g|pjp|jfif|jpe|gif|webp|avif|jxl|bmp|ico|cur|xbm)([?#]|$)/i.test(
    url,
  );

/** @param {Bytes} bytes */
export function isAnimated(bytes) {
  if (bytes[0] === 0xff && bytes[1] === 0xd8) return false; // JPEG
  return ANIMATED.test(new TextDecoder("latin1").decode(bytes.subarray(0, HEAD_BYTES)));
}

/**
 * A guess from the headers alone, for a file that should not be requested again without cause.
 * @param {FileFacts} facts
 * @param {Size} size
 */
export function seemsAnimated({ type, length }, { width, height }) {
  if (/jpe?g|svg|bmp/.test(type)) return false;
  if (length === null) return type !== "image/png";
  return length > 2048 + width * height * (Reflect.get(STILL_BYTES, type) ?? 1);
}

/**
 * Whether the browser chooses among several files, and scales the natural size that it reports.
 * @param {HTMLImageElement} image
 */
export const hasSrcset = (image) =>
  Boolean(image.srcset) || image.parentElement?.localName === "picture";

/** A drawing's stated size says nothing about how much it shows. */
const DRAWING = { width: 448, height: 448 };

/**
 * @param {HTMLImageElement} image
 * @returns {Promise<Size>}
 */
export async function sizeOfImage(image) {
  if (isSvgAddress(image.currentSrc) || !image.naturalWidth) return DRAWING;
  if (!hasSrcset(image)) return { width: image.naturalWidth, height: image.naturalHeight };
  return (await sizeOfBitmap(image)) ?? DRAWING;
}

/** @param {ImageBitmapSource} source */
async function sizeOfBitmap(source) {
  const bitmap = await createImageBitmap(source).catch(() => null);
  const size = bitmap && { width: bitmap.width, height: bitmap.height };
  bitmap?.close();
  return size;
}

/**
 * With srcset the page reports a scaled size, so only the shape can be compared.
 * @param {PictureFile} file
 * @param {HTMLImageElement} image
 */
export async function hasSizeOf(file, image) {
  if (file.type.includes("svg")) return true;
  const { width = 0, height = 0 } = (await sizeOfBitmap(new Blob([file.bytes]))) ?? {};
  const { naturalWidth, naturalHeight } = image;
  if (!hasSrcset(image)) return width === naturalWidth && height === naturalHeight;
  return width > 0 && Math.abs(width * naturalHeight - height * naturalWidth) <= width + height;
}
