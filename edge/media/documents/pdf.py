"""A PDF's pages as a reader draws them, and its attachments."""

import re
from collections.abc import Generator
from functools import partial

from edge.errors import PictureError
from edge.media import sandbox
from edge.media.documents import Member, shortened
from edge.media.files import WatchedFile, open_file
from edge.media.frame import Frame, Position, Reading, Unread
from edge.media.limits import ENDS_EARLY, MAX_BYTES, MAX_PAGE_SECONDS, PartBudget

_MEMORY = 2 << 30
_END_WITHIN = 1 << 16
_USUAL_SIDE = 224


def contents(
    file: WatchedFile, reading: Reading, budget: PartBudget
) -> Generator[Frame | Member | Unread, None, None]:
    reading.pause()
    job = sandbox.Job("pdf", "PDF", MAX_PAGE_SECONDS, _MEMORY)
    arguments = {"side": reading.side or _USUAL_SIDE, "most_bytes": MAX_BYTES}
    if page := re.fullmatch(r"page (\d+)", reading.part or ""):
        arguments["first_page"] = int(page[1])
    with sandbox.started(job, file, arguments, reading.pause) as answers:
        count = 1
        for facts, payload in answers:
            if "count" in facts:
                budget.check_parts(count := facts["count"])
            elif "attachment" in facts:
                budget.count_bytes(len(payload))
                name = shortened(facts["attachment"])
                yield Member(name, partial(open_file, payload), facts["index"] / count, 1 / count)
            else:
                budget.count_part()
                position = Position(part=facts["part"], progress=facts["index"] / count)
                if "unread" in facts:
                    yield Unread(facts["unread"], position._replace(part=shortened(facts["part"])))
                    continue
                image, panels = sandbox.image_of(facts, payload), map(tuple, facts["pictures"])
                yield Frame(image, tuple(facts["points"]), position, panels=tuple(panels))
    # PDFium mends what it can of a file that is cut off.
    _, end, rest = file.read_at(max(file.size - _END_WITHIN, 0), _END_WITHIN).rpartition(b"%%EOF")
    if not end or b" 0 obj" in rest:  # Each edit adds objects, and an end of its own.
        raise PictureError(ENDS_EARLY)
