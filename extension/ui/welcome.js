import { text } from "../shared/text.js";
import { ALL_SITES, byId, followServer, translate } from "./page.js";

async function showAccess() {
  byId("access").hidden = await chrome.permissions.contains(ALL_SITES);
  const inPrivate = await chrome.extension.isAllowedIncognitoAccess();
  const browser = location.protocol === "moz-extension:" ? "firefox" : "chromium";
  byId("private").textContent = text(inPrivate ? "private_on" : `private_off_${browser}`);
  byId("private").className = inPrivate ? "" : "warning";
}

translate();
followServer();
byId("grant").addEventListener("click", () =>
  chrome.permissions.request(ALL_SITES).then(showAccess),
);
byId("settings").addEventListener("click", () => chrome.runtime.openOptionsPage());
window.addEventListener("focus", showAccess);
await showAccess();

const { shortcut } = (await chrome.commands.getAll()).find(({ name }) => name === "choose") ?? {};
byId("choose").textContent = shortcut
  ? text("welcome_choose_or_key", shortcut)
  : text("welcome_choose");
