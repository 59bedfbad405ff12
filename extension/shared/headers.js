/**
 * @param {{get(name: string): string | null | undefined}} headers Asked in lower case.
 * @returns {FileFacts}
 */
export function describe(headers) {
  const value = (/** @type {string} */ name) => headers.get(name)?.toLowerCase() ?? "";
  const varied = value("vary").match(/[^,\s]+/g) ?? /** @type {string[]} */ ([]);
  return {
    type: value("content-type").split(";")[0].trim(),
    length: Number(value("content-length")) || null,
    tag: value("etag") || null,
    caching: varied.includes("*")
      ? "none"
      : cachingOf(`${value("cache-control")} ${value("pragma")}`),
    varies: varied.some((header) => !/^accept(-encoding)?$/.test(header)),
  };
}

/** @param {string} directives */
function cachingOf(directives) {
  if (directives.includes("no-store")) return "none";
  if (/no-cache|max-age=0/.test(directives)) return "briefly";
  return directives.includes("max-age") ? "promised" : "unstated";
}

/**
 * Null if the headers do not tell.
 * @param {FileFacts} one
 * @param {FileFacts} other
 */
export function isSameFile(one, other) {
  const comparable = /** @type {const} */ (["tag", "length"]).filter(
    (key) => one[key] && other[key],
  );
  return comparable.length ? comparable.every((key) => one[key] === other[key]) : null;
}
