// The HTTP API. Pictures go to loopback and nowhere else.

import { readSettings } from "./settings.js";

const TIMEOUT_MS = 20_000;
const REFUSED_PICTURE = [400, 413, 422];

/** The server gave no usable answer. The message says why, for the person. */
export class ServerError extends Error {}

/**
 * @param {string} path
 * @param {Blob} [body]
 * @returns {Promise<{status: number, answer: Record<string, unknown>, port: number}>}
 */
async function call(path, body) {
  const { port } = await readSettings();
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(`http://127.0.0.1:${port}${path}`, {
    method: body ? "POST" : "GET",
    credentials: "omit",
    redirect: "error",
    body,
    signal,
  }).catch(() => {
    throw new ServerError(
      signal.aborted
        ? `The server on port ${port} is not answering.`
        : `The server is not running on port ${port}. Start it with edge-serve.`,
    );
  });
  const answer = await response.json().catch(() => null);
  if (answer?.status !== "ok" && answer?.status !== "error") {
    throw new ServerError(`The program on port ${port} is not EdgeVeil's server.`);
  }
  return { status: response.status, answer, port };
}

/** @returns {Promise<string>} The server's model and strictness. */
export async function describeServer() {
  const { answer, port } = await call("/v1/health");
  if (!answer.model) throw new ServerError(`The program on port ${port} is not EdgeVeil's server.`);
  return `${answer.model}, ${answer.precision}, ${answer.strictness}`;
}

/**
 * @param {Blob} picture
 * @returns {Promise<Outcome>}
 */
export async function classify(picture) {
  const { status, answer } = await call("/v1/classify", picture);
  if (REFUSED_PICTURE.includes(status)) return "unreadable";
  if (status !== 200 || typeof answer.flagged !== "boolean") {
    throw new ServerError(`The server failed: ${answer.error ?? "it gave no verdict"}.`);
  }
  return answer.flagged ? "flagged" : "passed";
}
