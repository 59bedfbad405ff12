"""A photo's or an animation's copy. It is made from pixels alone, so no preview comes along."""

from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path

from PIL import Image

from edge.classifier import Classifier
from edge.errors import PictureError
from edge.media import open_image, read_frames
from edge.media.failures import as_picture_errors
from edge.media.formats import is_picture
from edge.media.frame import Box
from edge.media.sources import Source
from edge.media.views import Place
from edge.pipeline.aggregate import Aggregate
from edge.redact.kinds import CELLS, Kind
from edge.result import Result

_JPEG, _PNG = Kind("JPEG", (".jpg", ".jpeg", ".jpe", ".jfif")), Kind("PNG", (".png", ".apng"))
_GIF, _WEBP = Kind("GIF", (".gif",)), Kind("WEBP", (".webp",))
_KINDS = {"JPEG": _JPEG, "HEIC": _JPEG, "AVIF": _JPEG, "JPEG XL": _JPEG, "GIF": _GIF, "WebP": _WEBP}
_MARGIN = 0.03
_MOST_ANIMATION_PIXELS = 500_000_000


def kind_of(format: str, result: Result) -> Kind:
    if not is_picture(format) or (result.part and format != "HEIC"):
        raise PictureError("it is a document, or has several pages")
    kind = _KINDS.get(format, _PNG)
    return _WEBP if result.segments is not None and kind is _JPEG else kind


def write(result: Result, format: str, path: Path, classifier: Classifier) -> None:
    assert result.path is not None
    if result.segments is None:
        _still(result.path, result, classifier).save(path, format, quality=90)
        return
    first, *others = shown = list(_animation(result))
    durations = [frame.info.pop("duration") for frame in shown]
    first.save(path, format, save_all=True, append_images=others, duration=durations, loop=0)


def _still(path: str, result: Result, classifier: Classifier) -> Image.Image:
    """A result names only the worst region, so each view is judged again."""
    image = open_image(path)
    views = [] if result.decided_by == "correction" else _flagged_views(path, classifier)
    regions = {view.box for view in views if view.box and not view.position.number}
    # What is flagged in another way of showing the file, or inside an SVG, may lie elsewhere.
    is_elsewhere = any(view.position.number and view.box not in regions for view in views)
    if regions and not is_elsewhere and any(view.box is None for view in views):
        rest = image.copy()
        for region in regions:
            rest.paste("white", _widened(region, image.size))
        is_elsewhere = any(view.box is None for view in _flagged_views(rest, classifier))
    for region in regions if regions and not is_elsewhere else [(0, 0, *image.size)]:
        _blur(image, region)
    return image


def _flagged_views(source: Source, classifier: Classifier) -> list[Place]:
    scorer, policy = classifier.scorer, classifier.policy
    scored = (one for view in scorer.read_views(source) for one in scorer.start([view])())
    return [one.place for one in scored if policy.decide(Aggregate.of(one).scores)[1]]


def _animation(result: Result) -> Iterator[Image.Image]:
    assert result.path is not None
    pixels = 0
    with as_picture_errors(), closing(read_frames(result.path, full_size=True)) as frames:
        for span, ways in groupby(frames, lambda frame: frame.position.span):
            if span is None:
                continue
            image = next(ways).image.copy()
            if (pixels := pixels + image.width * image.height) > _MOST_ANIMATION_PIXELS:
                raise PictureError("the animation is too large to copy")
            image.info = {"duration": round(1000 * (span[1] - span[0]))}
            # At its full size, a frame may last longer or shorter than it did in the scan.
            start, end = round(span[0], 3), round(span[1], 3)
            if any(one.start < end and start < (one.end or 0) for one in result.segments or ()):
                _blur(image, (0, 0, *image.size))
            yield image


def _blur(image: Image.Image, region: Box) -> None:
    part = image.crop(box := _widened(region, image.size))
    cells = part.resize((CELLS, CELLS), Image.Resampling.BOX)
    image.paste(cells.resize(part.size, Image.Resampling.BICUBIC), box)


def _widened(region: Box, size: tuple[int, int]) -> tuple[int, int, int, int]:
    left, top, right, bottom = map(round, region)
    margin = round(_MARGIN * max(right - left, bottom - top))
    left, top = max(left - margin, 0), max(top - margin, 0)
    return left, top, min(right + margin, size[0]), min(bottom + margin, size[1])
