"""Small and soft copies: python -m benchmarks.thumbnails HARMLESS_PHOTOS... --canary SCORES.csv"""

import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import typer
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps
from sklearn.metrics import roc_auc_score

from edge import Classifier, open_image
from edge.media import Source
from edge.models.default import cached_package, pretrained_tensors
from edge.parallel import ordered_map
from edge.pipeline.second_opinion import is_in_doubt
from export.train.default_head.examples import is_for_training
from harness.encoding import encoded
from harness.measures import photos_in, print_table

_WAYS = ("Pretrained, whole", "Head", "Second opinion", "Both")
_SKIN_LIKE = 0.3
_RESAMPLES = 300


def _shrunk(side: int, fit: Callable[..., Image.Image], photo: Path) -> bytes:
    small = fit(open_image(photo), (side, side), Image.Resampling.LANCZOS)
    return encoded(small, "JPEG", quality=85)


COPIES: dict[str, Callable[[Path], Source]] = {
    "As they are": lambda photo: photo,
    **{f"{n} px": partial(_shrunk, n, ImageOps.contain) for n in (200, 150, 100, 64, 48, 32)},
    **{f"Square, {n} px": partial(_shrunk, n, ImageOps.fit) for n in (96, 48)},
    "Blurred by 2 px": lambda photo: open_image(photo).filter(ImageFilter.GaussianBlur(2)),
}


class FourWays:
    """Each network runs once on a view. The pretrained score is computed from the levels."""

    def __init__(self) -> None:
        self.classifier = Classifier(covert=False)
        tensors = pretrained_tensors(cached_package())
        self._weight, self._bias = tensors["classifier.weight"], tensors["classifier.bias"]

    def logits(self, source: Source) -> NDArray[np.float64]:
        """In the order of `_WAYS`. All but the first are the highest over the picture's views."""
        scorer, rows = self.classifier.scorer, []
        assert scorer.second
        for view in scorer.read_views(source):
            (probabilities,), (levels,) = scorer.backend.start(view.pixels[None])()
            top = levels[-5 * self._weight.shape[1] :][: self._weight.shape[1]]
            first = np.array(
                [_logit(np.exp(self._weight @ top + self._bias)), _logit(probabilities)]
            )
            in_doubt, second = list(map(is_in_doubt, 1 / (1 + np.exp(-first)))), 0.0
            if any(in_doubt) and view.for_second:
                second = _logit(scorer.second.loaded().start(view.for_second()[None])()[0][0])
            rows.append([*first, *np.where(in_doubt, (first + second) / 2, first)])
        return np.array([rows[0][0], *np.max(rows, axis=0)[1:]])


def _logit(weights: NDArray[np.float32]) -> float:
    """Of hentai, porn and sexy against the rest."""
    return float(np.log(weights[[1, 3, 4]].sum() + 1e-30) - np.log(weights[[0, 2]].sum() + 1e-30))


def main(folders: list[Path], canary: Path | None = None) -> None:
    """False alarms at the balanced level, on the photos that trained nothing.

    --canary has an unrelated model's scores (path, nsfw). The AUC ranks those above 0.3 first.
    """
    ways = FourWays()
    photos = [photo for photo in photos_in(folders) if not is_for_training(photo)]
    sets = np.array([next(f.name for f in folders if f in one.parents) for one in photos])
    skin_like = None if canary is None else _skin_like(canary, photos)
    rates, areas = [], []
    for name, make in COPIES.items():
        score = partial(lambda make, photo: ways.logits(make(photo)), make)
        logits = np.array(list(ordered_map(score, photos, ways.classifier.threads)))
        for folder in folders:
            flagged = logits[sets == folder.name] > 0
            shares = (f"{share:.1%}" for share in flagged.mean(axis=0))
            rates.append([name, f"{len(flagged):,} {folder.name}", *shares])
        if skin_like is not None:
            each = (f"{roc_auc_score(skin_like, way):.3f}" for way in logits.T)
            areas.append([name, *each, _gain(skin_like, logits[:, 0], logits[:, -1])])
    print_table(["Flagged", "Photos", *_WAYS], rates)
    if skin_like is not None:
        print_table([f"AUC of {skin_like.sum()} skin-like", *_WAYS, "Gain, 95% interval"], areas)


def _skin_like(canary: Path, photos: list[Path]) -> NDArray[np.bool_]:
    with open(canary, newline="") as file:
        rows = csv.DictReader(file)
        scores = {(canary.parent / row["path"]).resolve(): float(row["nsfw"]) for row in rows}
    return np.array([scores[photo.resolve()] > _SKIN_LIKE for photo in photos])


def _gain(
    labels: NDArray[np.bool_], before: NDArray[np.float64], after: NDArray[np.float64]
) -> str:
    samples = np.random.default_rng(0).integers(len(labels), size=(_RESAMPLES, len(labels)))
    gains = [
        roc_auc_score(labels[i], after[i]) - roc_auc_score(labels[i], before[i]) for i in samples
    ]
    return "{:+.3f} to {:+.3f}".format(*np.percentile(gains, [2.5, 97.5]))


if __name__ == "__main__":
    typer.run(main)
