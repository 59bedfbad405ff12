import { IN_FIREFOX } from "../../shared/browser.js";
import { isBlank, isTransparent } from "../capture/bmp.js";
import { bmpOfVideo } from "../capture/pixels.js";
import { awaitSoughtFrame } from "../capture/sought-frame.js";
import { VideoCopy } from "../capture/video-copy.js";
import { MEDIA_MOVED } from "../events.js";
import { isPictureInPicture } from "../schedule/queue.js";
import { Sampler } from "../schedule/sampler.js";
import { Timeline } from "../schedule/timeline.js";
import { ABSENT, NO_SERVER, PASSED, PENDING, PROTECTED, worstOf } from "../verdicts.js";

const CUTS = ["loadstart", "emptied", "encrypted"];
const MOVES = ["timeupdate", "pause", "enterpictureinpicture"];
const OTHERS = ["loadedmetadata", "loadeddata", "play", "resize", "seeking", "seeked"];
const COMMANDS = [MEDIA_MOVED, "click", "keydown"];
const MAX_EMPTY_READS = 8;

/**
 * @typedef {object} Player
 * @property {Sampler} sampler
 * @property {Timeline} timeline
 * @property {VideoCopy | null} copy
 * @property {number} emptyReads
 * @property {boolean} sought Since a frame was last read.
 * @property {boolean} vouched Whether the verdict speaks for frames, and not only for a poster.
 */

/**
 * `<video>`: its poster, and its frames while it is on the screen.
 * @param {import("../filter.js").Parts} parts
 * @returns {Surface}
 */
