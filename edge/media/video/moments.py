"""From a video decoder's answers to moments."""

from functools import partial

from edge.media import limits, sandbox
from edge.media.frame import Frame, Moment, Position, Reading
from edge.media.images.hdr import AS_PLAYERS, is_hdr, tone_map
from edge.media.images.orientation import upright, upright_size

_MEMORY = 3 << 30
_MOST_THREADS, _FRAMES_AHEAD = 8, 16
# A frame keeps enough pixels for its panels.
_LEAST_SIDE, _REFERENCE_SIDE = 360, 720


def job(decoder: str, kind: str) -> sandbox.Job:
    return sandbox.Job(decoder, kind, limits.MAX_VIDEO_SECONDS, _MEMORY, _FRAMES_AHEAD)


def decoder_arguments(threads: int) -> dict[str, object]:
    return {"threads": min(threads, _MOST_THREADS), "most_pixels": limits.MAX_VIDEO_PIXELS}


def frame_side(reading: Reading) -> int:
    return max(reading.side or _REFERENCE_SIDE, _LEAST_SIDE)


def moment_of(facts: sandbox.Facts, pixels: bytes) -> Moment:
    frame = partial(_frame, facts, pixels) if pixels else None
    thumbnail = bytes.fromhex(facts.get("thumbnail", ""))
    return Moment(facts["time"], facts["until"], frame, facts.get("progress", 0), thumbnail)


def _frame(facts: sandbox.Facts, pixels: bytes) -> Frame:
    image, orientation = sandbox.image_of(facts, pixels), facts["orientation"]
    if is_hdr(code_points := tuple(facts["code_points"])):
        image = image.filter(tone_map(code_points, AS_PLAYERS))
    size = upright_size(tuple(facts["full_size"]), orientation)
    position = Position(span=(facts["time"], facts["until"]))
    return Frame(upright(image, orientation), size, position, is_moving=True)
