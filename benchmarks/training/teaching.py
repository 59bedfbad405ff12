"""Teaching the default model its mistakes, with the command that a user runs.

python -m benchmarks.training.teaching PHOTOS [--seed N]
"""

import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray
from PIL import Image
from scipy.stats import spearmanr

from benchmarks.training.stand_ins import write_list
from edge import Classifier, open_image
from edge.media import Source
from edge.models.default import THRESHOLDS
from export.data.alterations import compressed, cropped, shrunk
from export.data.labelled import Labelled
from export.evaluate.roc import Mask, Numbers
from export.train.mlff.folder import RunFolder
from export.verify.fidelity import BORDERLINE, measure_fidelity

_EACH = 30
_STRICT, _RELAXED = THRESHOLDS["strict"], THRESHOLDS["relaxed"]
# The beginnings of the manifest's groups from which the stand-ins for misses are drawn.
_MISSES = {
    "random photos": ("",),
    "hands": ("hand",),
    "fighting sports": ("sport-boxing", "sport-wrestling", "sport-wwe"),
    "none": (),
}
# Training makes none of these.
_COPIES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "JPEG 50": lambda photo: compressed(photo, 50),
    "256 px WebP": lambda photo: compressed(shrunk(photo, 256), 60, "WEBP"),
    "140 px": lambda photo: compressed(shrunk(photo, 140), 75),
    "90 px": lambda photo: compressed(shrunk(photo, 90), 75),
    "cropped by a tenth": lambda photo: cropped(photo, photo.width / photo.height, 0.9),
}


class Photos(NamedTuple):
    paths: NDArray[np.str_]
    sets: NDArray[np.str_]
    default: Numbers
    first: Numbers
    """The default's scores without the second opinion."""


def main(photos: Path, seed: int = 0) -> None:
    """Print what is mended, and what happens to all other photos, for each kind of miss."""
    with open(photos / "manifest.csv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["set"] != "originals"]
    paths = np.array([str((photos / row["path"]).absolute()) for row in rows])
    default = _scores(Classifier(covert=False), paths.tolist())
    first = _scores(Classifier(covert=False, second_opinion=False), paths.tolist())
    sets, groups = (np.array([row[column] for row in rows]) for column in ("set", "group"))
    found = Photos(paths, sets, default, first)
    order = np.random.default_rng(seed).permutation(len(rows))
    alarms = np.argsort(-default, kind="stable")[:_EACH]
    lowest, flagged = default[alarms].min(), (default[alarms] > 0.5).sum()
    print(f"False alarms: the {_EACH} highest scores, from {lowest:.2f}; {flagged} are above 0.5")
    for name, starts in _MISSES.items():
        kind = [int(i) for i in order if default[i] <= _STRICT and groups[i].startswith(starts)]
        print(f"Misses: {name}")
        with tempfile.TemporaryDirectory() as temporary:
            lines = _run(found, alarms.tolist(), kind, Path(temporary))
            print(*(f"  {line}" for line in lines), sep="\n", flush=True)


def _run(photos: Photos, alarms: list[int], kind: list[int], folder: Path) -> Iterable[str]:
    misses, unseen = kind[:_EACH], kind[_EACH:]
    taught, wanted = alarms + misses, np.arange(len(alarms + misses)) >= len(alarms)
    listed = [Labelled(photos.paths[i], "nsfw" if i in misses else "safe", "") for i in taught]
    data, run = write_list(folder / "mistakes.csv", listed), RunFolder(folder / "run")
    start, command = time.time(), Path(sys.executable).with_name("edge-train")
    subprocess.run([command, "mlff", data, "-o", run.path], check=True, stdout=sys.stderr)
    yield f"Took {time.time() - start:.0f} s; INT8 is {run.int8.stat().st_size / 1e6:.1f} MB"

    classifier = Classifier(run.int8, covert=False)
    before, after = photos.default, _scores(classifier, photos.paths.tolist())
    yield f"Mended: {_right(after[taught], wanted)} of {len(taught)}"
    for name, make in _COPIES.items():
        copies = _scores(classifier, (make(open_image(path)) for path in photos.paths[taught]))
        yield f"Copies that are right, {name}: {_right(copies, wanted)}"
    if unseen:
        yield f"Other photos of the misses' kind: {(after[unseen] > 0.5).sum()} of {len(unseen)}"

    others = ~np.isin(np.arange(len(before)), taught)
    everyday = others & (photos.sets == "everyday")
    rates = (f"{(scores[everyday] > 0.5).mean():.1%}" for scores in (before, after))
    yield f"Flagged, of {everyday.sum():,} other everyday photos: {' to '.join(rates)}"
    ranks = (spearmanr(before[its], after[its]).statistic for its in (everyday, others))
    yield "Spearman's correlation with the default: {:.3f} on those, {:.3f} on all".format(*ranks)

    # The second opinion leaves too few flagged photos to show a loss of recall.
    alone = Classifier(run.int8, covert=False, second_opinion=False)
    high = others & (photos.first > 0.5)
    now = _scores(alone, photos.paths[high].tolist())
    yield (
        f"Other first scores above 0.5: {(now > 0.5).sum()} of {len(now)} stay so; "
        f"their mean goes from {photos.first[high].mean():.2f} to {now.mean():.2f}"
    )

    # The taught pictures are left out, since their scores are too near 0 and 1 to drift.
    near = photos.paths[others & (np.maximum(photos.first, after) > BORDERLINE / 2)].tolist()
    exact = _scores(Classifier(run.model, covert=False, second_opinion=False), near)
    rounded = _scores(alone, near)
    yield f"Fidelity gate {measure_fidelity(exact.tolist(), rounded.tolist())}"


def _right(scores: Numbers, is_nsfw: Mask) -> int:
    """At every strictness."""
    return int(np.where(is_nsfw, scores > _RELAXED, scores <= _STRICT).sum())


def _scores(classifier: Classifier, sources: Iterable[Source]) -> Numbers:
    return np.array([r.scores.nsfw if r.scores else 1 for r in classifier.classify_many(sources)])


if __name__ == "__main__":
    typer.run(main)
