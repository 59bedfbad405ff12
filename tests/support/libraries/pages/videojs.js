import Hls from "hls.js";
import videojs from "video.js";
import "video.js/dist/video-js.css";
import { app, files, filler, loaded, name } from "./shared.js";

let player;

export async function start() {
  app.innerHTML = `<video id="player" class="video-js" width="600" height="400" muted></video>`;
  const video = app.firstChild;
  // Its hidden tooltip is throttled, so where that ends up depends on timing.
  const controlBar = { progressControl: { seekBar: { playProgressBar: { timeTooltip: false } } } };
  player = videojs(video, { controls: true, controlBar, poster: filler(1), inactivityTimeout: 0 });
  await new Promise((resolve) => player.ready(resolve));
  const hls = new Hls();
  hls.loadSource(`${files}/${name}/stream.m3u8`);
  hls.attachMedia(video);
  await new Promise((resolve) => hls.once(Hls.Events.BUFFERED_TO_END, resolve));
  await loaded();
}

export async function use() {
  await Promise.all([player.play(), new Promise((resolve) => player.one("ended", resolve))]);
}
