// The filters above the grid, and the slider.

import { byId } from "../parts.js";
import { counted, dateOf } from "./words.js";

const MOST_FOLDERS = 500;
const [verdict, folder, since] = ["verdict", "folder", "since"].map((id) =>
  byId(id, HTMLSelectElement),
);

/**
 * @param {Scan} scan
 * @param {() => void} onChange
 */
export function makeFilters(scan, onChange) {
  const { items } = scan;
  const verdicts = distinct(items.map((item) => item.verdict));
  verdict.append(new Option("Any", ""), ...verdicts.map((one) => new Option(one)));
  folder.append(new Option("All", ""), ...foldersOf(items).map((one) => new Option(one, one)));
  /** @type {(date: string, index: number) => HTMLOptionElement} */
  const dated = (date, index) =>
    new Option(index ? `Since ${dateOf(date)}` : `Newest, found ${dateOf(date)}`, date);
  since.append(new Option("Any time", ""), ...scan.later_scans.map(dated));
  since.disabled = since.length === 1;
  for (const select of [verdict, folder, since]) select.addEventListener("change", onChange);
  makeSlider(scan);
}

/** @param {Item} item */
export function passesFilters(item) {
  return (
    (!verdict.value || item.verdict === verdict.value) &&
    (!folder.value || `${item.folder}/`.startsWith(`${folder.value}/`)) &&
    (item.since ?? "") >= since.value
  );
}

/** @param {Item} item */
export const isNew = (item) => since.length > 1 && item.since === since.options[1].value;

/** @param {(string | undefined)[]} values */
const distinct = (values) => [...new Set(values.map((one) => one ?? ""))].filter(Boolean).sort();

/**
 * With the folders above them, as deep as makes a list that can be used.
 * @param {Item[]} items
 */
function foldersOf(items) {
  const paths = distinct(items.map((item) => item.folder)).map((one) => one.split("/"));
  /** @type {string[]} */
  let folders = [];
  for (let depth = 1; paths.some((parts) => parts.length >= depth); depth++) {
    const deeper = distinct([...folders, ...paths.map((parts) => parts.slice(0, depth).join("/"))]);
    if (deeper.length > MOST_FOLDERS && folders.length) break;
    folders = deeper;
  }
  return folders;
}

/** @param {Scan} scan */
function makeSlider({ threshold, flagged_by_threshold: counts }) {
  const slider = byId("threshold", HTMLInputElement);
  function show() {
    const count = counts[Math.round(slider.valueAsNumber * (counts.length - 1))];
    slider.ariaValueText = `${slider.value} would flag ${counted(count)}`;
    byId("would-flag").textContent = `${slider.ariaValueText}, before corrections`;
  }
  slider.valueAsNumber = threshold;
  slider.addEventListener("input", show);
  show();
}
