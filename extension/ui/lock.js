// Asking for the password.

import { hasPassword, isPassword } from "../shared/password.js";
import { text } from "../shared/text.js";
import { byId, onStoredChange, translate } from "./page.js";

const UNLOCKED_MS = 5 * 60_000;
let unlockedUntil = 0;

/** Dispatches "change" when this page is unlocked, and when it locks itself again. */
export const lockEvents = new EventTarget();

/** "Lock now" reaches the extension's other open pages too. */
const otherPages = new BroadcastChannel("lock");
otherPages.addEventListener("message", lock);

function lock() {
  unlockedUntil = 0;
  lockEvents.dispatchEvent(new Event("change"));
}

/**
 * Shows the button for as long as a password has opened this page.
 * @param {HTMLElement} button
 */
export function offerLocking(button) {
  const show = async () => {
    button.hidden = !(await hasPassword()) || Date.now() >= unlockedUntil;
  };
  button.addEventListener("click", () => {
    lock();
    otherPages.postMessage(null);
  });
  lockEvents.addEventListener("change", show);
  onStoredChange(show);
}

export const isLocked = async () => Date.now() >= unlockedUntil && (await hasPassword());

export function keepUnlocked() {
  unlockedUntil = Date.now() + UNLOCKED_MS;
  lockEvents.dispatchEvent(new Event("change"));
  // One long timer would stand still while the computer sleeps.
  const timer = setInterval(() => {
    if (Date.now() < unlockedUntil) return;
    clearInterval(timer);
    lockEvents.dispatchEvent(new Event("change"));
  }, 500);
}

/** @returns {Promise<boolean>} False if there is a password, and the person did not give it. */
export async function unlock() {
  if (!(await isLocked())) return true;
  const dialog = document.createElement("dialog");
  dialog.setAttribute("aria-labelledby", "lock-title");
  dialog.innerHTML = `<form>
    <h2 id="lock-title" data-text="lock_title"></h2>
    <label class="field"><span data-text="lock_password"></span>
      <input id="lock-password" type="password" autocomplete="off" required></label>
    <p id="lock-problem" class="warning" role="alert"></p>
    <div class="row"><button class="main" data-text="lock_unlock"></button>
      <button id="lock-cancel" type="button" data-text="cancel"></button></div>
    <p class="quiet" data-text="lock_forgotten"></p>
  </form>`;
  translate(dialog);
  document.body.append(dialog);
  const field = byId("lock-password", HTMLInputElement);
  byId("lock-cancel").addEventListener("click", () => dialog.close());
  dialog.addEventListener("submit", async (event) => {
    event.preventDefault();
    byId("lock-problem").textContent = "";
    if (await isPassword(field.value)) {
      keepUnlocked();
      dialog.close();
    } else {
      byId("lock-problem").textContent = text("lock_wrong");
      field.select();
    }
  });
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.remove();
  return !(await isLocked());
}
