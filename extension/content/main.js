// The content script's start, and its life as the settings change. `npm run bundle` builds it.

import { IN_FIREFOX } from "../shared/browser.js";
import { switchCoverOff } from "./cover/off-switch.js";
import { Filter } from "./filter.js";
import { answerPorts } from "./ports.js";
import { askWorker } from "./worker.js";

const STARTED = "edgeveil-started";
// Only this extension's scripts can see it.
const NEWEST = Symbol.for("edgeveil.newest");

const life = new AbortController();
const { signal } = life;
/** @type {Filter | null} */
let filter = null;
let off = new AbortController();
let hasUserSheet = IN_FIREFOX;
let lastQuestion = 0;

/**
 * @template {"state" | "reinforce"} Type
 * @param {Type} type
 * @returns {Promise<FrameQuestions[Type][1] | null>} Null once this script has been replaced.
 */
async function insist(type) {
  for (let delay = 50; chrome.runtime?.id && !signal.aborted; delay = Math.min(2 * delay, 2000)) {
    const answer = await askWorker(type, null).catch(() => null);
    if (answer) return signal.aborted ? null : answer;
    await new Promise((resolve) => setTimeout(resolve, delay));
  }
  return null;
}

function stop() {
  filter?.stop();
  filter = null;
  off.abort();
  off = new AbortController();
}

/** @param {boolean} filtering */
function restart(filtering) {
  stop();
  if (filtering) filter = new Filter(hasUserSheet);
  else switchCoverOff(off.signal);
}

async function refresh() {
  const question = ++lastQuestion;
  const state = await insist("state");
  if (!state || question !== lastQuestion) return;
  const outdated = filter?.state && filter.state.revision !== state.revision;
  if (outdated || state.filtering !== Boolean(filter)) restart(state.filtering);
  filter?.proceed(state);
}

/** Has cover.css added as a user sheet, which Firefox makes it from the start. */
async function reinforce() {
  hasUserSheet = Boolean((await insist("reinforce"))?.inserted);
  if (hasUserSheet) filter?.onUserSheet();
}

/** After an update, or being disabled and enabled, an older script is still in the page. */
function retire() {
  if (chrome.runtime?.id && Reflect.get(globalThis, NEWEST) === life) return;
  life.abort();
  stop();
}

Reflect.set(globalThis, NEWEST, life);
document.dispatchEvent(new Event(STARTED));
document.addEventListener(STARTED, retire, { signal });

if (!IN_FIREFOX) reinforce();
refresh();
restart(true);
answerPorts(() => filter, signal);

chrome.runtime.onMessage.addListener((message) => {
  if (message === "state-changed") refresh();
});
// A page that is prerendered, frozen or kept for the Back button hears of no change.
for (const type of ["prerenderingchange", "resume"]) {
  document.addEventListener(type, refresh, { signal });
}
window.addEventListener("pagehide", (event) => event.persisted && !filter && restart(true), {
  signal,
});
window.addEventListener("pageshow", (event) => event.persisted && refresh(), { signal });
