// Fetching a picture that a page shows but may not read.

const TIMEOUT_MS = 30_000;

/**
 * The file, or null if the site gives none. Rejects if it cannot be reached.
 *
 * This worker may reach addresses that the page may not, so it sends no cookies, and follows a
 * redirect only to the public internet.
 * @param {string} url
 * @returns {Promise<Blob | null>}
 */
export async function download(url) {
  if (!/^(https?|file):/.test(url)) return null;
  /** @param {RequestInit & {targetAddressSpace?: string}} options */
  const get = (options) =>
    fetch(url, { credentials: "omit", signal: AbortSignal.timeout(TIMEOUT_MS), ...options });
  let response = await get({ redirect: "manual" });
  if (response.type === "opaqueredirect") response = await get({ targetAddressSpace: "public" });
  // A motion-JPEG stream would never end.
  if (response.ok && !response.headers.get("Content-Type")?.startsWith("multipart/")) {
    return response.blob();
  }
  response.body?.cancel();
  return null;
}

/**
 * Without cookies or a Referer, some sites send a placeholder, which must not vouch for the
 * picture on the page. With srcset the page reports a scaled size, so only the shape can be compared.
 * @param {Blob} file
 * @param {{width: number, height: number, scaled: boolean}} shown
 */
export async function hasSizeOf(file, shown) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap) return false;
  const { width, height } = bitmap;
  bitmap.close();
  if (!shown.scaled) return width === shown.width && height === shown.height;
  const rounding = width + height;
  return Math.abs(width * shown.height - height * shown.width) <= rounding;
}
