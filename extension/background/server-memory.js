// What is kept of the server from one life of the worker to the next.

import { rememberCommand } from "./start-command.js";
import { currentState } from "./state.js";

/** The fields of its health on which verdicts depend. */
const DECISIVE = [
  "model_digest",
  "network",
  "thresholds",
  "covert_model",
  "covert_threshold",
  "flag_covert",
  "second_opinion",
  "corrections",
];
/** These count only while the person leaves the strictness to the server. */
const STRICTNESS = ["strictness", "threshold"];

/**
 * Stores a new `serverRevision`, which has open pages judged again, if the server would now give
 * other verdicts. The first answer from an address needs none: the address is in the revision.
 * @param {string} address
 * @param {Health} health
 */
export function rememberServer(address, health) {
  return navigator.locks.request("server", async () => {
    const { settings } = await currentState();
    if (settings.address !== address) return;
    const { lastServer } = await chrome.storage.session.get("lastServer");
    const last = /** @type {Record<string, string> | undefined} */ (lastServer);
    // As text, since the storage reorders an object's keys.
    const facts = (/** @type {string[]} */ names) =>
      JSON.stringify(names.map((name) => Reflect.get(health, name)));
    const now = { address, models: facts(DECISIVE), strictness: facts(STRICTNESS) };
    const otherModels = last?.models !== now.models;
    const otherStrictness = last?.strictness !== now.strictness;
    if (last?.address !== address) {
      await chrome.storage.session.set({ lastServer: now });
    } else if (otherModels || (otherStrictness && settings.strictness === "server")) {
      await chrome.storage.session.set({ lastServer: now, serverRevision: crypto.randomUUID() });
    }
    // Only this machine is reached without https.
    if (address.startsWith("http:")) await rememberCommand(health.command);
  });
}
