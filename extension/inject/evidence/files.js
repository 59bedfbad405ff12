/** A larger file is not read into the page's memory. */
const MAX_FILE_BYTES = 50 << 20;

/** Getting the file of a picture that the page has loaded, from the browser's cache if it can. */
const files = (() => {
  const TIMEOUT_MS = 30_000;
  /** The cache keeps a reader waiting while a file is still arriving, as a stream always is. */
  const CACHE_TIMEOUT_MS = 1500;
  // The page asked with this. A site that offers several formats must choose the same one again.
  const ACCEPT_IMAGE = "image/jxl,image/avif,image/webp,image/apng,image/svg+xml,image/*,*/*;q=0.8";

  /**
   * @param {string} url
   * @param {RequestInit} options
   * @param {number} limit Reading stops once this many bytes have come.
   * @param {AbortSignal} signal
   * @returns {Promise<PictureFile | null>}
   */
  async function read(url, options, limit, signal) {
    const stop = new AbortController();
    const timeout = options.cache === "only-if-cached" ? CACHE_TIMEOUT_MS : TIMEOUT_MS;
    const timer = setTimeout(() => stop.abort(), /^https?:/.test(url) ? timeout : TIMEOUT_MS);
    try {
      const response = await fetch(url, {
        cache: "force-cache",
        ...options,
        signal: AbortSignal.any([signal, stop.signal]),
      });
      // The cache keeps refusals too.
      if (!response.ok && !options.cache) {
        return await read(url, { ...options, cache: "reload" }, limit, signal);
      }
      const type = response.headers.get("Content-Type") ?? "";
      const caching = response.headers.get("Cache-Control") ?? "";
      if (!response.ok || type.startsWith("text/html")) return null;
      const endless = type.startsWith("multipart/");
      const tooLong = Number(response.headers.get("Content-Length")) > MAX_FILE_BYTES;
      if (endless || (tooLong && limit >= MAX_FILE_BYTES)) {
        return { bytes: new Uint8Array(), whole: false, type, caching };
      }
      const varied = response.headers.get("Vary")?.split(",") ?? [];
      const varies = varied.some((header) => !/^\s*accept(-encoding)?\s*$/i.test(header));
      return { ...(await readUpTo(response, limit)), type, caching, varies };
    } catch {
      signal.throwIfAborted();
      return null;
    } finally {
      clearTimeout(timer);
      stop.abort();
    }
  }

  /** @param {string} url */
  const isOwn = (url) => /^(data|blob):/.test(url) || new URL(url).origin === self.origin;

  /** @type {Promise<FrameQuestions["fileKeys"][1]> | null} */
  let recentKeys = null;

  /** Pictures that come together share one question. The worker does not keep keys for ever. */
  function currentKeys() {
    if (!recentKeys) {
      recentKeys = askWorker("fileKeys", null);
      setTimeout(() => {
        recentKeys = null;
      }, 1000);
    }
    return recentKeys;
  }

  /**
   * Another site's file, in Chromium. The page's cookies, Referer, cache and network limits apply.
   * @param {string} url
   * @param {boolean} withCookies
   * @param {RequestInit} request
   * @param {number} limit
   * @param {AbortSignal} signal
   */
  async function readWithKey(url, withCookies, request, limit, signal) {
    // Firefox would show the request, key and all, to the page.
    if (IN_FIREFOX || !/^https?:/.test(url)) return null;
    const keys = await currentKeys();
    const address = new URL(url);
    address.hash = withCookies ? keys.withCookies : keys.withoutCookies;
    return read(address.href, request, limit, signal);
  }

  return {
    isOwn,

    /**
     * Only what the browser has at hand: no request is made.
     * @param {string} url
     * @param {number} limit
     * @param {AbortSignal} signal
     */
    async cached(url, limit, signal) {
      if (!isOwn(url)) return null;
      const headers = { Accept: ACCEPT_IMAGE };
      return read(url, { cache: "only-if-cached", mode: "same-origin", headers }, limit, signal);
    },

    /**
     * A second request with cookies can have effects, such as replacing a CAPTCHA. One without
     * can bring a placeholder.
     * @param {string} url
     * @param {object} options
     * @param {boolean} options.withCookies
     * @param {number} options.limit
     * @param {AbortSignal} options.signal
     * @param {boolean} [options.video]
     * @param {string} [options.referrerPolicy] The element's own.
     * @returns {Promise<PictureFile | null>}
     */
    async fetch(url, { withCookies, limit, signal, video, referrerPolicy }) {
      if (withCookies && /captcha/i.test(url)) return null;
      /** @type {HeadersInit} A request without a range would wait for the player's to end. */
      const headers = video ? { Range: "bytes=0-" } : { Accept: ACCEPT_IMAGE };
      const credentials = withCookies ? "include" : "omit";
      const request = /** @type {RequestInit} */ ({ credentials, headers, referrerPolicy });
      // `cached` has been tried for these.
      const file =
        isOwn(url) && (await read(url, { ...request, cache: "no-store" }, limit, signal));
      if (file) return file;
      if (!IN_FIREFOX) return readWithKey(url, withCookies, request, limit, signal);
      return withCookies ? null : askWorker("download", { url, limit });
    },
  };
})();
