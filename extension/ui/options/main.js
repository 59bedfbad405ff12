import { exportBackup, importBackup } from "../../shared/backup.js";
import { text } from "../../shared/text.js";
import { isLocked, lockEvents, offerLocking, unlock } from "../lock.js";
import { byId, followServer, onStoredChange, report, translate } from "../page.js";
import { showCorrections } from "./corrections.js";
import { showPassword } from "./password.js";
import { showSettings } from "./settings.js";

/** @type {Health | null} */
let health = null;

async function show() {
  const locked = await isLocked();
  await Promise.all([
    showSettings(locked, health),
    showCorrections(health?.network),
    showPassword(),
  ]);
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
offerLocking(byId("lock-now"));
lockEvents.addEventListener("change", show);
onStoredChange(show);
followServer((state) => {
  if (JSON.stringify(state.health) === JSON.stringify(health)) return;
  health = state.health;
  show();
});
await show();
