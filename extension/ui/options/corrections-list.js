// Each correction, the newest first, a page at a time.

import { forgetCorrections, timeOf } from "../../shared/corrections.js";
import { text } from "../../shared/text.js";
import { byId, update } from "../page.js";

/** @typedef {import("../../shared/corrections.js").Correction} Correction */

const PAGE_SIZE = 10;
const DATE = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "medium" });

const list = byId("corrections-list");
const date = byId("corrections-date", HTMLInputElement);
/** @type {Correction[]} */
let entries = [];
/** @type {string | undefined} */
let activeNetwork;
let first = 0;

/**
 * @param {Correction[]} corrections The oldest first.
 * @param {string | undefined} network The server's, if it is known.
 */
export function listCorrections(corrections, network) {
  entries = corrections.toReversed();
  activeNetwork = network;
  showFrom(first);
}

/** @param {number} index */
function showFrom(index) {
  const paged = entries.length > PAGE_SIZE;
  first = paged ? Math.max(0, index < entries.length ? index : entries.length - PAGE_SIZE) : 0;
  const shown = entries.slice(first, first + PAGE_SIZE);
  const focused = [...list.children].findIndex((row) => row.contains(document.activeElement));
  list.replaceChildren(...shown.map(row));
  // The keyboard keeps its place when the row that it was on is forgotten.
  list.children[Math.min(focused, shown.length - 1)]?.querySelector("button")?.focus();

  const end = first + shown.length;
  const range = [first + 1, end, entries.length].map((count) => count.toLocaleString());
  byId("corrections-pages").hidden = !paged;
  update(byId("corrections-range"), text("corrections_range", ...range));
  byId("newer", HTMLButtonElement).disabled = first === 0;
  byId("older", HTMLButtonElement).disabled = end === entries.length;
}

/** @param {Correction} correction */
function row(correction) {
  const when = correction.date ? DATE.format(timeOf(correction)) : text("corrections_undated");
  const kind = text(correction.cover ? "corrections_cover" : "corrections_fine");
  const inactive = activeNetwork && correction.network !== activeNetwork;
  const what = inactive ? text("corrections_entry_inactive", kind) : kind;
  const forget = Object.assign(document.createElement("button"), {
    type: "button",
    textContent: text("forget"),
    ariaLabel: text("corrections_forget_label", when, what),
  });
  // The second click of a double click would land on the row that has moved up.
  forget.addEventListener("click", ({ detail }) => detail < 2 && forgetCorrections([correction]));
  const line = Object.assign(document.createElement("li"), { className: "row spread" });
  for (const textContent of [when, what]) {
    line.append(Object.assign(document.createElement("span"), { textContent }));
  }
  line.append(forget);
  return line;
}

byId("newer").addEventListener("click", () => showFrom(first - PAGE_SIZE));
byId("older").addEventListener("click", () => showFrom(first + PAGE_SIZE));
date.addEventListener("change", () => {
  const endOfDay = date.value ? new Date(`${date.value}T23:59:59.999`).getTime() : Infinity;
  const index = entries.findIndex((entry) => timeOf(entry) <= endOfDay);
  showFrom(index < 0 ? entries.length : index);
});
