"""Where each copy goes, and that nothing else is ever written over."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePath

from edge.classifier import Classifier
from edge.errors import EdgeVeilError, PictureError, one_line
from edge.files import replacing
from edge.media.failures import as_picture_errors
from edge.media.files import open_file
from edge.media.formats import is_video, known_format
from edge.redact import pictures, videos
from edge.result import Result, Segment

_LONGEST_SECONDS = 1e9


class Redactor:
    """Raises `EdgeVeilError` if `folder` is in a scanned folder, or holds a scanned file."""

    def __init__(self, folder: Path, scanned: Iterable[str], classifier: Classifier) -> None:
        self._folder, self._classifier = folder, classifier
        self._roots = [Path(os.path.abspath(one)) for one in scanned]
        real = folder.resolve()
        for root in self._roots:
            if real.is_relative_to(root.resolve()) or root.resolve().is_relative_to(real):
                raise EdgeVeilError(f"--redact needs a folder apart from the originals in {root}")
        folder.mkdir(parents=True, exist_ok=True)

    def copy(self, result: Result) -> Path:
        """Of a flagged file. Raises `PictureError` if it can have none."""
        if result.error:
            raise PictureError("not all of it could be judged")
        if result.decided_by == "correction" and result.segments is not None:
            # The person named no time, so all of it is blurred.
            result = replace(result, segments=(Segment(0, _LONGEST_SECONDS, "explicit", 1),))
        assert result.path is not None
        with as_picture_errors(), open_file(result.path) as file:
            format = known_format(file)
            kind = (
                videos.kind_of(format, file)
                if is_video(format)
                else pictures.kind_of(format, result)
            )
        target = self._target(Path(os.path.abspath(result.path)), kind.suffixes)
        try:
            with replacing(target) as partial:
                if is_video(format):
                    videos.write(result, format, kind.name, partial, self._classifier)
                else:
                    pictures.write(result, kind.name, partial, self._classifier)
        except (OSError, ValueError, RuntimeError) as error:  # As Pillow's encoders raise.
            cause = getattr(error, "strerror", None) or one_line(error)
            raise PictureError(f"it cannot be written ({cause})") from error
        return target

    def _target(self, original: Path, suffixes: tuple[str, ...]) -> Path:
        """Below the name of the folder that was given. A name that is taken gets a number."""
        root = next(root for root in self._roots if original.is_relative_to(root))
        relative: PurePath = original.relative_to(root.parent)
        if relative.suffix.lower() not in suffixes:
            relative = relative.with_name(relative.name + suffixes[0])
        target, number = self._folder / relative, 1
        while os.path.lexists(target):
            number += 1
            target = target.with_name(f"{relative.stem} ({number}){relative.suffix}")
        return target
