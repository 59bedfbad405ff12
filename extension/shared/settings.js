// The person's settings, and the managed policy that overrides them. See docs/extension.md.

import { parseServer, parseSite } from "./addresses.js";
import { InputError, text } from "./text.js";

const FORMAT_VERSION = 3;

const DEFAULTS = {
  enabled: true,
  /** Milliseconds since 1970. */
  pausedUntil: 0,
  strictness: "server",
  coverCovert: false,
  allowSuggestive: false,
  cover: "blur",
  allowedSites: /** @type {string[]} */ ([]),
  address: "http://127.0.0.1:8477",
  token: "",
  allowReveal: true,
  allowCorrections: true,
};

/** @typedef {typeof DEFAULTS} Settings */
/** @typedef {keyof Settings} Name */

/** @param {...unknown} choices */
const oneOf =
  (...choices) =>
  (/** @type {unknown} */ value) =>
    choices.includes(value) ? value : undefined;

/** @type {Record<Name, (value: unknown) => unknown>} Each gives undefined for a wrong value. */
const PARSERS = {
  enabled: oneOf(true, false),
  pausedUntil: (value) => (Number.isFinite(value) ? value : undefined),
  strictness: oneOf("server", "relaxed", "balanced", "strict"),
  coverCovert: oneOf(true, false),
  allowSuggestive: oneOf(true, false),
  cover: oneOf("blur", "solid"),
  allowedSites: (value) => (Array.isArray(value) ? [...new Set(value.map(parseSite))] : undefined),
  address: parseServer,
  token: (value) =>
    typeof value === "string" && /^\s*[ -~]*\s*$/.test(value) ? value.trim() : undefined,
  allowReveal: oneOf(true, false),
  allowCorrections: oneOf(true, false),
};

/**
 * Throws an `InputError` unless every value is right.
 * @param {Record<string, unknown>} values
 * @returns {Partial<Settings>}
 */
export function parseSettings(values) {
  const entries = Object.entries(values).map(([name, value]) => {
    const parse = Object.hasOwn(PARSERS, name) ? PARSERS[/** @type {Name} */ (name)] : null;
    const parsed = parse?.(value);
    if (parsed === undefined) throw new InputError(text("error_setting", name));
    return [name, parsed];
  });
  return Object.fromEntries(entries);
}

/**
 * Settings 2, export 1 and policies may have `coverSuggestive`. Its `false` was the default, and
 * did not say that it lets nudity through, so either value now means that they are covered.
 * @param {Record<string, unknown>} values
 */
export function migrated({ coverSuggestive, ...values }) {
  return coverSuggestive === undefined ? values : { allowSuggestive: false, ...values };
}

/** @returns {Promise<Partial<Settings>>} What the person has chosen. */
export async function readChoices() {
  const { settings = {} } = await chrome.storage.local.get("settings");
  const { version, ...choices } = /** @type {Record<string, unknown>} */ (settings);
  return migrated(choices);
}

/** A wrong value still locks its setting: at the default, or for a permission, at "no". */
async function readPolicy() {
  // With no policy, Firefox rejects.
  const written = await chrome.storage.managed.get(null).catch(() => ({}));
  /** @type {Partial<Settings>} */
  const policy = {};
  const problems = [];
  for (const [name, value] of Object.entries(migrated(written))) {
    try {
      Object.assign(policy, parseSettings({ [name]: value }));
    } catch (error) {
      problems.push(/** @type {Error} */ (error).message);
      const safe = { ...DEFAULTS, allowReveal: false, allowCorrections: false };
      if (Object.hasOwn(safe, name)) Object.assign(policy, { [name]: Reflect.get(safe, name) });
    }
  }
  if ("enabled" in policy) policy.pausedUntil = 0;
  if ("strictness" in policy) policy.allowSuggestive ??= false;
  // A policy's token must not follow the person to a server of their choice.
  if ("token" in policy) policy.address ??= DEFAULTS.address;
  return { policy, problems };
}

/** @returns {Promise<Settings & {locked: string[], policyProblems: string[]}>} */
export async function readSettings() {
  const [choices, { policy, problems }] = await Promise.all([readChoices(), readPolicy()]);
  const locked = Object.keys(policy);
  return { ...DEFAULTS, ...choices, ...policy, locked, policyProblems: problems };
}

/**
 * Throws an `InputError`, and changes nothing, if a value is wrong.
 * @param {Record<string, unknown>} changes
 */
export async function changeSettings(changes) {
  const parsed = parseSettings(changes);
  await navigator.locks.request("settings", async () => {
    const settings = { ...(await readChoices()), ...parsed, version: FORMAT_VERSION };
    await chrome.storage.local.set({ settings });
  });
}

/** @param {Settings} settings */
export const isOn = ({ enabled, pausedUntil }) => enabled && Date.now() >= pausedUntil;
