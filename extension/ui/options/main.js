import { exportBackup, importBackup } from "../../shared/backup.js";
import { text } from "../../shared/text.js";
import { isLocked, lockEvents, unlock } from "../lock.js";
import { byId, followServer, report, translate, update } from "../page.js";
import { showCorrections } from "./corrections.js";
import { showPassword } from "./password.js";
import { showSettings } from "./settings.js";

/** @type {string | undefined} The server's, once it has answered. */
let network;

async function show() {
  const locked = await isLocked();
  await Promise.all([showSettings(locked), showCorrections(network), showPassword()]);
  byId("locked").hidden = !locked;
  byId("all", HTMLFieldSetElement).disabled = locked;
}

byId("export").addEventListener("click", async () => {
  const href = URL.createObjectURL(new Blob([await exportBackup()], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: "edgeveil.json" }).click();
});

const picker = byId("file", HTMLInputElement);
byId("import").addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  const [file] = picker.files ?? [];
  picker.value = "";
  report(byId("backup-result"), async () => {
    // The page may have locked itself while the file was being chosen.
    if (!(await unlock())) return "";
    const refused = await importBackup(file);
    return refused.length ? text("imported_partly", refused.join(", ")) : text("imported");
  });
});

translate();
byId("unlock").addEventListener("click", unlock);
lockEvents.addEventListener("change", show);
chrome.storage.onChanged.addListener(show);
followServer((description, usable, health) => {
  update(byId("server"), description);
  byId("server").className = usable ? "" : "warning";
  byId("covert-off").hidden = !health || Boolean(health.covert_model);
  if (health?.network === network) return;
  network = health?.network;
  showCorrections(network);
});
await show();
