// One system notification for each outage, since the toolbar icon is often not pinned.

import { text } from "../shared/text.js";
import { checkServer } from "./server.js";

export const OUTAGE_NOTICE = "outage";
/** A server that is only being restarted should cause none. */
const GRACE_MS = 3000;

let watching = false;
/** Spares a read of the storage after every batch. */
let knownToBeOver = false;

/** Notifies if the problem lasts, and a tab that is in front has pictures waiting. */
export async function reportOutage() {
  if (watching) return;
  watching = true;
  try {
    const { outageReported } = await chrome.storage.session.get("outageReported");
    if (outageReported || !(await hasWaitingPictures())) return;
    const { problem, start } = await checkServer();
    if (!problem) return;
    await chrome.storage.session.set({ outageReported: true });
    knownToBeOver = false;
    // Some systems show only four short lines, so the title says what is wrong if it can.
    const detail = start ? `${start.advice}\n${start.command}` : problem;
    await chrome.notifications.create(OUTAGE_NOTICE, {
      type: "basic",
      iconUrl: chrome.runtime.getURL("icons/128.png"),
      title: text(start ? "outage_title_down" : "outage_title"),
      message: `${text("outage_help")} ${detail}`,
    });
  } finally {
    watching = false;
  }
}

/** Only verdicts end an outage: a server that fails on every picture can still look healthy. */
export async function endOutage() {
  if (knownToBeOver) return;
  knownToBeOver = true;
  await chrome.storage.session.remove("outageReported");
  await chrome.notifications.clear(OUTAGE_NOTICE);
}

/** Follows the frames' counts for the grace period, and goes by the last of each. */
async function hasWaitingPictures() {
  /** @type {Map<string, number>} */
  const waiting = new Map();
  const ports = (await chrome.tabs.query({ active: true })).map(({ id = -1 }) => {
    const port = chrome.tabs.connect(id, { name: "count" });
    /** @type {Set<string>} */
    const frames = new Set();
    port.onMessage.addListener((/** @type {Tally} */ tally) => {
      frames.add(tally.frame);
      waiting.set(tally.frame, tally.waiting);
    });
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      for (const frame of frames) waiting.delete(frame);
    });
    return port;
  });
  await new Promise((resolve) => setTimeout(resolve, GRACE_MS));
  for (const port of ports) port.disconnect();
  return [...waiting.values()].some(Boolean);
}
