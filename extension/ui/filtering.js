import { includesSite } from "../shared/addresses.js";
import { isOn } from "../shared/settings.js";
import { text } from "../shared/text.js";

/**
 * A heading that says why a page is not filtered, or undefined if it is.
 * @param {import("../shared/settings.js").Settings} settings
 * @param {string | null} site
 * @param {{hasAccess?: boolean, pageAnswers: boolean}} browser
 */
export function whyNotFiltering(settings, site, { hasAccess = true, pageAnswers }) {
  const until = new Date(settings.pausedUntil).toLocaleTimeString([], { timeStyle: "short" });
  const allowed = site !== null && settings.allowedSites.some((entry) => includesSite(entry, site));
  /** @type {[applies: boolean, heading: string][]} */
  const exceptions = [
    [!settings.enabled, text("heading_off")],
    [!isOn(settings), text("heading_paused", until)],
    [allowed, text("heading_allowed")],
    [!hasAccess, text("heading_no_access")],
    [!pageAnswers, text("heading_closed_page")],
  ];
  return exceptions.find(([applies]) => applies)?.[1];
}
