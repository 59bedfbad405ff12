// "This is fine" and "always cover this", by fingerprint. They hold no pixels and no addresses.

import { InputError, text } from "./text.js";

const FORMAT_VERSION = 2;

/**
 * `date` is as `toISOString` writes it, and `scores` are those that were overruled. Version 1's have
 * neither. `sha256` is kept for edge-review, which made it.
 * @typedef {Fingerprint & {cover: boolean, date?: string, scores?: Scores, sha256?: string}} Correction
 */

/** @returns {Promise<Correction[]>} The oldest first. */
export async function readCorrections() {
  const { corrections } = await chrome.storage.local.get("corrections");
  return /** @type {{entries: Correction[]} | undefined} */ (corrections)?.entries ?? [];
}

/** @param {(entries: Correction[]) => Correction[]} change */
export async function changeCorrections(change) {
  await navigator.locks.request("corrections", async () => {
    const entries = change(await readCorrections());
    await chrome.storage.local.set({ corrections: { version: FORMAT_VERSION, entries } });
  });
}

/** @param {Fingerprint} fingerprint */
const keyOf = ({ network, hex }) => `${network} ${hex}`;

/**
 * @param {Verdict} verdict One that has a fingerprint.
 * @param {boolean} cover
 */
export function addCorrection({ fingerprint, scores }, cover) {
  const { network, hex } = /** @type {Fingerprint} */ (fingerprint);
  const added = { network, hex, cover, scores, date: new Date().toISOString() };
  return changeCorrections((entries) => [
    ...entries.filter((entry) => keyOf(entry) !== keyOf(added)),
    added,
  ]);
}

/** @param {Fingerprint[]} fingerprints */
export function forgetCorrections(fingerprints) {
  const keys = new Set(fingerprints.map(keyOf));
  return changeCorrections((entries) => entries.filter((entry) => !keys.has(keyOf(entry))));
}

/**
 * Zero for an undated one, which counts as the oldest.
 * @param {Correction} correction
 */
export const timeOf = ({ date }) => (date ? Date.parse(date) : 0);

/**
 * The last match decides a picture, so sorting by date also settles near copies. The sort is
 * stable: of two with one date, the stored one stays after the imported one.
 * @param {Correction[]} imported
 */
export function mergeCorrections(imported) {
  return changeCorrections((stored) => {
    const all = [...imported, ...stored].sort((a, b) => timeOf(a) - timeOf(b));
    const newest = new Map(all.map((entry) => [keyOf(entry), entry]));
    return all.filter((entry) => newest.get(keyOf(entry)) === entry);
  });
}

/**
 * Less those for videos and documents, which edge-review knows only by their hashes.
 * @param {unknown} entries
 * @returns {Correction[]}
 */
export function parseCorrections(entries) {
  if (!Array.isArray(entries)) throw new InputError(text("error_corrections"));
  return entries.filter((entry) => !entry?.sha256 || entry.hex).map(parseCorrection);
}

/**
 * @param {any} entry
 * @returns {Correction}
 */
function parseCorrection(entry) {
  const { network, hex, cover, date, scores, sha256 } = entry ?? {};
  const named = typeof network === "string" && typeof hex === "string";
  const dated = typeof date === "string" && new Date(date).toJSON() === date;
  const whole = named && /^([\da-f]{8})+$/.test(hex) && typeof cover === "boolean";
  const scored = scores instanceof Object && Object.values(scores).every(isProbability);
  if (!whole || !(dated || date === undefined) || !(scored || scores === undefined)) {
    throw new InputError(text("error_corrections"));
  }
  return {
    network,
    hex,
    cover,
    ...(scored && { scores }),
    ...(/^[\da-f]{64}$/.test(sha256) && { sha256 }),
    // A date in the future comes from a wrong clock, and would overturn every later correction.
    ...(dated && Date.parse(date) <= Date.now() && { date }),
  };
}

/** @param {unknown} score */
const isProbability = (score) => typeof score === "number" && score >= 0 && score <= 1;

/**
 * What the server asks of a correction, for one picture.
 * @typedef {object} Demands
 * @property {number} match_bits The most bits in which two copies of a picture differ.
 * @property {number} sure_bits The same for a "fine" that has no scores.
 * @property {Scores} [needed_to_clear] The least that a "fine" must have scored.
 */

/**
 * Gives a function that finds the corrections that hold for a picture, the newest last.
 * @param {Correction[]} corrections
 */
export function correctionFinder(corrections) {
  const known = corrections.map((correction) => ({ correction, words: wordsOf(correction.hex) }));
  /**
   * @param {Fingerprint} fingerprint
   * @param {Demands} demands
   */
  return ({ network, hex }, { match_bits, sure_bits, needed_to_clear = {} }) => {
    const own = wordsOf(hex);
    const needed = Object.entries(needed_to_clear);
    /** @param {(typeof known)[number]} one */
    function holds({ correction: { cover, scores }, words }) {
      if (!isWithin(match_bits, words, own)) return false;
      if (cover || !needed.length) return true;
      if (!scores) return isWithin(sure_bits, words, own);
      return needed.every(([name, least]) => scores[name] >= least);
    }
    return known
      .filter((one) => one.correction.network === network && holds(one))
      .map(({ correction }) => correction);
  };
}

/** @param {string} hex */
const wordsOf = (hex) => Int32Array.from(hex.match(/.{8}/g) ?? [], (w) => Number.parseInt(w, 16));

/**
 * @param {number} bits
 * @param {Int32Array} some
 * @param {Int32Array} others
 */
function isWithin(bits, some, others) {
  let distance = some.length === others.length ? 0 : Infinity;
  for (let index = 0; index < some.length && distance <= bits; index++) {
    for (let rest = some[index] ^ others[index]; rest; rest &= rest - 1) distance++;
  }
  return distance <= bits;
}
