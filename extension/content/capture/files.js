// Getting a file that the page has loaded, from the browser's cache if it can.

import { IN_FIREFOX } from "../../shared/browser.js";
import { readUpTo } from "../../shared/bytes.js";
import { describe, isSameFile } from "../../shared/headers.js";
import { askWorker } from "../worker.js";
import { hasSizeOf } from "./formats.js";

/** A larger file is not read into the page's memory. */
export const MAX_FILE_BYTES = 50 << 20;
const TIMEOUT_MS = 30_000;
/** The cache keeps a reader waiting while a file is still arriving, as a stream always is. */
const CACHE_TIMEOUT_MS = 1500;
// The page asked with this. A site that offers several formats must choose the same one again.
const ACCEPT_IMAGE = "image/jxl,image/avif,image/webp,image/apng,image/svg+xml,image/*,*/*;q=0.8";

/** @param {string} url */
export const isOwn = (url) => /^(data|blob):/.test(url) || new URL(url).origin === self.origin;

/** @type {{urls: string[], answers: Promise<(PageResponse | null)[]>} | null} */
let question = null;

/**
 * What the page got for this address, if that is known. Pictures that come together ask together.
 * @param {string} url
 */
export async function responseTo(url) {
  if (!/^https?:/.test(url)) return null;
  if (!question) {
    /** @type {string[]} */
    const urls = [];
    const answers = new Promise((resolve) => setTimeout(resolve)).then(() => {
      question = null;
      return askWorker("responses", urls);
    });
    question = { urls, answers };
  }
  const index = question.urls.push(url) - 1;
  return (await question.answers)[index];
}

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
 * Repeats the page's request. Its cookies, Referer, cache and network limits apply.
 * @param {string} url
 * @param {boolean} withCookies
 * @param {RequestInit} options
 * @returns {Promise<Response | null>} Null if it is refused.
 */
export async function requestAgain(url, withCookies, options) {
  const address = new URL(url);
  // Even the page's own address may redirect. Firefox would show the key to the page.
  if (!IN_FIREFOX && /^https?:/.test(url)) {
    const keys = await currentKeys();
    address.hash = withCookies ? keys.withCookies : keys.withoutCookies;
  }
  const credentials = withCookies ? "include" : "omit";
  /** @param {RequestCache} cache */
  const request = (cache) => fetch(address, { ...options, credentials, cache }).catch(() => null);
  let response = await request("force-cache");
  // The cache keeps refusals too.
  if (response && !response.ok) response = await request("reload");
  return response?.ok ? response : null;
}

/**
 * @param {(signal: AbortSignal) => Promise<Response | null>} request
 * @param {number} limit Reading stops once this many bytes have come.
 * @param {number} timeout
 * @param {AbortSignal} signal
 * @returns {Promise<PictureFile | null>}
 */
async function read(request, limit, timeout, signal) {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), timeout);
  try {
    const response = await request(AbortSignal.any([signal, stop.signal]));
    signal.throwIfAborted();
    const facts = response?.ok && describe(response.headers);
    if (!facts || facts.type === "text/html") return null;
    const tooLong = (facts.length ?? 0) > MAX_FILE_BYTES && limit >= MAX_FILE_BYTES;
    if (tooLong || facts.type.startsWith("multipart/")) {
      return { ...facts, bytes: new Uint8Array(), whole: false };
    }
    return { ...facts, ...(await readUpTo(response, limit)) };
  } catch {
    signal.throwIfAborted();
    return null;
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

/**
 * Only what the browser has at hand: no request is made.
 * @param {string} url
 * @param {AbortSignal} signal
 */
export async function cachedFile(url, signal) {
  if (!isOwn(url)) return null;
  const headers = { Accept: ACCEPT_IMAGE };
  /** @param {AbortSignal} signal */
  const request = (signal) =>
    fetch(url, { cache: "only-if-cached", mode: "same-origin", headers, signal });
  const timeout = /^https?:/.test(url) ? CACHE_TIMEOUT_MS : TIMEOUT_MS;
  return read(request, MAX_FILE_BYTES, timeout, signal);
}

/**
 * @typedef {object} Wanted
 * @property {string} url
 * @property {PageResponse | null} shown
 * @property {HTMLImageElement} [image] That shows it.
 */

/**
 * The file of a picture, if asking again gives the one that the page shows.
 * @param {Wanted} wanted
 * @param {number} limit
 * @param {AbortSignal} signal
 */
export async function sameFile({ url, shown, image }, limit, signal) {
  const referrerPolicy = /** @type {ReferrerPolicy} */ (image?.referrerPolicy ?? "");
  const options = { headers: { Accept: ACCEPT_IMAGE }, referrerPolicy };
  const byWorker = IN_FIREFOX && !isOwn(shown?.url ?? url);
  /** @param {boolean} withCookies */
  const get = (withCookies) =>
    byWorker
      ? askWorker("download", { url: shown?.url ?? url, limit, kind: "picture" })
      : read(
          (signal) => requestAgain(url, withCookies, { ...options, signal }),
          limit,
          TIMEOUT_MS,
          signal,
        );

  for (const withCookies of byWorker ? [false] : [true, false]) {
    const file = await get(withCookies);
    if (!file) continue;
    const same = shown && isSameFile(shown, file);
    const fromCache = withCookies && !file.varies && file.caching !== "none";
    if (same !== null) return same ? file : null;
    if (fromCache || !file.whole) return file;
    // With no header to go by, it must have the picture's size, and come alike twice.
    if (image && !(await hasSizeOf(file, image))) return null;
    const again = file.caching === "none" ? await get(withCookies) : file;
    return again?.bytes.toBase64() === file.bytes.toBase64() ? file : null;
  }
  return null;
}

/**
 * The text of another site's style sheet, whose rules browsers withhold.
 * @param {string} url
 * @param {AbortSignal} signal
 * @returns {Promise<{css: string, base: string} | null>}
 */
export async function sheetText(url, signal) {
  let base = url;
  /** @param {AbortSignal} signal */
  const request = async (signal) => {
    const options = { headers: { Accept: "text/css,*/*;q=0.1" }, signal };
    const response =
      (await requestAgain(url, true, options)) ?? (await requestAgain(url, false, options));
    base = response?.url ?? url;
    return response;
  };
  if (IN_FIREFOX) base = (await responseTo(url))?.url ?? url;
  const file = IN_FIREFOX
    ? await askWorker("download", { url: base, limit: MAX_FILE_BYTES, kind: "sheet" })
    : await read(request, MAX_FILE_BYTES, TIMEOUT_MS, signal);
  return file?.whole ? { css: new TextDecoder().decode(file.bytes), base } : null;
}
