"""What the head learns from. No example has a label: each is compared with its own original."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from edge import Classifier, open_image
from edge.media import squash
from edge.parallel import ordered_map
from edge.terminal import with_progress
from export.data.labelled import VALIDATION
from export.evaluate.roc import Numbers
from export.network.default import LABEL_MAP
from export.network.mlff import MlffCnn
from export.network.softness import MAX_OFFSET
from export.train.default_head.copies import reframed, spoilt
from export.train.mlff.loaders import Part, Request
from export.train.mlff.sampler import Indices
from export.verify.fidelity import BORDERLINE

_SHARP, _SPOILT = 4, 10
_LEAST_SIDE = 200
_VALIDATION_STEP = 8
# A sharp picture is pushed this far below the offset's lower bound, so that it has none at all.
_MARGIN = 1
# This much of a copy's rise is left: predicting so small a one adds more noise than it removes.
_TOLERATED = 0.5
_SHARP_WEIGHT, _BORDERLINE_WEIGHT = 4, 16


def is_for_training(photo: Path) -> bool:
    """A third of any photos, chosen by content. The others are left to measure with."""
    return int(hashlib.sha256(photo.read_bytes()).hexdigest(), 16) % 3 == 0


def levels_of_copies(photos: Sequence[Path]) -> Tensor:
    """(photos, copies, fused levels). The first copy is the photo, and the spoilt ones are last."""
    classifier = Classifier(precision="fp32", covert=False, second_opinion=False)
    backend, size = classifier.backend, classifier.description.sizes[0]

    def rows(path: Path) -> NDArray[np.float32] | None:
        photo, random = open_image(path), Random(path.read_bytes())
        if min(photo.size) < _LEAST_SIDE:
            return None
        copies = [photo, *(reframed(photo, random) for _ in range(_SHARP - 1))]
        copies += [spoilt(photo, random) for _ in range(_SPOILT)]
        return backend.start(np.stack([squash(copy, size) for copy in copies]))().levels

    found = with_progress(ordered_map(rows, photos, classifier.threads), len(photos), "Copying")
    return torch.from_numpy(np.stack([one for one in found if one is not None]))


class Steadying:
    """The trainer's objective, its examples and their loader.

    Its positives must keep their scores: sharp pictures, and copies of flagged ones. So its hard
    negatives are the flagged copies of photos that pass.
    """

    label_map = LABEL_MAP

    def __init__(self, levels: Tensor, network: MlffCnn) -> None:
        assert network.classifier is not None
        self.examples, self._levels = self, levels.flatten(0, 1)
        with torch.no_grad():
            before = _nsfw_logits(network.classifier(network.top_means(self._levels)))
        photos, copies = np.divmod(np.arange(len(before)), _SHARP + _SPOILT)
        original = before[torch.from_numpy(photos * (_SHARP + _SPOILT))]
        self._before, self._offsets = (
            before,
            (before - original - _TOLERATED).clamp(-_TOLERATED, MAX_OFFSET),
        )
        self._sharp = torch.from_numpy(copies < _SHARP)
        self._validates = photos % _VALIDATION_STEP == 0
        self.positives = (self._sharp | (original > 0)).numpy()

    def of(self, split: str) -> Indices:
        return np.flatnonzero(self._validates == (split == VALIDATION))

    def nsfw_scores(self, probabilities: NDArray[np.floating]) -> Numbers:
        return np.asarray(probabilities[:, LABEL_MAP.is_nsfw].sum(axis=1), float)

    def parts(self, requests: Iterable[Request]) -> Iterator[Iterator[Part]]:
        for indices, _ in requests:
            yield iter([(list(range(len(indices))), self._levels[list(indices)])])

    def loss(self, logits: Tensor, indices: Indices) -> Tensor:
        before = self._before[indices]
        offsets = before - _nsfw_logits(logits)
        missed = functional.huber_loss(offsets, self._offsets[indices], reduction="none", delta=2)
        weights = torch.where(before.sigmoid() > BORDERLINE, _BORDERLINE_WEIGHT, _SHARP_WEIGHT)
        touched = weights * (offsets + _MARGIN).relu()
        return torch.where(self._sharp[indices], touched, missed).sum()

    def validate(self, probabilities: NDArray[np.float32], indices: Indices) -> tuple[float, float]:
        logits = torch.from_numpy(probabilities).clamp(min=1e-30).log()
        return 0, float(self.loss(logits, indices)) / len(indices)


def _nsfw_logits(logits: Tensor) -> Tensor:
    nsfw = torch.tensor(LABEL_MAP.is_nsfw)
    return logits[:, nsfw].logsumexp(dim=1) - logits[:, ~nsfw].logsumexp(dim=1)
