// The browser stops this worker when it is idle, so every listener is registered at top level.

import { isOn } from "../shared/settings.js";
import { text } from "../shared/text.js";
import { answerFrame, enterOpenTabs, tellFrames } from "./frames.js";
import { endOutage, OUTAGE_NOTICE, reportOutage } from "./outage.js";
import { checkServer, forgetServer, serverEvents } from "./server.js";
import { currentState, forgetState } from "./state.js";
import { showStateEverywhere } from "./toolbar.js";

chrome.runtime.onMessage.addListener((message, sender, respond) => {
  const fromOwnPage = sender.url?.startsWith(chrome.runtime.getURL(""));
  const answer =
    message === "server-state" && fromOwnPage ? checkServer() : answerFrame(message, sender);
  answer.then(
    (answer) => respond({ answer }),
    (error) => respond({ error: String(error) }),
  );
  return true;
});

chrome.runtime.onInstalled.addListener(({ reason }) => {
  if (reason === "install") openWelcome();
});
// Without a listener, the browser would not start this script when it starts.
chrome.runtime.onStartup.addListener(() => {});
// No event tells that the extension was enabled. But then, as after any other start, this is empty.
chrome.storage.session.get("started").then(({ started }) => {
  if (started) return;
  chrome.storage.session.set({ started: true });
  enterOpenTabs();
  start();
});

chrome.storage.onChanged.addListener((changes, area) => {
  const settingsChanged = area === "managed" || "settings" in changes;
  if (!settingsChanged && !("corrections" in changes || "serverRevision" in changes)) return;
  forgetState();
  if (settingsChanged) forgetServer();
  applyState();
});
chrome.permissions.onAdded.addListener(showStateEverywhere);
chrome.permissions.onRemoved.addListener(showStateEverywhere);
serverEvents.addEventListener("change", showStateEverywhere);
serverEvents.addEventListener("problem", reportOutage);
serverEvents.addEventListener("judged", endOutage);
chrome.notifications.onClicked.addListener((id) => id === OUTAGE_NOTICE && openWelcome());

// The person may be coming back from the terminal in which they restarted the server.
chrome.tabs.onActivated.addListener(checkServerIfOn);
chrome.windows.onFocusChanged.addListener((id) => {
  if (id !== chrome.windows.WINDOW_ID_NONE) checkServerIfOn();
});

chrome.alarms.onAlarm.addListener(({ name }) => (name === "resume" ? applyState() : checkServer()));

chrome.contextMenus.onClicked.addListener(({ frameId }, tab) => {
  // The toolbar button's menu has the entry too, and names no frame.
  openChooser(tab, frameId === undefined ? {} : { frame: frameId });
});
chrome.commands.onCommand.addListener((_, tab) => openChooser(tab, {}));

async function start() {
  // Content scripts have no need of the token or the password's hash. Firefox cannot hide them.
  chrome.storage.local.setAccessLevel?.({ accessLevel: "TRUSTED_CONTEXTS" });
  await chrome.contextMenus.removeAll();
  chrome.contextMenus.create({
    id: "choose",
    title: text("menu_choose"),
    // No narrower context takes in a canvas.
    contexts: ["all"],
  });
  await applyState();
}

async function checkServerIfOn() {
  if (isOn((await currentState()).settings)) await checkServer();
}

async function openWelcome() {
  const { windowId } = await chrome.tabs.create({ url: "/ui/welcome.html" });
  // A notification can be clicked while another program is in front.
  await chrome.windows.update(windowId, { focused: true });
}

async function applyState() {
  tellFrames();
  const { settings } = await currentState();
  if (settings.pausedUntil > Date.now()) {
    chrome.alarms.create("resume", { when: settings.pausedUntil + 50 });
  }
  // Keeps the icon true while no picture is being judged.
  if (isOn(settings)) chrome.alarms.create("check-server", { periodInMinutes: 1 });
  else chrome.alarms.clear("check-server");
  await showStateEverywhere();
}

/**
 * In a window of the extension's own, as a password must never be typed into a page.
 * @param {chrome.tabs.Tab | undefined} tab
 * @param {{frame?: number}} where
 */
async function openChooser(tab, where) {
  const query = new URLSearchParams(/** @type {{}} */ ({ tab: tab?.id, ...where }));
  const chooser = /** @type {const} */ ({
    url: `/ui/picture.html?${query}`,
    type: "popup",
    width: 480,
    height: 400,
  });
  // On the right it hides least of a page. Chromium refuses a place that is mostly off the screen.
  const { left = 0, top = 0, width = 0 } = await chrome.windows.getLastFocused();
  const place = { left: left + width - chooser.width, top: top + 90 };
  await chrome.windows.create({ ...chooser, ...place }).catch(() => chrome.windows.create(chooser));
}
