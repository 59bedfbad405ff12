// Firefox only: another site's style sheet, or its picture's file, to see whether that is animated.
//
// This script may reach what the page may not. So it sends no cookies, follows no redirect, and
// goes to a private address only for a page that is plainly at one itself.

import { readUpTo } from "../shared/bytes.js";
import { describe } from "../shared/headers.js";

const TIMEOUT_MS = 30_000;
const PRIVATE_V4 =
  /^(0|10|127|169\.254|192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\./;

/** @param {string} host */
const isAddress = (host) => /^([\d.]+|.*:.*)$/.test(host);

/** @param {string} address Public IPv6 addresses begin with 2 or 3. */
const isPrivate = (address) =>
  address.includes(":") ? !/^\[?[23][\da-f]{3}:/i.test(address) : PRIVATE_V4.test(address);

/**
 * @param {string} host
 * @param {string} pageHost
 */
async function mayReach(host, pageHost) {
  if (pageHost === "localhost" || (isAddress(pageHost) && isPrivate(pageHost))) return true;
  if (isAddress(host)) return !isPrivate(host);
  /** @type {{addresses: string[]}} */
  const { addresses } = await Reflect.get(chrome, "dns").resolve(host);
  return !addresses.some(isPrivate);
}

/**
 * @param {FrameQuestions["download"][0]} request
 * @param {chrome.runtime.MessageSender} sender
 * @returns {Promise<PictureFile | null>}
 */
export async function download({ url, limit, kind }, { origin, tab }) {
  const { protocol, hostname } = new URL(url);
  const page = URL.parse(origin ?? "");
  const stop = new AbortController();
  try {
    const web = /^https?:$/.test(protocol) && (await mayReach(hostname, page?.hostname ?? ""));
    if (!web && protocol !== "data:") return null;
    const response = await fetch(url, {
      credentials: "omit",
      // A sheet is needed for every page of a site.
      cache: kind === "sheet" && !tab?.incognito ? "force-cache" : "no-store",
      redirect: "error",
      headers: {
        Accept: kind === "sheet" ? "text/css" : "image/avif,image/webp,image/*,*/*;q=0.5",
      },
      referrer: page?.href ?? "",
      signal: AbortSignal.any([stop.signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    const facts = describe(response.headers);
    const { type } = facts;
    const wanted =
      kind === "sheet" ? type === "text/css" : !/^text\/|json|(?<!svg\+)xml/.test(type);
    if (!response.ok || !wanted) return null;
    return { ...facts, ...(await readUpTo(response, type.startsWith("multipart/") ? -1 : limit)) };
  } catch {
    return null;
  } finally {
    stop.abort();
  }
}
