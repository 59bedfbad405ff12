// The HTTP API, and whether it can be used.

import { joinBytes } from "../shared/bytes.js";
import { text } from "../shared/text.js";
import { rememberServer } from "./server-memory.js";
import { howToStart } from "./start-command.js";
import { currentState } from "./state.js";

const HEALTH_TIMEOUT_MS = 3000;
const BATCH_TIMEOUT_MS = 10_000;
/** A large file may take long to reach another machine. */
const MIN_BYTES_PER_MS = 500;
/** A server that fails on pictures may well say that it is healthy. */
const FAILURE_STANDS_MS = 5000;

/**
 * @typedef {object} Result
 * @property {"ok" | "error"} status
 * @property {Category | "safe"} verdict
 * @property {boolean} flagged
 * @property {Scores} scores
 * @property {string} decided_by
 * @property {Scores} [needed_to_clear]
 * @property {string | null} [fingerprint]
 */
/** @typedef {{network: string, threshold: number, match_bits: number, sure_bits: number}} Facts */
/** @typedef {Facts & {results: Result[]}} Batch */

class ServerError extends Error {
  /**
   * @param {string} key
   * @param {...string} values
   */
  constructor(key, ...values) {
    super(text(key, ...values));
    this.key = key;
  }
}

/** @type {ServerState} */
let state = { problem: null, health: null };
let failedAt = -Infinity;
/** @type {Promise<ServerState> | null} */
let checking = null;

/** Dispatches "change"; "problem" whenever one is met, new or not; and "judged" after a batch. */
export const serverEvents = new EventTarget();

/** @param {ServerState} next */
function note(next) {
  const changed = JSON.stringify(next) !== JSON.stringify(state);
  state = next;
  if (changed) serverEvents.dispatchEvent(new Event("change"));
  if (next.problem) serverEvents.dispatchEvent(new Event("problem"));
}

/**
 * @param {unknown} error
 * @returns {Promise<ServerState>}
 */
async function stateAfter(error) {
  const { key, message } = /** @type {ServerError} */ (error);
  const start = key === "server_down" ? await howToStart() : undefined;
  return { problem: message, health: null, start };
}

/**
 * @param {string} path
 * @param {number} timeout
 * @param {Bytes} [body]
 */
async function call(path, timeout, body) {
  const { address, token } = (await currentState()).settings;
  const signal = AbortSignal.timeout(Math.ceil(timeout));
  const response = await fetch(address + path, {
    method: body ? "POST" : "GET",
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    credentials: "omit",
    cache: "no-store",
    redirect: "error",
    body,
    signal,
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (signal.aborted) throw new ServerError("server_slow", address);
  if (!response) {
    throw new ServerError(address.startsWith("https:") ? "server_remote" : "server_down", address);
  }
  if (response.status === 401) throw new ServerError("server_token", address);
  if (answer?.status === "error") throw new ServerError("server_failed", String(answer.error));
  if (!response.ok || answer?.status !== "ok") throw new ServerError("server_stranger", address);
  return { answer, address };
}

/** @returns {Promise<ServerState>} */
async function askHealth() {
  try {
    const { answer, address } = await call("/v1/health", HEALTH_TIMEOUT_MS);
    if (!answer.model) throw new ServerError("server_stranger", address);
    if (!("allow_suggestive" in answer)) throw new ServerError("server_old", address);
    await rememberServer(address, answer);
    const failing = performance.now() - failedAt < FAILURE_STANDS_MS;
    return { problem: failing ? state.problem : null, health: answer };
  } catch (error) {
    return stateAfter(error);
  }
}

/** @returns {Promise<ServerState>} */
export async function checkServer() {
  checking ??= askHealth();
  const mine = checking;
  const next = await mine;
  // An answer from an address that has been changed meanwhile is not noted.
  if (checking === mine) {
    checking = null;
    note(next);
  }
  return next;
}

/** Asks the server only if it is not known to be up. */
export const serverState = async () => (state.health ? state : checkServer());

/** For when its address or token has changed. */
export function forgetServer() {
  state = { ...state, health: null };
  failedAt = -Infinity;
  checking = null;
}

/**
 * @param {Bytes[]} files
 * @param {string} policy As a query.
 * @returns {Promise<Batch | null>} Null, with the problem noted, if the server gave no verdicts.
 */
export async function classify(files, policy) {
  const query = `lengths=${files.map((file) => file.length).join()}&${policy}`;
  const body = joinBytes(files);
  try {
    const timeout = BATCH_TIMEOUT_MS + body.length / MIN_BYTES_PER_MS;
    const { answer, address } = await call(`/v1/batch?${query}`, timeout, body);
    /** @param {Result} result */
    const isResult = (result) => result?.status === "error" || typeof result?.flagged === "boolean";
    if (answer.results?.length !== files.length || !answer.results.every(isResult)) {
      throw new ServerError("server_stranger", address);
    }
    // A server without this score ignores the policy, and passes suggestive pictures.
    if (answer.results.some((/** @type {Result} */ { scores }) => scores && !("nsfw" in scores))) {
      throw new ServerError("server_old", address);
    }
    failedAt = -Infinity;
    note({ problem: null, health: state.health });
    serverEvents.dispatchEvent(new Event("judged"));
    return answer;
  } catch (error) {
    const { key } = /** @type {ServerError} */ (error);
    if (key !== "server_down" && key !== "server_remote") failedAt = performance.now();
    note(await stateAfter(error));
    return null;
  }
}
