import Swiper from "swiper";
import "swiper/css";
import { app, filler, loaded, photo, query, tag } from "./shared.js";

let swiper;

export async function start() {
  const before = Array.from({ length: query.get("before") ?? 2 }, (_, index) => filler(index + 1));
  const slides = [...before, photo].map(
    (src) => `<div class="swiper-slide">${tag(src, 600)}</div>`,
  );
  app.innerHTML = `<div class="swiper" style="width: 600px; height: 400px; margin: 0">
    <div class="swiper-wrapper">${slides.join("")}</div></div>`;
  swiper = new Swiper(app.firstChild, { speed: 150 });
  await loaded();
}

export async function use() {
  while (!swiper.isEnd) {
    await new Promise((resolve) => {
      swiper.once("transitionEnd", resolve);
      swiper.slideNext();
    });
  }
}
