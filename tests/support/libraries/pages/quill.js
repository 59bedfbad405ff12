import Quill from "quill";
import "quill/dist/quill.snow.css";
import { app, article, loaded } from "./shared.js";

let quill;
let changes = 0;

export async function start() {
  app.innerHTML = `<div>${article}</div>`;
  quill = new Quill(app.firstChild, { theme: "snow" });
  quill.on("text-change", () => changes++);
  await loaded();
}

export function use() {
  quill.insertText(0, "Typed. ");
}

export const saved = () => ({
  html: quill.root.innerHTML,
  semantic: quill.getSemanticHTML(),
  delta: quill.getContents().ops,
  changes,
});
