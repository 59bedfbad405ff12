// Files that come while the server is busy go to it together. A lone one does not wait.

import { classify } from "./server.js";

const IN_FLIGHT = 2;
const MAX_FILES = 4;
/** A larger file goes alone, so that it holds up no other. */
const MAX_BYTES = 2 << 20;

/** @typedef {Omit<import("./server.js").Batch, "results"> & import("./server.js").Result} Answer */
/**
 * @typedef {object} Waiting
 * @property {Bytes} file
 * @property {string} policy
 * @property {() => boolean} isWanted
 * @property {(answer: Answer | null) => void} resolve
 */
/** @type {Waiting[]} */
let waiting = [];
let inFlight = 0;

/**
 * @param {Bytes} file
 * @param {string} policy
 * @param {() => boolean} isWanted
 * @returns {Promise<Answer | null>} Null if the server gave none, or it was no longer wanted.
 */
export function submit(file, policy, isWanted) {
  return new Promise((resolve) => {
    waiting.push({ file, policy, isWanted, resolve });
    send();
  });
}

async function send() {
  if (inFlight >= IN_FLIGHT) return;
  for (const { isWanted, resolve } of waiting) if (!isWanted()) resolve(null);
  waiting = waiting.filter(({ isWanted }) => isWanted());
  if (!waiting.length) return;
  const { policy } = waiting[0];
  let bytes = 0;
  const end = waiting.findIndex((next, index) => {
    bytes += next.file.length;
    return index > 0 && (index === MAX_FILES || bytes > MAX_BYTES || next.policy !== policy);
  });
  const batch = waiting.splice(0, end < 0 ? waiting.length : end);
  inFlight += 1;
  const answer = await classify(
    batch.map(({ file }) => file),
    policy,
  );
  inFlight -= 1;
  if (answer) {
    const { results, ...common } = answer;
    for (const [index, { resolve }] of batch.entries()) resolve({ ...common, ...results[index] });
  } else {
    // The rest would each wait out a time-out too. Their frames ask again.
    for (const { resolve } of [...batch, ...waiting.splice(0)]) resolve(null);
  }
  send();
}
