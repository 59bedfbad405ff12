import Swiper from "swiper";
import "swiper/css";
import { app, filler, loaded, photo, tag } from "./shared.js";

let swiper;

export async function start() {
  const slides = [filler(1), filler(2), filler(3), photo].map(
    (src) => `<div class="swiper-slide">${tag(src, 600)}</div>`,
  );
  app.innerHTML = `<div class="swiper" style="width: 600px; height: 400px; margin: 0">
    <div class="swiper-wrapper">${slides.join("")}</div></div>`;
  swiper = new Swiper(app.firstChild, { speed: 200 });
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
