"""A user's own pictures, shared out between calibration and the fidelity gate."""

import math
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from PIL import Image, ImageOps

from edge.backends import Backend, SecondBackend
from edge.errors import EdgeVeilError, PictureError
from edge.media import Source, open_image, read_view
from edge.parallel import ordered_map, usable_cores
from edge.pipeline import Scorer
from edge.scan import list_files
from export.quantise.calibration import Pictures
from export.verify.fidelity import BORDERLINE, MIN_PICTURES, Fidelity, measure_fidelity

_MOST_TO_CALIBRATE = 500


class PhotoSet:
    """The pictures in a folder, each scored by the float model. Other files are passed over."""

    def __init__(self, folder: Path, reference: Backend) -> None:
        self._reference = reference
        folder.stat()  # Raises a clear error for a missing folder.
        files = [file for file in list_files(folder) if isinstance(file, str)]
        print(f"Scoring {len(files)} files with the float model", file=sys.stderr, flush=True)
        scores = zip(files, ordered_map(self._score, files, usable_cores()), strict=True)
        self._scores = {file: score for file, score in scores if score is not None}
        if not self._scores:
            raise EdgeVeilError(f"there is no readable picture in {folder}")
        if unreadable := len(files) - len(self._scores):
            print(f"Passed over {unreadable} that cannot be read as pictures", file=sys.stderr)
        self._borderline = [file for file, score in self._scores.items() if score > BORDERLINE]

    def for_calibration(self) -> Pictures:
        """Borderline pictures are all kept back for the gate."""
        files = [file for file, score in self._scores.items() if score <= BORDERLINE]
        if not files:
            raise EdgeVeilError(
                f"calibration needs pictures that score at most {BORDERLINE}; add ordinary ones"
            )
        step = math.ceil(len(files) / _MOST_TO_CALIBRATE)
        return [read_view(file, self._reference.description) for file in files[::step]]

    def gate(self, candidate: Backend, seconds: tuple[Backend, Backend] | None = None) -> Fidelity:
        """With its shortcuts in decoding. Too few pictures are made up with flips and crops.

        `seconds` are the float second opinion and the candidate's.
        """
        exact, fast = Scorer(self._reference), Scorer(candidate)
        if seconds:
            exact.second, fast.second = map(SecondBackend.of, seconds)
        known = [self._scores[file] for file in self._borderline]
        before = _nsfw_scores(exact, self._borderline) if seconds else known
        after = _nsfw_scores(fast, self._borderline)
        if sum(score > BORDERLINE for score in before) < MIN_PICTURES:
            before += _nsfw_scores(exact, _copies(self._borderline))
            after += _nsfw_scores(fast, _copies(self._borderline))
        return measure_fidelity(before, after, candidate.description.thresholds["balanced"])

    def _score(self, file: str) -> float | None:
        try:
            return _nsfw_score(Scorer(self._reference), file)
        except PictureError:
            return None


def mirrored(photo: Source) -> Image.Image:
    return ImageOps.mirror(open_image(photo))


def cropped(photo: Source) -> Image.Image:
    image = open_image(photo)
    return ImageOps.crop(image, min(image.size) // 20)


def _copies(files: Iterable[str]) -> Iterator[Image.Image]:
    return (make(file) for file in files for make in (mirrored, cropped))


def _nsfw_score(scorer: Scorer, source: Source) -> float:
    return max(scorer.start([view])()[0].scores.nsfw for view in scorer.read_views(source))


def _nsfw_scores(scorer: Scorer, sources: Iterable[Source]) -> list[float]:
    return list(ordered_map(lambda one: _nsfw_score(scorer, one), sources, usable_cores()))
