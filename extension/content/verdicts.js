/** @type {Verdict} */
export const PENDING = { outcome: "waiting" };
/** @type {Verdict} */
export const NO_SERVER = { outcome: "waiting", reason: "server" };
/** @type {Verdict} */
export const PASSED = { outcome: "passed" };
/** @type {Verdict} */
export const ABSENT = { outcome: "absent" };
/** @type {Verdict} */
export const UNREADABLE = { outcome: "unreadable", reason: "unreadable" };
/** @type {Verdict} */
export const PROTECTED = { outcome: "unreadable", reason: "protected" };

const WORST_FIRST = ["flagged", "waiting", "unreadable", "absent", "passed"];

/** @param {Verdict[]} verdicts */
export function worstOf(verdicts) {
  const rank = (/** @type {Verdict} */ { outcome }) => WORST_FIRST.indexOf(outcome);
  return verdicts.toSorted((a, b) => rank(a) - rank(b))[0];
}

/** @param {Verdict} [verdict] */
export const isDecided = (verdict) =>
  verdict?.outcome === "passed" || verdict?.outcome === "flagged";

/** Anything shorter than this on both sides is an icon, and is shown unjudged. */
export const ICON_PX = 32;

/** @param {Size} size */
export const isIconSize = ({ width, height }) => width < ICON_PX && height < ICON_PX;
