// The headers of the pictures and style sheets that pages have loaded. From them a frame knows
// whether asking for a file again would reach the site, and whether it got the same file.
// They are kept in memory only.

import { IN_FIREFOX } from "../shared/browser.js";
import { describe, isSameFile } from "../shared/headers.js";

const MAX_REMEMBERED = 2000;
const MAX_UNCACHED = 500;
const NO_TAB = -1;

/** @typedef {PageResponse & {page?: string}} Entry */
/** @type {Map<string, Entry>} By tab and first address. */
const responses = new Map();
/** @type {Map<string, string>} The first address of each request that was redirected. */
const redirected = new Map();
let saving = 0;

// Those that no cache keeps must outlive this worker.
const restored = chrome.storage.session.get("uncached").then(({ uncached = [] }) => {
  for (const [key, entry] of /** @type {[string, Entry][]} */ (uncached)) {
    if (!responses.has(key)) responses.set(key, entry);
  }
});

/**
 * @param {number | undefined} tabId
 * @param {string} url
 */
const keyOf = (tabId, url) => `${tabId} ${url.split("#")[0]}`;

/**
 * @template Value
 * @param {Map<string, Value>} map
 * @param {string} key
 * @param {Value} value
 */
function remember(map, key, value) {
  map.delete(key);
  map.set(key, value);
  if (map.size > MAX_REMEMBERED) map.delete(map.keys().next().value ?? "");
}

function save() {
  saving = 0;
  const uncached = [...responses].filter(([, { caching }]) => caching === "none");
  chrome.storage.session.set({ uncached: uncached.slice(-MAX_UNCACHED) });
}

const filter = /** @type {chrome.webRequest.RequestFilter} */ ({
  urls: ["http://*/*", "https://*/*"],
  types: IN_FIREFOX ? ["image", "imageset", "stylesheet"] : ["image"],
});

chrome.webRequest.onBeforeRedirect.addListener(({ requestId, url }) => {
  remember(redirected, requestId, redirected.get(requestId) ?? url);
}, filter);

/**
 * @param {chrome.webRequest.OnHeadersReceivedDetails} details
 * @returns {undefined}
 */
function note({ requestId, url, tabId, type, documentId: page, statusCode, responseHeaders = [] }) {
  if (statusCode !== 200 || !responseHeaders.length) return undefined;
  const key = keyOf(tabId, redirected.get(requestId) ?? url);
  /** @param {string} wanted */
  const get = (wanted) =>
    responseHeaders
      .flatMap(({ name, value }) => (name.toLowerCase() === wanted ? value : []))
      .join();
  const facts = describe({ get });
  if (type === "xmlhttprequest" && !facts.type.startsWith("image/")) return undefined;
  const before = tabId === NO_TAB ? undefined : responses.get(key);
  const changed = Boolean(
    before && before.page === page && (before.changed || !isSameFile(before, facts)),
  );
  remember(responses, key, { ...facts, url, changed, page });
  const matters = facts.caching === "none" || before?.caching === "none";
  if (matters && !saving) saving = setTimeout(save, 1000);
}

chrome.webRequest.onHeadersReceived.addListener(
  note,
  filter,
  // Otherwise Firefox tells of it when it is idle, which may be after the frame has asked.
  IN_FIREFOX ? ["responseHeaders", "blocking"] : ["responseHeaders"],
);
// What a site's service worker fetches for a page belongs to no tab.
if (!IN_FIREFOX) {
  chrome.webRequest.onHeadersReceived.addListener(
    (details) => note(details), // One function cannot be added twice.
    { ...filter, types: ["xmlhttprequest"], tabId: NO_TAB },
    ["responseHeaders"],
  );
}

/**
 * @param {string[]} urls
 * @param {chrome.runtime.MessageSender} sender
 */
export async function responsesTo(urls, { tab }) {
  await restored;
  return urls.map(
    (url) => responses.get(keyOf(tab?.id, url)) ?? responses.get(keyOf(NO_TAB, url)) ?? null,
  );
}
