// Chromium only: how a content script gets the file of another site's picture, video or style sheet.
//
// It repeats the page's request, so the page's own cache, cookies and limits on reaching the local
// network apply. A rule lets it read the answer if the address ends in a secret fragment, which is
// never sent, and which Chromium shows neither to the page nor to its service worker.

const MAX_ORIGINS = 200;
const READABLE_TYPES = [
  "image/*",
  "video/*",
  "multipart/x-mixed-replace*",
  "*/octet-stream*",
  "text/css*",
];

/** @typedef {FrameQuestions["fileKeys"][1]} Keys */
/** @type {Map<string, Promise<Keys>>} */
const known = new Map();

/** @param {string} origin */
export function fileKeysFor(origin) {
  const keys = known.get(origin) ?? navigator.locks.request("rules", () => findOrAdd(origin));
  known.set(origin, keys);
  keys.catch(() => known.delete(origin));
  return keys;
}

/**
 * The rules outlive the worker, in memory. Each origin has a pair: ids 2n - 1 and 2n.
 * @param {string} origin
 */
async function findOrAdd(origin) {
  const rules = await chrome.declarativeNetRequest.getSessionRules();
  const originOf = (/** @type {(typeof rules)[0]} */ rule) =>
    rule.action.responseHeaders?.[0].value;
  const pairs = rules.filter(({ id }) => id % 2).sort((a, b) => a.id - b.id);
  const found = pairs.find((rule) => originOf(rule) === origin)?.condition.urlFilter?.slice(1, -1);
  const secret = found ?? crypto.randomUUID();
  const keys = { withCookies: secret, withoutCookies: `${secret}-anonymous` };
  if (found) return keys;

  const id = (pairs.at(-1)?.id ?? -1) + 2;
  const dropped = pairs.slice(0, Math.max(0, pairs.length + 1 - MAX_ORIGINS));
  for (const rule of dropped) known.delete(originOf(rule) ?? "");
  await chrome.declarativeNetRequest.updateSessionRules({
    removeRuleIds: dropped.flatMap((rule) => [rule.id, rule.id + 1]),
    // After a redirect to a third site, only "*" is accepted, and that only without cookies.
    addRules: [allowing(id, keys.withCookies, origin), allowing(id + 1, keys.withoutCookies, "*")],
  });
  return keys;
}

/**
 * @param {number} id
 * @param {string} key
 * @param {string} origin
 * @returns {chrome.declarativeNetRequest.Rule}
 */
function allowing(id, key, origin) {
  return {
    id,
    condition: {
      urlFilter: `#${key}|`,
      resourceTypes: ["xmlhttprequest"],
      requestMethods: ["get"],
      responseHeaders: [{ header: "Content-Type", values: READABLE_TYPES }, { header: "Location" }],
    },
    action: {
      type: "modifyHeaders",
      responseHeaders: [
        { header: "Access-Control-Allow-Origin", operation: "set", value: origin },
        { header: "Access-Control-Allow-Credentials", operation: "set", value: "true" },
        {
          header: "Access-Control-Expose-Headers",
          operation: "set",
          value: "Vary, ETag, Content-Range",
        },
      ],
    },
  };
}
