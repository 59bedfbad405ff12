import { describeServer } from "../shared/server.js";
import { changeSettings, readSettings } from "../shared/settings.js";
import { showState } from "../shared/toolbar.js";

const heading = /** @type {HTMLElement} */ (document.querySelector("h1"));
const detail = /** @type {HTMLElement} */ (document.querySelector("p"));
const port = /** @type {HTMLInputElement} */ (document.querySelector("input"));

async function refresh() {
  try {
    detail.textContent = await describeServer();
    heading.textContent = "EdgeVeil is filtering";
    showState(null);
  } catch (error) {
    detail.textContent = /** @type {Error} */ (error).message;
    heading.textContent = "Pictures stay covered";
    showState(detail.textContent);
  }
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  await changeSettings({ port: port.valueAsNumber });
  await refresh();
});

port.valueAsNumber = (await readSettings()).port;
await refresh();
