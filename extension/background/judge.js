// From a picture's files to its verdict: the server's answer, then the person's own choices.

import { submit } from "./batches.js";
import { serverEvents } from "./server.js";
import { currentState, digestOf } from "./state.js";

const MAX_REMEMBERED = 2000;
/** @type {Verdict} */
const UNREADABLE = { outcome: "unreadable", reason: "unreadable" };

/** @typedef {import("./batches.js").Answer} Answer */
/** @typedef {{answer: Promise<Answer | null>, askers: Set<() => boolean>}} Question */
/** @type {Map<string, Question>} By content, since an address can change pictures. */
const remembered = new Map();

// It may have come back with another model or threshold.
serverEvents.addEventListener("change", () => remembered.clear());

/**
 * @param {Bytes} file
 * @param {string} strictness
 * @param {() => boolean} isWanted
 */
async function answerFor(file, strictness, isWanted) {
  const key = `${strictness} ${await digestOf(file)}`;
  const askers = remembered.get(key)?.askers ?? new Set();
  askers.add(isWanted);
  const answer =
    remembered.get(key)?.answer ?? submit(file, strictness, () => [...askers].some((one) => one()));
  remembered.delete(key);
  remembered.set(key, { answer, askers });
  if (remembered.size > MAX_REMEMBERED) remembered.delete(remembered.keys().next().value ?? "");
  if (!(await answer)) remembered.delete(key);
  askers.delete(isWanted);
  return answer;
}

/**
 * @param {Bytes[]} views Of one picture. The worst counts, and the first identifies it.
 * @param {() => boolean} isWanted
 * @returns {Promise<Verdict>}
 */
export async function judge(views, isWanted) {
  // The server would refuse the whole batch that an empty file was in.
  if (views.some((view) => !view.length)) return UNREADABLE;
  const { settings, findCorrection } = await currentState();
  const asked = await Promise.all(
    views.map((view) => answerFor(view, settings.strictness, isWanted)),
  );
  const answers = asked.filter((answer) => answer !== null);
  if (answers.length < views.length) return { outcome: "waiting", reason: "server" };
  if (answers.some(({ status }) => status !== "ok")) return UNREADABLE;

  const [{ network, fingerprint: hex, match_bits, scores }] = answers;
  const fingerprint = hex ? { network, hex } : undefined;
  const correction = fingerprint && findCorrection(fingerprint, match_bits);
  if (correction) {
    return { outcome: correction.cover ? "flagged" : "passed", reason: "correction", fingerprint };
  }
  const covering = answers.flatMap((answer) => {
    const reason = reasonToCover(answer, settings);
    return reason === null ? [] : [{ reason, score: answer.scores[reason] }];
  });
  const worst = covering.find(({ reason }) => reason === "explicit") ?? covering[0];
  if (!worst) return { outcome: "passed", score: scores.explicit, fingerprint };
  return { outcome: "flagged", ...worst, fingerprint };
}

/**
 * @param {Answer} answer
 * @param {import("../shared/settings.js").Settings} settings
 * @returns {Category | null}
 */
function reasonToCover({ flagged, verdict, categories }, settings) {
  if (flagged) return /** @type {Category} */ (verdict);
  const applies = (/** @type {Category} */ one) => verdict === one || categories?.includes(one);
  if (settings.coverCovert && applies("covert")) return "covert";
  return settings.coverSuggestive && applies("suggestive") ? "suggestive" : null;
}
