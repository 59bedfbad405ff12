"""SVG and JPEG XL, which another process decodes."""

import time
from collections.abc import Iterator

from edge.media import limits, sandbox
from edge.media.files import open_file
from edge.media.frame import Reading
from edge.media.images import jpeg_xl
from edge.media.images.picture import Looks, Picture, page_position
from edge.media.images.reducing import MARGIN, least_side
from edge.media.images.with_pillow import (
    loaded,
    open_with_pillow,
    read_image,
)
from edge.media.limits import TimeBudget, check_frames, check_pixels

_SANDBOX_MEMORY = 1 << 30
_SVG_SIDE = 896
_SVG_BYTES = 64 << 20  # What its process usually takes.
_JPEG_XL_BYTES, _MOST_JPEG_XL_BYTES = 24, 64


def read_svg(content: bytes, reading: Reading, budget: TimeBudget) -> Iterator[Picture | bytes]:
    budget.check()
    reading.memory.reserve(_SVG_BYTES)
    job = sandbox.Job("svg", "SVG", limits.MAX_SVG_SECONDS, _SANDBOX_MEMORY)
    side = min(2 * (reading.side or _SVG_SIDE), _SVG_SIDE)
    start, arguments = time.monotonic(), {"side": side, "most_bytes": limits.MAX_SVG_BYTES}
    with open_file(content) as file, sandbox.started(job, file, arguments) as answers:
        drawing, *carried = [answer.payload for answer in answers]
    budget.charge(min(time.monotonic() - start, job.seconds / 2))
    for picture in read_image(open_with_pillow(drawing, "PNG", budget), reading, budget):
        scale = max(_SVG_SIDE / max(width := picture.size[0], height := picture.size[1]), 1)
        yield picture._replace(size=(round(width * scale), round(height * scale)))
    yield from carried


def read_jpeg_xl(content: bytes, reading: Reading, budget: TimeBudget) -> Iterator[Picture | bytes]:
    budget.check()
    width, height, animated = jpeg_xl.read_header(content)
    check_pixels(width, height)
    reading.memory.reserve(_JPEG_XL_BYTES * width * height * (8 if animated else 1))
    most = _SANDBOX_MEMORY * (1 + animated) + _MOST_JPEG_XL_BYTES * width * height
    job = sandbox.Job("jpeg_xl", "JPEG XL", limits.MAX_SECONDS, most)
    side, looks = least_side((width, height), reading), Looks()
    arguments = {"animated": animated, "side": side and MARGIN * side}
    with open_file(content) as file, sandbox.started(job, file, arguments) as answers:
        for index, (facts, payload) in enumerate(answers, -1):
            if "profile" in facts:
                looks = Looks(profile=payload)
            elif "file" in facts:
                yield payload
            else:
                check_frames(count := facts.get("count", 1))
                picture = next(loaded(sandbox.image_of(facts, payload), reading, looks))
                position = page_position(index, count, "frame")
                yield picture._replace(size=tuple(facts["full_size"]), position=position)
