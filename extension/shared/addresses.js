// Site names and the server's address, as people type them.

import { InputError, text } from "./text.js";

export const DEFAULT_PORT = "8477";
/** `URL` alone is not enough: Chromium's takes spaces and most punctuation in a host. */
const HOST = /^([\w-]+(\.[\w-]+)*\.?|\[[\da-f:]+\])$/;

/** @param {string} host As `URL` gives it. */
export const isLoopback = (host) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(host);

/**
 * The host of a web page, or null for any other address.
 * @param {string | undefined} address
 */
export function siteOf(address) {
  const url = URL.parse(address?.replace(/^blob:/, "") ?? "");
  return url && /^https?:$/.test(url.protocol) ? url.hostname.replace(/\.$/, "") : null;
}

/**
 * "Example.com", "*.example.com" and "https://example.com/page" all name one site.
 * @param {unknown} typed
 */
export function parseSite(typed) {
  const bare = String(typed)
    .trim()
    .replace(/^([a-z]+:\/\/)?(\*?\.)?/i, "");
  const site = siteOf(`http://${bare}`);
  if (typeof typed !== "string" || !site || !HOST.test(site) || site.endsWith(".")) {
    throw new InputError(text("error_site", String(typed).trim()));
  }
  return site;
}

/**
 * Spaces part "a.com b.com", but "Khan Academy" stays whole, to be refused.
 * @param {string} typed
 */
function splitSites(typed) {
  return typed.split(/[\n,;]/).flatMap((entry) => {
    const words = entry.split(/\s+/).filter(Boolean);
    return words.every((word) => word.includes(".")) ? words : entry;
  });
}

/**
 * Stricter than `parseSite`, which must take whatever a policy or an export has. A single word is
 * more often a brand than a host, so it needs a sign that the person means a host.
 * @param {string} typed
 * @param {string[]} saved These pass as they are.
 */
export function parseTypedSites(typed, saved) {
  return splitSites(typed).map((written) => {
    const entry = written.trim();
    const site = parseSite(entry);
    if (saved.includes(entry)) return site;
    if (isShortenedIp(site, entry) || /^([a-z]+:\/\/)?[^/]*@/i.test(entry)) {
      throw new InputError(text("error_site", entry));
    }
    if (/[.:]/.test(site) || isLoopback(site) || /^https?:\/\//i.test(entry)) return site;
    throw new InputError(text("error_site_word", entry, site));
  });
}

/**
 * `URL` reads "192.168.1" as 192.168.0.1, and "4399" as 0.0.17.47.
 * @param {string} host As `URL` gives it.
 * @param {string} written
 */
const isShortenedIp = (host, written) => /^[\d.]+$/.test(host) && !written.includes(host);

/**
 * An entry stands for its subdomains too, unless it is a single word such as "com".
 * @param {string} entry
 * @param {string} site
 */
export const includesSite = (entry, site) =>
  site === entry || (entry.includes(".") && site.endsWith(`.${entry}`));

/**
 * The server's origin. Pictures leave this machine only over https.
 * @param {unknown} typed
 */
export function parseServer(typed) {
  const trimmed = String(typed).trim();
  const written = /^\d+$/.test(trimmed) ? `127.0.0.1:${trimmed}` : trimmed;
  const hasScheme = written.includes("://");
  // Under a scheme of its own, a URL would forget that the port 80 or 443 was written.
  const url = URL.parse(hasScheme ? written : `ftp://${written}`);
  const known = url && (!hasScheme || /^https?:$/.test(url.protocol));
  const bare = known && !url.username && !url.password && url.pathname === "/";
  const named = bare && HOST.test(url.hostname) && !isShortenedIp(url.hostname, written);
  if (typeof typed !== "string" || !named || url.port === "0" || /\s/.test(written)) {
    throw new InputError(text("error_address", trimmed));
  }
  const local = isLoopback(url.hostname);
  if (url.protocol === "http:" && !local) throw new InputError(text("error_needs_https", trimmed));
  if (hasScheme) return url.origin;
  return new URL(`http${local ? "" : "s"}://${url.hostname}:${url.port || DEFAULT_PORT}`).origin;
}
