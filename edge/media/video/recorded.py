"""A video file's tracks."""

from collections.abc import Generator, Iterator

from edge.errors import PictureError
from edge.media import sandbox
from edge.media.files import WatchedFile
from edge.media.frame import Moment, Position, Reading, Video
from edge.media.limits import MAX_TRACKS
from edge.media.video.moments import decoder_arguments, frame_side, job, moment_of


def videos(file: WatchedFile, format: str, reading: Reading) -> Iterator[Video]:
    """A player lets one choose among the tracks, and a file manager shows the cover picture."""
    index, count = 0, 1

    def moments(index: int) -> Generator[Moment, None, None]:
        nonlocal count
        reading.pause()
        arguments = {"format": format, "index": index, "side": frame_side(reading)}
        arguments |= decoder_arguments(reading.threads)
        with sandbox.started(job("video", "video"), file, arguments, reading.pause) as answers:
            for facts, pixels in answers:
                if "tracks" in facts:
                    count = facts["tracks"]
                else:
                    yield moment_of(facts, pixels)

    while index < count:  # The first track's decoder counts them.
        if index == MAX_TRACKS:
            raise PictureError(f"it has too many video tracks: the limit is {MAX_TRACKS}")
        yield Video(moments(index), Position(part=f"track {index + 1}" if index else None))
        index += 1
