"""From labelled files to training rows, with each file's features kept for the next run."""

import hashlib
import io
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from edge.backends import Backend
from edge.covert import storage
from edge.covert.features import sift
from edge.covert.levels import level_descriptors, network_of
from edge.covert.scorer import hand_made, to_canvas
from edge.errors import EdgeVeilError, PictureError
from edge.files import write_whole
from edge.media import Source, open_image, read_view
from edge.parallel import ordered_map, usable_cores
from edge.pipeline import scores_of
from edge.terminal import say, with_progress
from export.data.alterations import ALTERATIONS, Alteration, shrunk
from export.train.covert.attributes import CUES, cues
from export.train.covert.examples import Example
from export.train.covert.rows import UNALTERED, Rows

_LARGEST_TO_ALTER = 1024

Values = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class _Photo:
    alterations: list[str]
    values: Values


class Extractor:
    """Gives each photo `copies` of the `alterations`. Which ones, and how, its content decides."""

    def __init__(
        self,
        backend: Backend,
        names: Collection[str],
        cache: Path,
        copies: int,
        alterations: Mapping[str, Alteration] = ALTERATIONS,
    ) -> None:
        self._backend, self._names, self._cache = backend, names, cache
        self._copies, self._alterations = copies, alterations
        network = [network_of(backend), backend.name, backend.description.precision]
        self._facts = [storage.FORMAT_VERSION, network, sorted(names)]

    def rows(self, examples: Sequence[Example]) -> Rows:
        """Files that cannot be read are named and left out."""
        photos: dict[int, _Photo] = {}
        read = ordered_map(self._read, (example.path for example in examples), usable_cores())
        for index, photo in enumerate(with_progress(read, len(examples), "Reading")):
            if isinstance(photo, str):
                say(f"Left out {examples[index].path}: {photo}")
            else:
                photos[index] = photo
        if not photos:
            raise EdgeVeilError("none of the pictures can be read")

        places = np.repeat(list(photos), 1 + self._copies)
        names = next(iter(photos.values())).values
        attributes = sorted({name for example in examples for name in example.attributes})
        return Rows(
            {name: np.concatenate([p.values[name] for p in photos.values()]) for name in names},
            np.array([example.covert for example in examples])[places],
            places,
            np.unique([example.group for example in examples], return_inverse=True)[1][places],
            np.concatenate([photo.alterations for photo in photos.values()]),
            {
                name: np.array([e.attributes.get(name, np.nan) for e in examples], "f")[places]
                for name in attributes
            },
        )

    def _read(self, path: Path) -> _Photo | str:
        try:
            content = path.read_bytes()
        except OSError as error:
            return f"the file cannot be read: {str(error.strerror).lower()}"
        digest = hashlib.sha256(content).hexdigest()
        chosen = Random(digest).sample(list(self._alterations), self._copies)
        key = hashlib.sha256(json.dumps([digest, chosen, self._facts]).encode()).hexdigest()
        file = self._cache / f"{key[:32]}.npz"
        try:
            with np.load(file, allow_pickle=False) as archive:
                values = dict(archive)
        except Exception:  # It is missing, or damaged in one of many ways.
            try:
                values = self._compute(content, digest, chosen)
            except PictureError as error:
                return str(error)
            saved = io.BytesIO()
            np.savez(saved, **cast(dict[str, Any], values))
            write_whole(file, saved.getvalue())
        return _Photo([UNALTERED, *chosen], values)

    def _compute(self, content: bytes, digest: str, alterations: list[str]) -> Values:
        rows = [self._describe(content)]
        if alterations:
            photo = shrunk(open_image(content), _LARGEST_TO_ALTER)
            copies = (self._alterations[a](photo, Random(digest + a)) for a in alterations)
            rows += map(self._describe, copies)
        return {name: np.stack([row[name] for row in rows]) for name in rows[0]}

    def _describe(self, source: Source) -> Values:
        description = self._backend.description
        pixels = read_view(source, description)[None]
        outputs, canvas = self._backend.start(pixels)(), to_canvas(pixels[0])
        values: Values = hand_made(canvas, self._names)
        values |= level_descriptors(outputs.levels[0], description)
        values[CUES] = cues(canvas, scores_of(outputs.probabilities[0], description)[0])
        if sift.NAME in self._names:
            found = sift.sift_descriptors(canvas)
            values[sift.NAME] = np.pad(found, [(0, sift.MOST_KEYPOINTS - len(found)), (0, 0)])
        return values
