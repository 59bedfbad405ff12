// Deciding and moving, each of which can be undone.

import { make } from "../parts.js";
import { request } from "./server.js";
import { counted, pathOf } from "./words.js";

const MOST_REFUSALS_SHOWN = 5;

/**
 * @typedef {object} Action
 * @property {"decision" | "held"} field
 * @property {Decision | boolean} value
 * @property {string} done
 */
/** @type {Record<string, Action>} By the id of each one's button. */
export const ACTIONS = {
  fine: { field: "decision", value: "fine", done: "Marked fine" },
  flag: { field: "decision", value: "flag", done: "Flagged" },
  forget: { field: "decision", value: null, done: "Decision cleared" },
  hold: { field: "held", value: true, done: "Moved to quarantine" },
  restore: { field: "held", value: false, done: "Restored" },
};

/** @typedef {{field: Action["field"], values: [Item, Action["value"]][]}} Change */
/** @type {Change[]} What would undo each action, the newest last. */
const undoing = [];

export const canUndo = () => undoing.length > 0;

/**
 * @param {Action} action
 * @param {Item} item
 */
export const appliesTo = ({ field, value }, item) =>
  item[field] !== value && (field === "held" || !item.error);

/**
 * @param {Item[]} all
 * @param {States} states
 */
export function noteStates(all, { decisions, held, corrected }) {
  for (const [number, item] of all.entries()) {
    Object.assign(item, { number, decision: decisions[number], held: held[number] });
  }
  for (const [number, verdict] of corrected) Object.assign(all[number], verdict);
}

/**
 * @param {Action} action
 * @param {Item[]} chosen
 * @param {Item[]} all
 * @returns {Promise<string>} What happened.
 */
export async function act(action, chosen, all) {
  const { field, value, done } = action;
  const items = chosen.filter((item) => appliesTo(action, item));
  /** @type {Change["values"]} */
  const before = items.map((item) => [item, item[field]]);
  const refusals = await send({ field, values: items.map((item) => [item, value]) }, all);
  const values = before.filter(([item]) => !refusals.has(item));
  if (values.length) undoing.push({ field, values });
  return report(done, values.length, refusals);
}

/** @param {Item[]} all */
export async function undo(all) {
  const change = undoing[undoing.length - 1];
  const refusals = await send(change, all);
  undoing.pop();
  const message = report("Undone", change.values.length - refusals.size, refusals);
  return { message, first: change.values[0][0] };
}

export async function exportDecisions() {
  const response = await request("decisions.csv");
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: "decisions.csv" }).click();
  const leftOut = Number(response.headers.get("Left-Out"));
  const why =
    "edge-train takes no video, document, covert verdict, changed or missing file, " +
    "or name that CSV cannot hold";
  const note = leftOut ? ` Left out: ${counted(leftOut, "decision")}, since ${why}.` : "";
  return `Exported decisions.csv, for edge-train.${note}`;
}

/**
 * @param {Change} change
 * @param {Item[]} all
 */
async function send({ field, values }, all) {
  const body = values.map(([item, value]) => [item.number, value]);
  /** @type {States & {refusals: [number, string][]}} */
  const answer = await (await request(field === "held" ? "held" : "decisions", { body })).json();
  noteStates(all, answer);
  return new Map(answer.refusals.map(([number, cause]) => [all[number], cause]));
}

/**
 * @param {string} done
 * @param {number} count
 * @param {Map<Item, string>} refusals
 */
function report(done, count, refusals) {
  const lines = count ? [`${done}: ${counted(count)}.`] : [];
  if (refusals.size) lines.push(`${counted(refusals.size)} stayed as before:`);
  const causes = [...refusals].map(([item, cause]) => `${pathOf(item)}: ${cause}.`);
  return [...lines, ...causes.slice(0, MOST_REFUSALS_SHOWN)].join("\n");
}
