import { app, article, filler, loaded } from "./shared.js";

const changes = [];

export async function start() {
  const banner = `<p style="height: 120px; width: 180px; background: url(${filler(1)}) 0 / cover">`;
  app.innerHTML = `<div contenteditable spellcheck="false">${article}${banner}</div>`;
  // An editor saves a draft whenever this fires.
  new MutationObserver((records) =>
    changes.push(...records.map(({ type, attributeName }) => attributeName ?? type)),
  ).observe(app, { subtree: true, attributes: true, childList: true, characterData: true });
  await loaded();
}

/** The browser's editing commands copy computed styles into what they move. */
export async function use() {
  getSelection().collapse(app.querySelectorAll("p")[1], 0);
  document.execCommand("delete");
  getSelection().removeAllRanges();
  app.firstChild.blur();
  await loaded();
}

export const saved = () => ({ html: app.firstChild.innerHTML, changes });