export function videoSurface({ queue, pictures, server, signal }) {
  /** @type {WeakMap<HTMLVideoElement, Player>} */
  const players = new WeakMap();
  /** @type {WeakSet<HTMLVideoElement>} Played or sought, so a frame may show even if paused. */
  const started = new WeakSet();
  const observer = new MutationObserver((mutations) => {
    for (const { target } of mutations) restart(/** @type {HTMLVideoElement} */ (target));
  });
  signal.addEventListener("abort", () => observer.disconnect());

  /** @param {HTMLVideoElement} video */
  function restart(video) {
    const sampler =
      players.get(video)?.sampler ?? new Sampler(video, queue, (signal) => judgeNow(video, signal));
    players.get(video)?.copy?.release();
    players.set(video, {
      sampler,
      timeline: new Timeline(),
      copy: null,
      vouched: false,
      emptyReads: 0,
      sought: false,
    });
    sampler.cut();
  }

  /**
   * @param {HTMLVideoElement} video
   * @param {AbortSignal} signal
   */
  async function judgeNow(video, signal) {
    const player = /** @type {Player} */ (players.get(video));
    const poster = await judgePoster(video, signal);
    const frame = await judgeFrame(video, player, signal);
    signal.throwIfAborted();
    player.vouched = frame !== ABSENT;
    const verdicts = [poster, frame].filter((one) => one !== ABSENT);
    if (verdicts.length && !player.vouched && awaitsFrames(video)) verdicts.push(PENDING);
    const verdict = worstOf(verdicts) ?? (video.readyState && !video.videoWidth ? PASSED : ABSENT);
    // No style reaches the floating window.
    const covered = verdict.outcome !== "passed" && verdict !== PENDING && !queue.isRevealed(video);
    if (covered && isPictureInPicture(video)) document.exitPictureInPicture();
    // A correction could name only this one frame.
    return verdict === poster ? verdict : { ...verdict, fingerprint: undefined };
  }

  /**
   * Whether a frame will replace the poster. It can be painted before any event announces it.
   * @param {HTMLVideoElement} video
   */
  function awaitsFrames(video) {
    const { networkState, readyState } = video;
    const loading = networkState === video.NETWORK_LOADING;
    const hasSource = !video.error && (loading || networkState === video.NETWORK_IDLE);
    if (!hasSource || (readyState && !video.videoWidth)) return false;
    return started.has(video) || !video.paused || (video.autoplay && (loading || readyState > 0));
  }

  /**
   * @param {HTMLVideoElement} video
   * @param {AbortSignal} signal
   */
  async function judgePoster(video, signal) {
    // It stays while sound plays alone.
    if (!video.poster || (video.played.length && video.videoWidth)) return ABSENT;
    return pictures.address(video.poster, { element: video, signal });
  }

  /**
   * @param {HTMLVideoElement} video
   * @param {Player} player
   * @param {AbortSignal} signal
   * @returns {Promise<Verdict>}
   */
  async function judgeFrame(video, player, signal) {
    // Some browsers give black frames for these, which would pass.
    if (video.mediaKeys) return PROTECTED;
    if (!video.videoWidth) return ABSENT;
    const inputs = await server.inputs(signal);
    if (!inputs) return NO_SERVER;
    if (player.sought && !video.seeking && !IN_FIREFOX) {
      await awaitSoughtFrame(video);
      signal.throwIfAborted();
      player.sought = video.seeking;
    }
    if (video.seeking || video.readyState < video.HAVE_CURRENT_DATA) {
      // Meanwhile it goes on showing its last frame, which cannot be read.
      return (player.vouched && queue.verdictOf(video)) || ABSENT;
    }
    const time = video.currentTime;
    let frame = player.copy ? null : await bmpOfVideo(video, inputs);
    const withheld = !frame || player.emptyReads >= MAX_EMPTY_READS;
    if (withheld && !IN_FIREFOX && /^https?:/.test(video.currentSrc)) {
      player.copy ??= new VideoCopy(video);
      frame = await player.copy.frame(inputs, !queue.isShown(video), signal);
    }
    if (!frame) return PROTECTED;
    // A frame that has not been handed over yet reads as transparent.
    if (isTransparent(frame)) {
      // Chromium hands over none while the poster shows.
      if (video.poster && !awaitsFrames(video)) return ABSENT;
      if (++player.emptyReads > MAX_EMPTY_READS) return PROTECTED;
      player.sampler.moved();
      return PENDING;
    }
    const verdict = isBlank(frame) ? PASSED : await server.judge(frame, signal);
    player.timeline.note(time, verdict);
    return verdict;
  }

  /**
   * A script, or the person by the video's own controls, may have played or sought it.
   * @param {Event} event
   */
  function onCommand({ target, type }) {
    const video = /** @type {HTMLVideoElement} */ (target);
    const check = () => {
      if (video.seeking) onEvent({ target, type: "seeking" });
      else if (!video.paused && !started.has(video)) onEvent({ target, type: "play" });
    };
    if (type === MEDIA_MOVED) check();
    else requestAnimationFrame(check);
  }

  /** @param {Pick<Event, "target" | "type">} event */
  function onEvent({ target, type }) {
    const video = /** @type {HTMLVideoElement} */ (target);
    const player = players.get(video);
    if (!player || signal.aborted) return;
    if (type === "emptied") started.delete(video);
    if (type === "play" || type === "seeking") started.add(video);
    const isSeek = type.startsWith("seek") && video.videoWidth > 0;
    player.sought ||= isSeek;
    if (CUTS.includes(type)) restart(video);
    else if (!player.vouched && !MOVES.includes(type)) player.sampler.cut();
    else if (isSeek && !(queue.isShown(video) && player.timeline.isClear(video.currentTime))) {
      player.sampler.jump();
    } else player.sampler.moved();
  }

  return {
    selector: "video",

    found(element) {
      const video = /** @type {HTMLVideoElement} */ (element);
      if (players.has(video)) return;
      observer.observe(video, { attributeFilter: ["src", "poster"] });
      for (const type of [...CUTS, ...MOVES, ...OTHERS])
        video.addEventListener(type, onEvent, true);
      for (const type of COMMANDS) video.addEventListener(type, onCommand, true);
      restart(video);
    },
  };
}
