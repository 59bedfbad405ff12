// The browser stops this worker when it is idle, so every listener is registered at top level.

import { isOn } from "../shared/settings.js";
import { text } from "../shared/text.js";
import { answerFrame, enterOpenTabs, tellFrames } from "./frames.js";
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
  if (reason === "install") chrome.tabs.create({ url: "/ui/welcome.html" });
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

chrome.storage.onChanged.addListener((_, area) => {
  if (area === "session") return;
  forgetState();
  forgetServer();
  applyState();
});
chrome.permissions.onAdded.addListener(showStateEverywhere);
chrome.permissions.onRemoved.addListener(showStateEverywhere);
serverEvents.addEventListener("change", showStateEverywhere);

chrome.alarms.onAlarm.addListener(({ name }) => (name === "resume" ? applyState() : checkServer()));

chrome.contextMenus.onClicked.addListener(({ frameId = 0 }, tab) => {
  openChooser(tab, { frame: frameId });
});
chrome.commands.onCommand.addListener((_, tab) => openChooser(tab, {}));

async function start() {
  // Content scripts have no need of the token or the password's hash. Firefox cannot hide them.
  chrome.storage.local.setAccessLevel?.({ accessLevel: "TRUSTED_CONTEXTS" });
  await chrome.contextMenus.removeAll();
  chrome.contextMenus.create({
    id: "choose",
    title: text("menu_choose"),
    contexts: ["page", "frame", "link", "image", "video", "selection"],
  });
  await applyState();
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
    height: 360,
  });
  // On the right it hides least of a page. Chromium refuses a place that is mostly off the screen.
  const { left = 0, top = 0, width = 0 } = await chrome.windows.getLastFocused();
  const place = { left: left + width - chooser.width, top: top + 90 };
  await chrome.windows.create({ ...chooser, ...place }).catch(() => chrome.windows.create(chooser));
}
