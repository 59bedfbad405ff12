// "This is fine" and "always cover this", by fingerprint. They hold no pixels and no addresses.

import { InputError, text } from "./text.js";

const FORMAT_VERSION = 2;

/**
 * `date` is as `toISOString` writes it. Version 1's have none.
 * @typedef {Fingerprint & {cover: boolean, date?: string}} Correction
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
 * @param {Fingerprint} fingerprint
 * @param {boolean} cover
 */
export function addCorrection({ network, hex }, cover) {
  const added = { network, hex, cover, date: new Date().toISOString() };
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
 * @param {unknown} entries
 * @returns {Correction[]}
 */
export function parseCorrections(entries) {
  if (!Array.isArray(entries)) throw new InputError(text("error_corrections"));
  return entries.map((entry) => {
    const { network, hex, cover, date } = entry ?? {};
    const named = typeof network === "string" && typeof hex === "string";
    const dated = typeof date === "string" && new Date(date).toJSON() === date;
    const whole = named && /^([\da-f]{8})+$/.test(hex) && typeof cover === "boolean";
    if (!whole || !(dated || date === undefined)) throw new InputError(text("error_corrections"));
    // A date in the future comes from a wrong clock, and would overturn every later correction.
    return { network, hex, cover, ...(dated && Date.parse(date) <= Date.now() && { date }) };
  });
}

/**
 * Gives a function that finds the corrections for a picture, the newest last.
 * @param {Correction[]} corrections
 */
export function correctionFinder(corrections) {
  const known = corrections.map((correction) => ({ correction, words: wordsOf(correction.hex) }));
  /**
   * @param {Fingerprint} fingerprint
   * @param {number} matchBits The most bits in which two copies of a picture differ.
   */
  return ({ network, hex }, matchBits) => {
    const words = wordsOf(hex);
    return known
      .filter((one) => one.correction.network === network && isWithin(matchBits, one.words, words))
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
