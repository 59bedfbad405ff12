const POLL_MS = 10;
/** A still scene may be one long frame, whose stated duration is too short. */
const MAX_POLLS = 100;
const ROUNDING_SECONDS = 0.002;
/** While it plays, the frame that is held may lag by this much. */
const PLAYING_SECONDS = 0.25;

/**
 * Chromium can announce `seeked` while it still holds the frame from before the seek, whose verdict
 * would then stand for the new one. This waits for the new one.
 * @param {HTMLVideoElement} video
 */
export async function awaitSoughtFrame(video) {
  for (let poll = 0; poll < MAX_POLLS && holdsAnotherFrame(video); poll++) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** @param {HTMLVideoElement} video */
function holdsAnotherFrame(video) {
  let frame;
  try {
    frame = new VideoFrame(video);
    const start = frame.timestamp / 1e6;
    const end = start + (frame.duration ?? 0) / 1e6;
    const slack = video.paused ? ROUNDING_SECONDS : PLAYING_SECONDS;
    return video.currentTime < start - slack || video.currentTime > end + slack;
  } catch {
    return false; // Its frames are withheld, or it has none.
  } finally {
    frame?.close();
  }
}
