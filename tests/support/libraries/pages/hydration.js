import { createElement as h, useEffect } from "react";
import { hydrateRoot } from "react-dom/client";
import { renderToString } from "react-dom/server";
import { app, crossOrigin, filler, loaded, photo } from "./shared.js";

const errors = [];

function Article({ onHydrated }) {
  useEffect(() => void onHydrated(), [onHydrated]);
  const banner = { width: 180, height: 120, background: `url(${filler(1)}) 0 / cover` };
  return h(
    "article",
    { style: { background: "linear-gradient(white, #eef)" } },
    h("img", { crossOrigin, src: photo, alt: "", width: 300, height: 200 }),
    h("p", { style: banner }, "A banner"),
    h("canvas", { width: 60, height: 40 }),
  );
}

export async function start() {
  app.innerHTML = renderToString(h(Article));
  await loaded();
}

/** A site's scripts often come after its pictures. React reports attributes on the console. */
export const use = () =>
  new Promise((onHydrated) => {
    const onRecoverableError = (error) => errors.push(error.message);
    hydrateRoot(app, h(Article, { onHydrated }), { onRecoverableError });
  });

export const saved = () => errors;
