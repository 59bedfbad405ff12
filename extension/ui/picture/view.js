// What the picture window says, and which buttons it has.

import { text } from "../../shared/text.js";
import { whyNotFiltering } from "../filtering.js";
import { byId, update } from "../page.js";

/**
 * @param {import("./candidates.js").Candidates} candidates
 * @param {import("../../shared/settings.js").Settings & {locked: string[]}} settings
 * @param {{site: string | null, pageAnswers: boolean}} page
 */
export function showPicture(candidates, settings, { site, pageAnswers }) {
  const exception = whyNotFiltering(settings, site, { pageAnswers });
  const all = exception ? [] : candidates.all;
  const chosen = exception ? undefined : candidates.chosen;
  const verdict = chosen?.verdict;
  const withheld = Boolean(verdict) && verdict?.outcome !== "passed";
  const revealed = withheld && Boolean(chosen?.revealed);
  const corrected = verdict?.reason === "correction";
  const correctable = Boolean(verdict?.fingerprint) && settings.allowCorrections;
  const mayAllow = site !== null && !settings.locked.includes("allowedSites");

  let heading = candidates.chosenIsGone ? "picture_gone" : "picture_none";
  if (verdict) heading = withheld ? "picture_covered" : "picture_shown";
  if (revealed) heading = "picture_revealed";
  update(byId("heading"), exception ?? text(heading));
  update(byId("reason"), verdict ? reasonFor(verdict) : "");
  byId("server-trouble").hidden = verdict?.reason !== "server";
  const place = chosen && all.length > 1 && all.indexOf(chosen) + 1;
  update(byId("place"), place ? text("picture_place", place, all.length) : "");

  const offered = {
    reveal: withheld && !revealed && settings.allowReveal,
    "cover-again": revealed,
    fine: correctable && withheld,
    cover: correctable && !(withheld && corrected),
    forget: correctable && Boolean(verdict?.corrections?.length),
    allow: verdict?.outcome === "unreadable" && mayAllow,
    next: all.length > (chosen ? 1 : 0),
  };
  for (const [id, shown] of Object.entries(offered)) byId(id).hidden = !shown;
  update(byId("allow"), text("popup_allow", site ?? ""));
  const forbidden = verdict && !(settings.allowReveal && settings.allowCorrections);
  const notes = [correctable && text("picture_note"), forbidden && text("managed")];
  update(byId("note"), notes.filter(Boolean).join(" "));
}

/** @param {Verdict} verdict */
function reasonFor({ outcome, reason, score }) {
  const percent =
    score?.toLocaleString([], { style: "percent", maximumSignificantDigits: 2 }) ?? "";
  if (reason === "correction") return text(outcome === "passed" ? "reason_fine" : "reason_always");
  if (reason) return text(`reason_${reason}`, percent);
  if (outcome !== "passed") return text("reason_pending");
  return percent ? text("reason_passed", percent) : text("reason_icon");
}
