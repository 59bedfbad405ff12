"""From a source to its frames and videos, lazily. A new kind of file is added here."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from typing import TypeVar

from PIL import Image

from edge.errors import AbandonedError, PictureError
from edge.media.documents import Member, pdf, sequences, zips
from edge.media.failures import as_picture_errors
from edge.media.files import WatchedFile, open_file
from edge.media.formats import is_picture, is_video, known_format
from edge.media.frame import Content, Frame, Position, Reading, Unread, Video
from edge.media.images.decoding import file_frames, image_frames
from edge.media.images.strict import strict_decoding
from edge.media.limits import MAX_DEPTH, PartBudget
from edge.media.memory import Reservation
from edge.media.other_files import is_plainly_no_media
from edge.media.sources import Source, openable
from edge.media.video.recorded import videos

_Item = TypeVar("_Item")


def read_contents(source: Source, reading: Reading) -> Generator[Content, None, None]:
    """All that is to be judged. It is nothing only for a document without pictures.

    Raises `PictureError` where nothing more can be read.
    """
    if isinstance(opened := openable(source), Image.Image):
        yield from _guarded(image_frames(opened, reading))
        return
    with as_picture_errors():
        file = open_file(opened)
    with file:
        yield from _guarded(_contents(file, reading, PartBudget(file.size), depth=0))


def read_frames(
    source: Source, reduce_to: int | None = None, *, full_size: bool = False
) -> Generator[Frame, None, None]:
    """Those of a picture file, of which there is at least one. Raises `PictureError`.

    With `reduce_to`, a frame may be made smaller on the way, while both sides stay that long.
    """
    with ExitStack() as stack:
        memory = stack.enter_context(closing(Reservation()))
        reading = Reading(memory, reduce_to, full_size=full_size)
        if isinstance(opened := openable(source), Image.Image):
            yield from _guarded(image_frames(opened, reading))
            return
        with as_picture_errors():
            file = stack.enter_context(open_file(opened))
            if not is_picture(format := known_format(file)):
                raise PictureError("it is a video or a document, not a picture")
            content = file.read_at(0, file.size)
        yield from _guarded(file_frames(content, format, reading))


def open_image(source: Source) -> Image.Image:
    """The picture, or its first frame, in RGB as a browser shows it on a white page.

    Raises `PictureError` if it cannot be read.
    """
    with closing(read_frames(source, full_size=True)) as found:
        shown = next(found).image.copy()
    shown.info.clear()  # With its EXIF and its profile, it would be changed a second time.
    return shown


def _guarded(items: Generator[_Item, None, None]) -> Iterator[_Item]:
    with closing(items):
        while True:
            with strict_decoding(), as_picture_errors():
                item = next(items, None)
            if item is None:
                return
            yield item


def _contents(
    file: WatchedFile, reading: Reading, budget: PartBudget, depth: int
) -> Generator[Content, None, None]:
    format = known_format(file)
    found: Generator[Content | Member, None, None]
    if is_picture(format):
        reading.memory.reserve(file.size)
        content = file.read_at(0, file.size)
        if not sequences.is_sequence(content, format):
            yield from file_frames(content, format, reading)
            return
        found = sequences.members(content, format)
    elif depth >= MAX_DEPTH + is_video(format):
        raise PictureError(f"it is nested too deeply: the limit is {MAX_DEPTH} documents")
    elif is_video(format):
        found = videos(file, format, reading, may_be_sound=depth > 0)
    elif format == "multipart JPEG":
        reading.memory.reserve(file.size)
        found = sequences.parts(file.read_at(0, file.size))
    elif format == "PDF":
        found = pdf.contents(file, reading, budget)
    else:
        found = zips.members(file, budget)
    with closing(found):
        for one in found:
            if isinstance(one, Member):
                yield from _member(one, reading, budget, depth + 1)
            else:
                yield one


def _member(member: Member, reading: Reading, budget: PartBudget, depth: int) -> Iterator[Content]:
    if reading.part is not None:
        if not f"{reading.part}/".startswith(f"{member.name}/"):
            return
        reading = reading._replace(part=reading.part[len(member.name) + 1 :] or None)
    budget.count_part()
    reading.memory.close()
    reading.pause()
    outer = Position(part=member.name, progress=member.progress)
    try:
        with as_picture_errors(), member.open() as file:
            if is_plainly_no_media(member.name, file):
                return
            with closing(_contents(file, reading, budget, depth)) as contents:
                for one in contents:
                    if isinstance(one, Video):
                        one = one._replace(share=one.share * member.share)
                    yield one._replace(position=one.position.inside(outer, member.share))
    except AbandonedError:
        raise
    except PictureError as error:
        yield Unread(str(error), outer)
