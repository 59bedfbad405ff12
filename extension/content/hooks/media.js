// Playing and seeking are told of by an event, but a frame can be painted before that.

import { MEDIA_MOVED } from "../events.js";
import { hook } from "./hook.js";

hook(["HTMLMediaElement"], ["play", "fastSeek", "set currentTime"], (media) => {
  media.dispatchEvent(new Event(MEDIA_MOVED));
});
