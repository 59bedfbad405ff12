import { askWorker, uniqueId } from "../worker.js";
import { requestAgain } from "./files.js";

const RELEASE_MS = 20_000;
const RELAYED_HEADERS = ["Content-Type", "Content-Length", "Content-Range"];

/**
 * A hidden copy of another site's video, whose frames Chromium withholds. It plays in a page of the
 * extension's, since a copy here would show this page the key to other sites' files. It streams,
 * and its requests are made from here, so the page's cookies, cache and network limits apply.
 */
export class VideoCopy {
  #original;
  /** @type {Promise<chrome.runtime.Port> | null} */
  #port = null;
  #stop = new AbortController();
  /** @type {Promise<unknown>} One question is answered at a time. */
  #turn = Promise.resolve();
  /** @type {(frame: Bytes | null) => void} */
  #onAnswer = () => {};
  #timer = 0;

  /** @param {HTMLVideoElement} original */
  constructor(original) {
    this.#original = original;
  }

  /**
   * The original's present frame, or null if it cannot be had.
   * @param {Size[]} inputs
   * @param {boolean} exact
   * @param {AbortSignal} signal
   */
  frame(inputs, exact, signal) {
    const answer = this.#turn.then(async () => {
      signal.throwIfAborted();
      clearTimeout(this.#timer);
      this.#port ??= this.#open(this.#stop.signal);
      const frame = await this.#port
        .then((port) => this.#ask(port, inputs, exact))
        .catch(() => null);
      if (frame) this.#timer = setTimeout(() => this.release(), RELEASE_MS);
      else this.release();
      return frame;
    });
    this.#turn = answer.catch(() => {});
    return answer;
  }

  release() {
    clearTimeout(this.#timer);
    this.#stop.abort();
    this.#stop = new AbortController();
    this.#port = null;
    this.#onAnswer(null);
  }

  /**
   * @param {chrome.runtime.Port} port
   * @param {Size[]} inputs
   * @param {boolean} exact
   * @returns {Promise<Bytes | null>}
   */
  #ask(port, inputs, exact) {
    const { currentTime, duration, playbackRate, readyState } = this.#original;
    const { videoWidth: width, videoHeight: height, HAVE_FUTURE_DATA } = this.#original;
    const paused = this.#original.paused || readyState < HAVE_FUTURE_DATA;
    /** @type {VideoQuestion} */
    const question = { currentTime, duration, paused, playbackRate, width, height, exact, inputs };
    return new Promise((resolve) => {
      this.#onAnswer = resolve;
      port.postMessage(question);
    });
  }

  /** @param {AbortSignal} signal */
  async #open(signal) {
    await askWorker("openVideoCopies", null);
    signal.throwIfAborted();
    const name = `video ${uniqueId()}`;
    const url = this.#original.currentSrc;
    /** @param {chrome.runtime.Port} port */
    const onRequest = (port) => port.name === name && feed(port, url, signal);
    chrome.runtime.onConnect.addListener(onRequest);
    const port = chrome.runtime.connect({ name });
    port.onMessage.addListener((frame) => this.#onAnswer(frame));
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      if (!signal.aborted) this.release();
    });
    signal.addEventListener("abort", () => {
      if (!chrome.runtime?.id) return;
      chrome.runtime.onConnect.removeListener(onRequest);
      port.disconnect();
    });
    return port;
  }
}

/**
 * Answers one of the copy's requests: first with its head, then with a piece each time.
 * @param {chrome.runtime.Port} port
 * @param {string} url
 * @param {AbortSignal} released
 */
function feed(port, url, released) {
  const closed = new AbortController();
  const signal = AbortSignal.any([released, closed.signal]);
  /** @type {ReadableStreamDefaultReader<Bytes> | undefined} */
  let reader;

  /** @param {string | null} [range] */
  async function answer(range) {
    if (reader) return { bytes: (await reader.read()).value };
    // A request without a range would wait for the player's to end.
    const request = { headers: { Range: range ?? "bytes=0-" }, signal };
    const response =
      (await requestAgain(url, true, request)) ?? (await requestAgain(url, false, request));
    if (!response) throw new Error("refused");
    reader = response.body?.getReader();
    const headers = RELAYED_HEADERS.map((name) => [name, response.headers.get(name)]);
    return { status: response.status, headers: headers.filter(([, value]) => value) };
  }

  port.onDisconnect.addListener(() => closed.abort());
  port.onMessage.addListener(({ range }) => {
    answer(range)
      .then((reply) => port.postMessage(reply))
      .catch(() => chrome.runtime?.id && port.disconnect());
  });
}
