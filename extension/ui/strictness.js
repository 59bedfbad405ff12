import { text } from "../shared/text.js";
import { update } from "./page.js";

/** @param {HTMLSelectElement} select */
export function offerStrictness(select) {
  for (const level of ["server", "relaxed", "balanced", "strict"]) {
    select.add(new Option(text(`strictness_${level}`), level));
  }
}

/** @param {Health} health */
const levelOf = ({ strictness }) => text(`strictness_${strictness}`).toLocaleLowerCase();

/** @param {Health} health */
const thresholdOf = ({ threshold }) =>
  Number(threshold).toLocaleString([], { style: "percent", maximumSignificantDigits: 2 });

/**
 * Names the server's own level in the first choice; or its threshold, if that is not the level's.
 * @param {HTMLSelectElement} select
 * @param {Health | null} health
 */
export function showServerStrictness(select, health) {
  if (!health) return update(select.options[0], text("strictness_server"));
  const usual = health.thresholds?.[health.strictness] ?? health.threshold;
  const threshold = text("strictness_server_threshold", thresholdOf(health));
  const own = usual === health.threshold ? levelOf(health) : threshold;
  update(select.options[0], text("strictness_server_known", own));
}

/** @param {Health} health */
export const describeServerStrictness = (health) =>
  text("strictness_server_help", levelOf(health), thresholdOf(health));
