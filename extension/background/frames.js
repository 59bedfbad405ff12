// Serving the content scripts.

import { IN_FIREFOX } from "../shared/browser.js";
import { download } from "./download.js";
import { fileKeysFor } from "./file-keys.js";
import { judge } from "./judge.js";
import { responsesTo } from "./responses.js";
import { serverState } from "./server.js";
import { stateOfFrame } from "./state.js";
import { showState } from "./toolbar.js";
import { openVideoCopies } from "./video-copies.js";

const COVER = "/content/cover/cover.css";

/** @type {Promise<string> | null} */
let css = null;
/** @type {Set<string>} The ids of the pictures that frames are waiting on. */
const wanted = new Set();

/**
 * @param {FrameToWorker} message
 * @param {chrome.runtime.MessageSender} sender
 */
export async function answerFrame({ type, detail }, sender) {
  switch (type) {
    case "state": {
      const state = await stateOfFrame(sender);
      if (sender.frameId === 0 && !state.filtering) showState(sender.tab);
      return state;
    }
    case "reinforce":
      return reinforce(sender);
    case "inputSizes": {
      const { health } = await serverState();
      return health?.sizes ?? null;
    }
    case "judge":
      wanted.add(detail.id);
      return judge(detail.file, () => wanted.has(detail.id)).finally(() =>
        wanted.delete(detail.id),
      );
    case "withdraw":
      return wanted.delete(detail);
    case "unreadable":
      return showState(sender.tab, detail);
    case "fileKeys":
      return IN_FIREFOX
        ? null
        : fileKeysFor(sender.origin === "file://" ? "null" : `${sender.origin}`);
    case "download":
      return IN_FIREFOX ? download(detail, sender) : null;
    case "responses":
      return responsesTo(detail, sender);
    case "openVideoCopies":
      return openVideoCopies();
  }
}

/**
 * Chromium takes the manifest's cover.css for one of the page's own sheets. A user sheet enters
 * shadow roots, and is not copied to the clipboard.
 * @param {chrome.runtime.MessageSender} sender
 */
async function reinforce({ tab, documentId = "" }) {
  css ??= fetch(COVER)
    .then((response) => response.text())
    .then((text) => `${text.replace("not style(", "style(")} :root { --edgeveil-sheet: user }`);
  const target = { tabId: tab?.id ?? -1, documentIds: [documentId] };
  const inserted = await chrome.scripting
    .insertCSS({ target, css: await css, origin: "USER" })
    .then(
      () => true,
      () => false,
    );
  return { inserted };
}

export async function tellFrames() {
  for (const { id } of await chrome.tabs.query({})) {
    // It fails where there is no content script.
    if (id !== undefined) chrome.tabs.sendMessage(id, "state-changed").catch(() => {});
  }
}

/** Firefox does this by itself. */
export async function enterOpenTabs() {
  if (IN_FIREFOX) return;
  const scripts = chrome.runtime.getManifest().content_scripts ?? [];
  for (const { id } of await chrome.tabs.query({ discarded: false })) {
    const target = { tabId: id ?? -1, allFrames: true };
    for (const script of scripts) {
      const { js: files = [], world } = /** @type {{js?: string[], world?: "MAIN"}} */ (script);
      // It fails on the browser's own pages.
      chrome.scripting
        .executeScript({ target, files, world, injectImmediately: true })
        .catch(() => {});
    }
  }
}
