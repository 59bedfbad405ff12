// What the extension's pages have in common.

import { text } from "../shared/text.js";

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [_kind] For the type checker.
 */
export const byId = (id, _kind) => /** @type {Kind} */ (document.getElementById(id));

/**
 * Fill in each element that names its text.
 * @param {ParentNode} root
 */
export function translate(root = document) {
  document.documentElement.lang = text("language");
  for (const element of root.querySelectorAll("[data-text]")) {
    element.textContent = text(element.getAttribute("data-text") ?? "");
  }
}

/**
 * Do something, and say in `line` how it went.
 * @param {HTMLElement} line
 * @param {() => Promise<string>} action Gives the message for success.
 */
export async function report(line, action) {
  line.textContent = "";
  try {
    line.textContent = await action();
    line.classList.remove("warning");
  } catch (error) {
    line.textContent = /** @type {Error} */ (error).message;
    line.classList.add("warning");
  }
}

/**
 * A screen reader announces a live region whenever it is written to, changed or not.
 * @param {HTMLElement} element
 * @param {string} content
 */
export function update(element, content) {
  if (element.textContent !== content) element.textContent = content;
}

/**
 * The session's storage is the worker's own, and changes with every page that loads.
 * @param {() => unknown} listener
 */
export function onStoredChange(listener) {
  chrome.storage.onChanged.addListener((_, area) => void (area !== "session" && listener()));
}

/** @param {ServerState} state */
function showServer({ problem, health, start }) {
  const ready = health ? text("server_ready", health.model, health.precision) : "";
  update(byId("server"), problem ?? ready);
  byId("server").classList.toggle("warning", Boolean(problem));
  byId("start").hidden = !start;
  update(byId("start-advice"), start?.advice ?? "");
  update(byId("start-command"), start?.command ?? "");
}

/**
 * Keeps `#server` and `#start` true for as long as the page is looked at, and tells `onState`.
 * @param {(state: ServerState) => void} [onState]
 */
export function followServer(onState) {
  const check = async () => {
    /** @type {{answer?: ServerState} | null} */
    const reply = await chrome.runtime.sendMessage("server-state").catch(() => null);
    if (!reply?.answer) return;
    showServer(reply.answer);
    onState?.(reply.answer);
  };
  const repeat = async () => {
    await check();
    setTimeout(() => requestAnimationFrame(repeat), 2000);
  };
  onStoredChange(check);
  repeat();
}

/** Browsers let a person withhold or withdraw this. */
export const ALL_SITES = { origins: ["<all_urls>"] };
