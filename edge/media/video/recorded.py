"""A video file's tracks, and the files that are attached to it."""

from collections.abc import Generator
from functools import partial

from edge.errors import PictureError
from edge.media import sandbox
from edge.media.documents import Member, shortened
from edge.media.files import WatchedFile, open_file
from edge.media.frame import Moment, Position, Reading, Video
from edge.media.limits import MAX_TRACKS
from edge.media.sandbox.decoders import NO_VIDEO
from edge.media.video.moments import decoder_arguments, frame_side, job, moment_of

# In the others, a track may begin at any point.
_LIST_ALL_TRACKS = ("mov", "matroska", "ogg", "asf")


def videos(
    file: WatchedFile, format: str, reading: Reading, may_be_sound: bool
) -> Generator[Video | Member, None, None]:
    """A player lets one choose among the tracks, and a file manager shows the cover picture."""
    index, count, attached = 0, 1, list[Member]()

    def moments(index: int) -> Generator[Moment, None, None]:
        nonlocal count
        reading.pause()
        arguments = {"format": format, "index": index, "side": frame_side(reading)}
        arguments |= decoder_arguments(reading.threads) | {"start": reading.time}
        with sandbox.started(job("video", "video"), file, arguments, reading.pause) as answers:
            for facts, payload in answers:
                if "tracks" in facts:
                    count = facts["tracks"]
                    if not (count or (may_be_sound and format in _LIST_ALL_TRACKS)):
                        raise PictureError(NO_VIDEO)
                elif "attachment" in facts:
                    name = shortened(facts["attachment"])
                    attached.append(Member(name, partial(open_file, payload), 1, 0))
                else:
                    yield moment_of(facts, payload)._replace(is_decoder_idle=answers.is_ahead)

    while index < count:  # The first track's decoder counts them.
        if index == MAX_TRACKS:
            raise PictureError(f"it has too many video tracks: the limit is {MAX_TRACKS}")
        yield Video(moments(index), Position(part=f"track {index + 1}" if index else None))
        index += 1
    yield from attached
