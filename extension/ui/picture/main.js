// Why one picture is covered, and what can be done about it.

import { siteOf } from "../../shared/addresses.js";
import { addCorrection, forgetCorrections } from "../../shared/corrections.js";
import { changeSettings, readSettings } from "../../shared/settings.js";
import { offerLocking, unlock } from "../lock.js";
import { byId, followServer, onStoredChange, report, translate } from "../page.js";
import { Candidates } from "./candidates.js";
import { showPicture } from "./view.js";

const query = new URLSearchParams(location.search);
const tabId = Number(query.get("tab"));
const site = siteOf((await chrome.tabs.get(tabId)).url);
let settings = await readSettings();

// The context menu names a frame; the keyboard leaves all of them to choose from.
const frames = query.has("frame")
  ? chrome.tabs.connect(tabId, { name: "pointed", frameId: Number(query.get("frame")) })
  : chrome.tabs.connect(tabId, { name: "on-screen" });
const candidates = new Candidates();
let answered = false;
let connected = true;
/** @type {string | undefined} */
let highlighted;
let pauseTimer = 0;

/** @param {ChooserToFrame} message */
const tell = (message) => connected && frames.postMessage(message);

function show() {
  showPicture(candidates, settings, { site, pageAnswers: connected || answered });
  const id = candidates.chosen?.id;
  if (id && id !== highlighted) tell({ highlight: id });
  highlighted = id;
  // Nothing is stored when a pause runs out.
  clearTimeout(pauseTimer);
  if (settings.pausedUntil > Date.now()) pauseTimer = setTimeout(show, 1000);
}

/**
 * @param {string} id
 * @param {(candidate: Candidate) => unknown} action
 * @param {{guarded?: boolean, closes?: boolean}} [options]
 */
function onPress(id, action, { guarded = true, closes = true } = {}) {
  byId(id).addEventListener("click", async ({ detail }) => {
    const candidate = candidates.chosen;
    // The second click of a double click would land on the button that has taken this one's place.
    if (!candidate || detail > 1) return;
    candidates.settle();
    if (guarded && !(await unlock())) return;
    report(byId("problem"), async () => {
      await action(candidate);
      if (closes) window.close();
      else byId("close").focus();
      return "";
    });
  });
}

/** @param {Candidate} candidate */
const coverAgain = ({ id, revealed }) => revealed && tell({ coverAgain: id });

// The window stays open, so that the person can decide once they have seen the picture.
onPress("reveal", ({ id }) => tell({ reveal: id }), { closes: false });
onPress("cover-again", coverAgain, { guarded: false, closes: false });
onPress("fine", (candidate) => addCorrection(candidate.verdict, false));
onPress("cover", (candidate) => {
  coverAgain(candidate);
  return addCorrection(candidate.verdict, true);
});
// All that match: otherwise an older one, for a near copy, would take over.
onPress("forget", (candidate) => {
  coverAgain(candidate);
  return forgetCorrections(candidate.verdict.corrections ?? []);
});
onPress("allow", async () =>
  changeSettings({ allowedSites: [...(await readSettings()).allowedSites, site] }),
);
byId("next").addEventListener("click", () => {
  candidates.next();
  show();
});
byId("close").addEventListener("click", () => window.close());
window.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !document.querySelector("dialog")) window.close();
});

frames.onMessage.addListener((/** @type {Offer} */ offer) => {
  answered = true;
  const choseAnother = candidates.replace(offer.frame, offer.candidates);
  show();
  if (choseAnother) {
    /** @type {HTMLElement} */ (document.querySelector("button:not([hidden])")).focus();
  }
});
// The page has gone, or is one that the browser closes to extensions.
frames.onDisconnect.addListener(() => {
  void chrome.runtime.lastError;
  connected = false;
  candidates.clear();
  show();
});
onStoredChange(async () => {
  settings = await readSettings();
  show();
});

translate();
offerLocking(byId("lock-now"));
followServer();
show();
