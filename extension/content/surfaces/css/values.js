// The pictures that CSS values name.

const URL_TOKEN = /url\(\s*(?:"([^"\\]*(?:\\.[^"\\]*)*)"|'([^']*)'|([^)\s]*))\s*\)/gi;
const OPTION =
  /(url\("[^"\\]*(?:\\.[^"\\]*)*"\)|"[^"]*")(?:\s+type\([^)]*\))?\s*([\d.]+(?=x|dppx))?(?:x|dppx)?(?:\s+type\([^)]*\))?/g;
const IMAGE_SET = /image-set\(((?:"[^"\\]*(?:\\.[^"\\]*)*"|\([^()"]*(?:"[^"]*")?\)|[^()"])*)\)/g;

/**
 * Less drawings too short to be more than an icon, and an image set's files for other screens.
 * @param {string} value
 * @param {string} base
 */
export function addressesIn(value, base) {
  const tokens = value.replace(IMAGE_SET, (_, options) => chosenAmong(options)).matchAll(URL_TOKEN);
  return [...tokens].flatMap(([, quoted, singly, bare]) => {
    const url = unescaped(quoted ?? singly ?? bare);
    if (!url || url.startsWith("#") || (url.length < 1000 && /^data:image\/svg/i.test(url)))
      return [];
    return url.startsWith("data:") ? url : (URL.parse(url, base)?.href ?? []);
  });
}

/**
 * Browsers take the first that is dense enough for the screen.
 * @param {string} options
 */
function chosenAmong(options) {
  const all = Array.from(options.matchAll(OPTION), ([, file, density = "1"]) => ({
    file: file.startsWith("url") ? file : `url(${file})`,
    density: Number(density),
  })).sort((a, b) => a.density - b.density);
  return (all.find(({ density }) => density >= devicePixelRatio) ?? all.at(-1))?.file ?? "";
}

/** @param {string} text */
const unescaped = (text) =>
  text.replace(/\\(?:([0-9a-f]{1,6}) ?|(.))/gi, (_, hex, plain) =>
    hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : plain,
  );

/**
 * At the commas that are in no brackets or quotes.
 * @param {string} list
 */
export function splitList(list) {
  const items = [""];
  let depth = 0;
  for (const [token] of list.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|\\.|[^"\\,()[\]]+|./gs)) {
    if (token === "(" || token === "[") depth += 1;
    if (token === ")" || token === "]") depth -= 1;
    if (token === "," && !depth) items.push("");
    else items[items.length - 1] += token;
  }
  return items.map((item) => item.trim());
}
