/** A canvas gets only an animation's first frame. This gives its file, as a data: URL, or null. */
const animationAt = (() => {
  const MARKER = /^GIF8|^.PNG.*acTL|^RIFF.{4}WEBPVP8X.*ANIM|^.{4}ftyp.{0,32}avis/s;
  const TIMEOUT_MS = 30_000;

  /**
   * A second request with cookies could have effects, such as replacing a CAPTCHA.
   * @param {string} url
   */
  function fetchAgain(url) {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    return fetch(url, { cache: "only-if-cached", mode: "same-origin", signal })
      .catch(() => fetch(url, { cache: "force-cache", credentials: "omit", signal }))
      .catch(() => null);
  }

  /** @param {string} url */
  return async (url) => {
    const response = await fetchAgain(url);
    // JPEG is still, SVG is not for the server, and a motion-JPEG stream would never end.
    if (!response?.ok || /jpeg|svg|multipart/.test(response.headers.get("Content-Type") ?? "")) {
      response?.body?.cancel();
      return null;
    }
    const file = await response.blob();
    const head = new Uint8Array(await file.slice(0, 16_384).arrayBuffer());
    if (!MARKER.test(String.fromCharCode(...head))) return null;
    const reader = new FileReader();
    reader.readAsDataURL(file);
    await new Promise((resolve) => reader.addEventListener("loadend", resolve));
    return String(reader.result);
  };
})();
