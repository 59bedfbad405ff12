// Why a file was flagged, as elements.

import { make, scoreList, verdictBadge } from "../parts.js";
import { causeOf, request } from "./server.js";
import { clockTime, dateOf, pathOf, sentence } from "./words.js";

const MOST_LISTED = 30;
const DECIDED_BY = new Map([
  ["model", "by the model"],
  ["second_opinion", "with a second opinion"],
  ["correction", "by a correction"],
]);

/**
 * @param {Group} group
 * @param {(time: number) => void} onSeek
 * @param {AbortSignal} signal
 */
export function reasonsFor(group, onSeek, signal) {
  const [item] = group;
  const { scores, segments, error, highest } = item;
  const decidedBy = DECIDED_BY.get(item.decided_by ?? "") ?? "";
  const facts = Object.entries({
    Folder: item.folder,
    Part: item.part,
    Region: item.region && "The outlined part gave the scores",
    Time: item.time !== undefined && clockTime(item.time),
    Briefly: scores && !item.flagged && highest > Number(scores.nsfw) && highest.toFixed(3),
    Found: item.since && dateOf(item.since),
    "You said": item.decision,
  }).flatMap(([name, value]) => (value ? [make("dt", {}, name), make("dd", {}, value)] : []));
  return [
    make("p", { className: "row" }, verdictBadge(item), decidedBy),
    ...(error ? [make("p", {}, sentence(error))] : []),
    ...(scores ? [scoreList(scores)] : []),
    make("dl", {}, ...facts),
    ...(segments?.length ? timeline(segments, onSeek) : []),
    ...(group.length > 1 ? copies(group) : []),
    ...(typeof scores?.covert === "number" ? [covertShares(item, signal)] : []),
  ];
}

/**
 * It runs to a little past the last segment, since a record does not have the video's length.
 * @param {Segment[]} segments
 * @param {(time: number) => void} onSeek
 */
function timeline(segments, onSeek) {
  const length = 1.1 * segments[segments.length - 1].end;
  const line = make("div", { className: "timeline", ariaHidden: "true" });
  for (const { start, end } of segments) {
    const { style } = line.appendChild(make("span", { onclick: () => onSeek((start + end) / 2) }));
    style.left = `${(100 * start) / length}%`;
    style.width = `${(100 * (end - start)) / length}%`;
  }
  const buttons = segments.slice(0, MOST_LISTED).map(({ start, end, verdict, score }) => {
    const text = `${clockTime(start)} to ${clockTime(end)}, ${verdict} ${score.toFixed(2)}`;
    return make("button", { type: "button", onclick: () => onSeek((start + end) / 2) }, text);
  });
  return [make("h3", {}, "Segments"), line, make("div", { className: "row" }, ...buttons)];
}

/** @param {Group} group */
function copies(group) {
  const paths = group.slice(0, MOST_LISTED).map(pathOf);
  if (group.length > MOST_LISTED) paths.push(`and ${group.length - MOST_LISTED} more`);
  const list = make("ul", {}, ...paths.map((path) => make("li", {}, path)));
  return [make("h3", {}, `${group.length} copies, decided and moved together`), list];
}

/**
 * @param {Item} item
 * @param {AbortSignal} signal
 */
function covertShares(item, signal) {
  const body = make("div", { className: "quiet" }, "Working it out…");
  const details = make("details", {}, make("summary", {}, "What made up the covert score"), body);
  details.open = item.verdict === "covert";

  async function fill() {
    /** @type {Covert} */
    const { score, base, kernels } = await (
      await request(`items/${item.number}/covert`, { signal })
    ).json();
    const shares = Object.entries(kernels).sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));
    const rows = [["a regular photo", base], ...shares].flatMap(([name, share]) => [
      make("dt", {}, String(name)),
      make("dd", {}, `${Number(share) < 0 ? "" : "+"}${Number(share).toFixed(2)}`),
    ]);
    const differs = Math.abs(score - Number(item.scores?.covert)) > 0.02;
    const whose = differs ? ", which the default model gives what is shown here" : "";
    body.replaceChildren(
      make("p", {}, `These log-odds add up to a score of ${score.toFixed(3)}${whose}.`),
      make("dl", {}, ...rows),
      make("p", {}, "It says how much this looks like surveillance, and nothing about consent."),
    );
  }
  const onOpen = () => fill().catch((error) => body.replaceChildren(sentence(causeOf(error))));
  details.addEventListener("toggle", onOpen, { once: true });
  return details;
}
