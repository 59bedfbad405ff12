import PhotoSwipe from "photoswipe";
import Lightbox from "photoswipe/lightbox";
import "photoswipe/style.css";
import { app, files, loaded, name, photo, query, tag, until } from "./shared.js";

const large = `${files}/large/${name}.jpg`;
const lightbox = new Lightbox({
  gallery: app,
  children: "a",
  pswpModule: PhotoSwipe,
  bgOpacity: 1,
});

export async function start() {
  const thumbnail = query.get("thumbnail") === "large" ? large : photo;
  app.innerHTML = `<a href="${large}" data-pswp-width="1200" data-pswp-height="800"
    style="position: absolute; left: 250px; top: 200px">${tag(thumbnail)}</a>`;
  lightbox.init();
  await loaded();
}

export async function use() {
  lightbox.loadAndOpen(0, { gallery: app });
  // It takes the enlarged thumbnail away a while after the photo has loaded.
  await until(
    () => lightbox.pswp?.opener.isOpen && !document.querySelector(".pswp__img--placeholder"),
  );
}

export async function zoom() {
  lightbox.pswp.toggleZoom();
  await until(() => !lightbox.pswp.animations.activeAnimations.length);
}
