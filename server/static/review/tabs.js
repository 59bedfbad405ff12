// Which tab each file is on.

import { byId, make } from "../parts.js";

/** Each tab's title, and what it says when it is empty. */
export const TABS = {
  flagged: ["Flagged", "Nothing is flagged."],
  near: ["Near misses", "Nothing came near the threshold."],
  unreadable: ["Unreadable", "Every file could be read."],
  fine: ["Fine", "Nothing has been marked fine."],
  held: ["Quarantine", "Nothing is in quarantine."],
};
/** @typedef {keyof typeof TABS} Tab */

const NAMES = /** @type {Tab[]} */ (Object.keys(TABS));

/**
 * @param {Item} item
 * @returns {Tab}
 */
export function tabOf({ held, verdict, decision, flagged, decided_by }) {
  if (held) return "held";
  if (!verdict) return "unreadable";
  if (decision) return decision === "fine" ? "fine" : "flagged";
  if (flagged) return "flagged";
  return decided_by === "correction" ? "fine" : "near";
}

/** @param {(tab: Tab) => void} onChoice */
export function makeTabs(onChoice) {
  for (const [index, name] of NAMES.entries()) {
    const tab = make("button", { type: "button", role: "tab", id: `tab-${name}` });
    tab.setAttribute("aria-controls", "list");
    tab.addEventListener("click", () => onChoice(name));
    tab.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (!step) return;
      const next = NAMES[(index + step + NAMES.length) % NAMES.length];
      onChoice(next);
      byId(`tab-${next}`).focus();
    });
    byId("tabs").append(tab);
  }
}

/**
 * @param {Item[]} items
 * @param {Tab} current
 */
export function showTabs(items, current) {
  const byTab = Map.groupBy(items, tabOf);
  for (const name of NAMES) {
    Object.assign(byId(`tab-${name}`), {
      textContent: `${TABS[name][0]} ${(byTab.get(name)?.length ?? 0).toLocaleString("en")}`,
      ariaSelected: String(name === current),
      tabIndex: name === current ? 0 : -1,
    });
  }
  byId("list").setAttribute("aria-labelledby", `tab-${current}`);
}
