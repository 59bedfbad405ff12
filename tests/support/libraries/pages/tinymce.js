import { app, article, loaded } from "./shared.js";

let editor;

export async function start() {
  // It finds its theme, skin and icons beside its own script, so it is not bundled.
  const script = Object.assign(document.createElement("script"), {
    src: "/tinymce/tinymce.min.js",
  });
  await new Promise((onload) => document.head.append(Object.assign(script, { onload })));
  app.innerHTML = "<textarea id=text></textarea>";
  app.firstChild.value = article;
  [editor] = await window.tinymce.init({ selector: "#text", license_key: "gpl", height: 500 });
  await loaded(editor.getBody());
}

/** It looks for changes whenever it considers an undo step, as when it loses the focus. */
export function use() {
  editor.undoManager.add();
}

export const saved = () => ({
  content: editor.getContent(),
  raw: editor.getContent({ format: "raw" }),
  dirty: editor.isDirty(),
  canUndo: editor.undoManager.hasUndo(),
});
