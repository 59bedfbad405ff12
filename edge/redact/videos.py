"""A video's copy: its main track with the flagged segments blurred whole, and its sound."""

from collections import deque
from pathlib import Path

from edge.classifier import Classifier
from edge.errors import PictureError
from edge.media import sandbox
from edge.media.files import WatchedFile, open_file
from edge.media.video.moments import decoder_arguments, job
from edge.redact.kinds import CELLS, Kind
from edge.result import Result

_MARGIN_SECONDS, _BRIDGED_SECONDS = 0.25, 2

_Span = tuple[float, float]


def kind_of(format: str, file: WatchedFile) -> Kind:
    head = file.read_at(0, 64)
    if format == "mov":
        is_mp4 = head[4:8] == b"ftyp" and head[8:12] != b"qt  "
        return Kind("mp4", (".mp4", ".m4v", ".mov")) if is_mp4 else Kind("mov", (".mov", ".mp4"))
    return Kind("webm", (".webm",)) if b"webm" in head else Kind("matroska", (".mkv",))


def write(
    result: Result, format: str, copy_format: str, path: Path, classifier: Classifier
) -> None:
    def blur(spans: list[_Span]) -> None:
        assert result.path is not None
        arguments = {"format": format, "path": str(path.absolute()), "copy_format": copy_format}
        with (
            open_file(result.path) as file,
            sandbox.started(
                job("blurring", "video"),
                file,
                arguments
                | {"spans": spans, "cells": CELLS}
                | decoder_arguments(classifier.threads),
            ) as answers,
        ):
            deque(answers, maxlen=0)

    if result.part is None or result.decided_by == "correction":
        blur(_spans(result))
        return
    # Another track or the cover was the worst, and the copy has neither.
    blur([])
    if (main := classifier.classify(path)).error:
        raise PictureError(main.error)
    if main.flagged:
        blur(_spans(main))


def _spans(result: Result) -> list[_Span]:
    """Between two segments that are close, the same scene probably scored just too low."""
    spans: list[_Span] = []
    for one in result.segments or ():
        start = one.start - _MARGIN_SECONDS
        if spans and start - spans[-1][1] < _BRIDGED_SECONDS:
            start = spans.pop()[0]
        spans.append((start, (one.end or 0) + _MARGIN_SECONDS))
    return spans
