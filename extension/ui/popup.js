import { includesSite, siteOf } from "../shared/addresses.js";
import { changeSettings, readSettings } from "../shared/settings.js";
import { text } from "../shared/text.js";
import { whyNotFiltering } from "./filtering.js";
import { offerLocking, unlock } from "./lock.js";
import { ALL_SITES, byId, followServer, translate, update } from "./page.js";
import { offerStrictness, showServerStrictness } from "./strictness.js";

const enabled = byId("enabled", HTMLInputElement);
const allowed = byId("allowed", HTMLInputElement);
const strictness = byId("strictness", HTMLSelectElement);
const minutes = byId("minutes", HTMLSelectElement);

const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const site = siteOf(tab?.url);
/** @type {Map<string, Tally>} By frame. */
const tallies = new Map();
let serverIsUsable = true;
let pageAnswers = true;

/** @param {string} entry */
const allowsThisSite = (entry) => site !== null && includesSite(entry, site);

async function showControls() {
  const { locked, allowedSites, ...settings } = await readSettings();
  enabled.checked = settings.enabled;
  allowed.checked = allowedSites.some(allowsThisSite);
  strictness.value = settings.strictness;
  enabled.disabled = locked.includes("enabled");
  allowed.disabled = locked.includes("allowedSites");
  strictness.disabled = locked.includes("strictness");
  const paused = settings.enabled && settings.pausedUntil > Date.now();
  byId("pause-row").hidden = paused || !settings.enabled || locked.includes("pausedUntil");
  byId("resume").hidden = !paused;
  byId("managed").hidden = ![enabled, allowed, strictness].some((control) => control.disabled);
  byId("site-row").hidden = !site;
  byId("site").textContent = text("popup_allow", allowedSites.find(allowsThisSite) ?? site ?? "");
  await showStatus();
}

async function showStatus() {
  const settings = await readSettings();
  const hasAccess = await chrome.permissions.contains(ALL_SITES);
  const exception = whyNotFiltering(settings, site, { hasAccess, pageAnswers });
  update(byId("heading"), exception ?? text(serverIsUsable ? "heading_on" : "heading_covered"));
  byId("grant").hidden = hasAccess;

  /** @param {Exclude<keyof Tally, "frame">} kind */
  const total = (kind) => [...tallies.values()].reduce((sum, tally) => sum + tally[kind], 0);
  const unjudged = total("waiting") + total("unreadable");
  const count = text("popup_count", total("flagged"), total("passed"), unjudged);
  const unreadable = total("unreadable") ? text("popup_unreadable", total("unreadable")) : "";
  update(byId("count"), exception ? "" : count);
  update(byId("unreadable"), exception ? "" : unreadable);
}

/**
 * @param {Partial<import("../shared/settings.js").Settings>} changes
 * @param {boolean} [guarded] Switching the filter on needs no password.
 */
async function change(changes, guarded = true) {
  if (!guarded || (await unlock())) await changeSettings(changes);
  await showControls();
}

enabled.addEventListener("change", () =>
  change({ enabled: enabled.checked, pausedUntil: 0 }, !enabled.checked),
);
allowed.addEventListener("change", async () => {
  const others = (await readSettings()).allowedSites.filter((entry) => !allowsThisSite(entry));
  change({ allowedSites: allowed.checked && site ? [...others, site] : others });
});
strictness.addEventListener("change", () => change({ strictness: strictness.value }));
byId("pause").addEventListener("click", async () => {
  if (!(await unlock())) return;
  await change({ pausedUntil: Date.now() + Number(minutes.value) * 60_000 });
  byId("resume").focus();
});
byId("resume").addEventListener("click", async () => {
  await change({ pausedUntil: 0 }, false);
  byId("pause").focus();
});
byId("settings").addEventListener("click", () => chrome.runtime.openOptionsPage());
byId("grant").addEventListener("click", () =>
  chrome.permissions.request(ALL_SITES).then(showStatus),
);

translate();
offerStrictness(strictness);
offerLocking(byId("lock-now"));
for (const count of [5, 15, 60]) minutes.add(new Option(text("minutes", count), String(count)));
await showControls();

followServer(({ problem, health }) => {
  serverIsUsable = !problem;
  showServerStrictness(strictness, health);
  showStatus();
});

const frames = chrome.tabs.connect(tab?.id ?? -1, { name: "count" });
frames.onMessage.addListener((/** @type {Tally} */ tally) => {
  const changed = JSON.stringify(tallies.get(tally.frame)) !== JSON.stringify(tally);
  tallies.set(tally.frame, tally);
  if (changed) showStatus();
});
frames.onDisconnect.addListener(() => {
  pageAnswers = !chrome.runtime.lastError && tallies.size > 0;
  showStatus();
});
