import { createElement as h } from "react";
import { createRoot } from "react-dom/client";
import { List } from "react-window";
import { app, crossOrigin, filler, loaded, photo, until } from "./shared.js";

const ROW_HEIGHT = 220;
const PHOTO_ROW = 13;

function Row({ index, style }) {
  const src = index === PHOTO_ROW ? photo : filler(index + 1);
  const image = h("img", { crossOrigin, src, alt: "", width: 300, height: 200 });
  return h("div", { style, id: `post-${index}` }, image, `Post ${index}`);
}

async function shown(row) {
  await until(() => document.getElementById(`post-${row}`));
  await loaded();
}

export async function start() {
  const rows = { rowComponent: Row, rowCount: 1000, rowHeight: ROW_HEIGHT, rowProps: {} };
  const style = { width: 600, height: 500 };
  createRoot(app).render(h(List, { ...rows, overscanCount: 1, style }));
  await shown(3);
}

export async function use() {
  for (let row = 3; row < PHOTO_ROW; row += 3) {
    app.firstChild.scrollTop = row * ROW_HEIGHT;
    await shown(row + 3);
  }
}
