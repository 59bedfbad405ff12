/** Getting a loaded `<img>` judged, from the pixels on the page wherever they can be read. */
const judgeImage = (() => {
  /**
   * @param {PageToWorker} request
   * @returns {Promise<WorkerToPage>}
   */
  const ask = (request) => chrome.runtime.sendMessage(request);

  /**
   * @param {string} dataUrl
   * @returns {Promise<Outcome>}
   */
  async function judgeData(dataUrl) {
    const answer = await ask({ type: "judge-data", dataUrl });
    return "outcome" in answer ? answer.outcome : "unreadable";
  }

  /**
   * @param {string} svg
   * @returns {Promise<Outcome>}
   */
  async function judgeSvg(svg) {
    const copy = new Image();
    copy.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    const pixels = await copy.decode().then(
      () => pixelsOf(copy),
      () => null,
    );
    return pixels ? judgeData(pixels) : "unreadable";
  }

  /**
   * @param {HTMLImageElement} image
   * @returns {Promise<Outcome>}
   */
  return async (image) => {
    const { currentSrc: url, naturalWidth: width, naturalHeight: height } = image;
    const pixels = await pixelsOf(image);
    if (!pixels) {
      const answer = await ask({
        type: "judge-address",
        url,
        width,
        height,
        scaled: hasSrcset(image),
      });
      return "svg" in answer ? judgeSvg(answer.svg) : answer.outcome;
    }
    const outcome = await judgeData(pixels);
    const animation = outcome === "passed" && (await animationAt(url));
    return animation ? judgeData(animation) : outcome;
  };
})();
