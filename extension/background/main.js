// The browser stops this worker when it is idle, so every listener is registered at top level.

import { checkServer, judge } from "./judge.js";

chrome.runtime.onMessage.addListener((/** @type {PageToWorker} */ message, sender, respond) => {
  if (sender.id !== chrome.runtime.id || sender.tab?.id === undefined) return false;
  if (message.type === "frame-started") {
    reinforceCover(sender.tab.id, sender.frameId ?? 0);
    return false;
  }
  judge(message).then(respond, () => respond({ outcome: "unreadable" }));
  return true;
});

chrome.runtime.onStartup.addListener(checkServer);
chrome.runtime.onInstalled.addListener(checkServer);
chrome.storage.onChanged.addListener(checkServer);
chrome.alarms.onAlarm.addListener(checkServer);
chrome.alarms.create("check-server", { periodInMinutes: 1 });

/**
 * The manifest's copy of the cover is there before the first paint. This one comes a moment
 * later, but as a user style sheet it also beats a page's inline `!important`.
 * @param {number} tabId
 * @param {number} frameId
 */
function reinforceCover(tabId, frameId) {
  const target = { tabId, frameIds: [frameId] };
  // It fails if the frame has gone already.
  chrome.scripting
    .insertCSS({ target, files: ["inject/cover.css"], origin: "USER" })
    .catch(() => {});
}
