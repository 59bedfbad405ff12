// The current file's picture and reasons. The picture is blurred again at the next file.

import { byId } from "../parts.js";
import { reasonsFor } from "./reasons.js";
import { causeOf, draw, pictureOf } from "./server.js";
import { sentence } from "./words.js";

const canvas = byId("picture", HTMLCanvasElement);
/** @type {{group?: Group, clear: boolean, time?: number}} */
let shown = { clear: false };
let forFile = new AbortController();
let forPicture = new AbortController();

/** @param {Group | undefined} group */
export function showDetails(group) {
  if (group === shown.group) return;
  forFile.abort();
  forFile = new AbortController();
  shown = { group, clear: false };
  byId("details").hidden = !group;
  if (!group) byId("review").classList.remove("open");
  byId("name").textContent = group?.[0].name ?? "";
  byId("reasons").replaceChildren(...(group ? reasonsFor(group, seek, forFile.signal) : []));
  showPicture();
}

export function toggleClear() {
  shown.clear = !shown.clear;
  showPicture();
}

export function blurAgain() {
  if (shown.clear) toggleClear();
}

/** @param {number} time */
function seek(time) {
  shown.time = time;
  showPicture();
}

async function showPicture() {
  forPicture.abort();
  forPicture = new AbortController();
  const { signal } = forPicture;
  const { group, clear, time } = shown;
  const item = group?.[0];
  canvas.width = 0;
  byId("region").hidden = byId("picture-trouble").hidden = true;
  byId("stage").hidden = byId("reveal").hidden = !item?.verdict;
  byId("reveal").textContent = clear ? "Blur again (V)" : "Show picture (V)";
  if (!item?.verdict) return;
  try {
    const { bitmap, width, height } = await pictureOf(item, { clear, time, signal });
    signal.throwIfAborted();
    draw(canvas, bitmap);
    bitmap.close();
    canvas.ariaLabel = `${item.name}, ${clear ? "not blurred" : "blurred"}`;
    byId("frame").style.setProperty("--shape", String(width / height));
    if (!item.region || time !== undefined) return;
    const [left, top, right, bottom] = item.region;
    const inset = [top / height, 1 - right / width, 1 - bottom / height, left / width];
    byId("region").style.inset = inset.map((share) => `${100 * share}%`).join(" ");
    byId("region").hidden = false;
  } catch (error) {
    if (signal.aborted) return;
    Object.assign(byId("picture-trouble"), {
      hidden: false,
      textContent: sentence(causeOf(error)),
    });
  }
}
