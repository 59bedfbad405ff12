// A hidden page, in which each port has a copy of a video. See content/capture/video-copy.js.

import { bmpOfVideo } from "../content/capture/pixels.js";
import { awaitSoughtFrame } from "../content/capture/sought-frame.js";

/** How far a copy may be from its original, in seconds, before it seeks. */
const DRIFT = { exact: 0.15, usual: 0.7 };
const PAUSE_AFTER_MS = 1000;
const CLOSE_AFTER_MS = 60_000;
const TIMEOUT_MS = 20_000;

let copies = 0;
let closing = setTimeout(close, CLOSE_AFTER_MS);

chrome.runtime.onConnect.addListener((port) => {
  const { tab, documentId = "" } = port.sender ?? {};
  const query = new URLSearchParams({
    tab: String(tab?.id),
    document: documentId,
    copy: port.name,
  });
  const copy = document.createElement("video");
  Object.assign(copy, { muted: true, preload: "auto", src: `file?${query}` });
  const loaded = reaches(copy, "loadeddata");
  let pausing = 0;
  let open = true;
  copies += 1;
  clearTimeout(closing);

  port.onMessage.addListener(async (/** @type {VideoQuestion} */ question) => {
    const asked = performance.now();
    clearTimeout(pausing);
    const frame = (await loaded) ? await frameAt(copy, question, asked) : null;
    pausing = setTimeout(() => copy.pause(), PAUSE_AFTER_MS);
    if (open) port.postMessage(frame);
  });
  port.onDisconnect.addListener(() => {
    open = false;
    copy.removeAttribute("src");
    copy.load();
    if (--copies === 0) closing = setTimeout(close, CLOSE_AFTER_MS);
  });
});

/**
 * @param {HTMLVideoElement} copy
 * @param {VideoQuestion} original
 * @param {number} asked
 */
async function frameAt(copy, original, asked) {
  const { paused, playbackRate, inputs } = original;
  // Another video, such as a notice, must not vouch for this one.
  const sameShape = copy.videoWidth * original.height === copy.videoHeight * original.width;
  if (copy.error || !sameShape || !(Math.abs(copy.duration - original.duration) < 0.5)) return null;
  const target = () =>
    original.currentTime + (paused ? 0 : (playbackRate * (performance.now() - asked)) / 1000);
  if (paused) copy.pause();
  const allowed = paused ? 0.001 : DRIFT[original.exact ? "exact" : "usual"];
  if (Math.abs(copy.currentTime - target()) > allowed) {
    copy.currentTime = target();
    if (!(await reaches(copy, "seeked"))) return null;
    await awaitSoughtFrame(copy);
  }
  if (!paused) {
    // Playing along, and catching up, costs far less than seeking for each sample.
    const haste = Math.max(0.5, Math.min(3, 1 + 3 * (target() - copy.currentTime)));
    copy.playbackRate = Math.max(0.1, Math.min(16, playbackRate * haste));
    if (!copy.ended) copy.play().catch(() => {});
  }
  return bmpOfVideo(copy, inputs);
}

/**
 * @param {HTMLVideoElement} video
 * @param {string} type
 * @returns {Promise<boolean>} False if it fails, is emptied or takes too long.
 */
function reaches(video, type) {
  const done = new AbortController();
  return new Promise((resolve) => {
    setTimeout(() => resolve(false), TIMEOUT_MS);
    for (const ending of [type, "error", "emptied"]) {
      const end = () => {
        done.abort();
        resolve(ending === type);
      };
      video.addEventListener(ending, end, { signal: done.signal });
    }
  });
}
