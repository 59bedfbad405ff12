// From a picture's file to its verdict: the server's answer, unless the person has corrected it.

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
 * @param {string} policy
 * @param {() => boolean} isWanted
 */
async function answerFor(file, policy, isWanted) {
  const key = `${policy} ${await digestOf(file)}`;
  const askers = remembered.get(key)?.askers ?? new Set();
  askers.add(isWanted);
  const answer =
    remembered.get(key)?.answer ?? submit(file, policy, () => [...askers].some((one) => one()));
  remembered.delete(key);
  remembered.set(key, { answer, askers });
  if (remembered.size > MAX_REMEMBERED) remembered.delete(remembered.keys().next().value ?? "");
  if (!(await answer)) remembered.delete(key);
  askers.delete(isWanted);
  return answer;
}

/**
 * @param {Bytes} file
 * @param {() => boolean} isWanted
 * @returns {Promise<Verdict>}
 */
export async function judge(file, isWanted) {
  // The server would refuse the whole batch that an empty file was in.
  if (!file.length) return UNREADABLE;
  const { policy, findCorrections } = await currentState();
  const answer = await answerFor(file, policy, isWanted);
  if (!answer) return { outcome: "waiting", reason: "server" };
  if (answer.status !== "ok") return UNREADABLE;

  const { network, fingerprint: hex, flagged, verdict } = answer;
  const scores = Object.fromEntries(
    Object.entries(answer.scores).filter(([, one]) => one !== null),
  );
  const fingerprint = hex ? { network, hex } : undefined;
  const facts = { fingerprint, scores };
  const corrections = fingerprint ? findCorrections(fingerprint, answer) : [];
  if (corrections.length || answer.decided_by === "correction") {
    const outcome = (corrections.at(-1)?.cover ?? flagged) ? "flagged" : "passed";
    return { outcome, reason: "correction", ...facts, corrections };
  }
  if (!flagged) return { outcome: "passed", score: scores.nsfw, ...facts };
  const score = verdict === "covert" ? scores.covert : scores.nsfw;
  return { outcome: "flagged", reason: /** @type {Category} */ (verdict), score, ...facts };
}
