"""What the page shows of a file. Nothing is written to disk."""

import io
import threading
from functools import cache

from PIL import Image

from edge import Classifier, PictureError, Result
from edge.media import preview
from edge.parallel import usable_cores

_CELLS = 5
_DECODED_SIDE, _BLURRED_SIDE, _CLEAR_SIDE = 256, 96, 1400
_cores = threading.Semaphore(usable_cores())


def shown_time(record: Result) -> float:
    if record.verdict == "covert" and record.segments:
        return record.segments[0].start
    return record.time or 0


def picture(
    path: str, record: Result, time: float, is_clear: bool
) -> tuple[bytes, tuple[int, int]]:
    """A JPEG, and the size that the record's `region` is measured in."""
    with _cores:
        frame = preview(path, _CLEAR_SIDE if is_clear else _DECODED_SIDE, record.part, time)
    image = frame.image
    if not is_clear:
        scale = _BLURRED_SIDE / max(image.size)
        size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
        cells = image.resize((_CELLS, _CELLS), Image.Resampling.BOX)
        image = cells.resize(size, Image.Resampling.BICUBIC)
    image.save(content := io.BytesIO(), "JPEG", quality=88)
    return content.getvalue(), frame.size


def explained(path: str, record: Result) -> Result:
    """The record, if the scan explained it. Otherwise the default model judges what is shown."""
    if record.explanation:
        return record
    if record.part is None and record.segments is None:
        result = _explainer().classify(path)
    else:
        shown = preview(path, _CLEAR_SIDE, record.part, shown_time(record))
        result = _explainer().classify(shown.image)
    if result.error:
        raise PictureError(result.error)
    return result


@cache
def _explainer() -> Classifier:
    return Classifier(explain=True, second_opinion=False)
