// The settings and corrections, read once for each life of the worker, and what follows from them.

import { includesSite, siteOf } from "../shared/addresses.js";
import { correctionFinder, readCorrections } from "../shared/corrections.js";
import { isOn, readSettings } from "../shared/settings.js";

/** Frames that are shown unjudged, since nobody can solve a covered puzzle. */
const CAPTCHAS = [
  /^https:\/\/(www\.google\.com|(www\.)?recaptcha\.net)\/recaptcha\//,
  /^https:\/\/([\w-]+\.)*(hcaptcha|arkoselabs|funcaptcha|captcha-delivery)\.com\//,
  /^https:\/\/challenges\.cloudflare\.com\//,
];

/** @type {ReturnType<typeof load> | null} */
let loaded = null;

async function load() {
  const [settings, stored, { serverRevision }] = await Promise.all([
    readSettings(),
    readCorrections(),
    chrome.storage.session.get("serverRevision"),
  ]);
  const corrections = settings.allowCorrections ? stored : [];
  const policy = policyQuery(settings);
  const decisive = [policy, settings.cover, settings.address, settings.allowReveal, serverRevision];
  const [revision, correctionsRevision] = await Promise.all(
    [decisive, corrections].map((one) => digestOf(new TextEncoder().encode(JSON.stringify(one)))),
  );
  const findCorrections = correctionFinder(corrections);
  return { settings, policy, revision, correctionsRevision, findCorrections };
}

/**
 * The person's choices, which the server applies.
 * @param {import("../shared/settings.js").Settings} settings
 */
function policyQuery({ strictness, allowSuggestive, coverCovert }) {
  const query = new URLSearchParams({ allow_suggestive: String(allowSuggestive) });
  if (coverCovert) query.set("flag_covert", "true");
  if (strictness !== "server") query.set("strictness", strictness);
  return query.toString();
}

export function currentState() {
  loaded ??= load().catch((error) => {
    forgetState();
    throw error;
  });
  return loaded;
}

export function forgetState() {
  loaded = null;
}

/** @param {Bytes} bytes */
export async function digestOf(bytes) {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex();
}

/**
 * @param {import("../shared/settings.js").Settings} settings
 * @param {string | undefined} address
 */
export function isAllowed({ allowedSites }, address) {
  const site = siteOf(address);
  return site !== null && allowedSites.some((entry) => includesSite(entry, site));
}

/**
 * @param {chrome.runtime.MessageSender} sender
 * @returns {Promise<FrameState>}
 */
export async function stateOfFrame({ frameId, url, origin, tab, documentLifecycle }) {
  const { settings, revision, correctionsRevision } = await currentState();
  const top = frameId === 0;
  // The tab's address is another page's while this one is prerendered, or on its way out.
  const inTab = (documentLifecycle ?? "active") === "active";
  const allowed = inTab && isAllowed(settings, top ? url : tab?.url);
  const captcha = !top && CAPTCHAS.some((one) => one.test(url ?? "") || one.test(`${origin}/`));
  const filtering = isOn(settings) && !allowed && !captcha;
  return { filtering, blur: settings.cover === "blur", revision, corrections: correctionsRevision };
}
