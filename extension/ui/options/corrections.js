import { changeCorrections, readCorrections } from "../../shared/corrections.js";
import { readSettings } from "../../shared/settings.js";
import { text } from "../../shared/text.js";
import { byId } from "../page.js";
import { listCorrections } from "./corrections-list.js";

/** @param {string | undefined} current The server's network, if it is known. */
export async function showCorrections(current) {
  const { allowCorrections } = await readSettings();
  const corrections = await readCorrections();
  listCorrections(corrections, current);
  const byNetwork = Map.groupBy(corrections, ({ network }) => network);
  const rows = [...byNetwork].map(([network, entries]) => {
    const covered = entries.filter(({ cover }) => cover).length;
    const known = network === current ? "active" : "inactive";
    const state = allowCorrections ? (current ? known : "unknown") : "forbidden";
    const summary = text("corrections_row", entries.length - covered, covered, network);
    return row(network, `${summary} ${text(`corrections_${state}`)}`);
  });
  byId("corrections").replaceChildren(...(rows.length ? rows : [text("corrections_none")]));
}

/**
 * @param {string} network
 * @param {string} description
 */
function row(network, description) {
  const label = Object.assign(document.createElement("span"), { textContent: description });
  const clear = Object.assign(document.createElement("button"), {
    type: "button",
    textContent: text("corrections_clear"),
    ariaLabel: text("corrections_clear_label", network),
  });
  clear.addEventListener("click", () => {
    if (!confirm(text("corrections_confirm", network))) return;
    changeCorrections((entries) => entries.filter((entry) => entry.network !== network));
  });
  const line = Object.assign(document.createElement("div"), { className: "row spread" });
  line.append(label, clear);
  return line;
}
