"""The paper's experiments on a stand-in task: python -m benchmarks.training.paper PHOTOS FOLDER

Each finished run is kept in FOLDER, so the command can be stopped and started again.
"""

import json
import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import typer
from PIL import Image
from scipy import stats

from benchmarks.training.stand_ins import person_task
from benchmarks.training.variants import (
    BASE,
    SIDE,
    STORED_SIDE,
    VARIANTS,
    parameters,
    train_and_test,
)
from edge import open_image
from edge.files import write_whole
from edge.media import squash
from edge.models.description import Size
from edge.parallel import usable_cores
from edge.terminal.progress import say
from export.data.labelled import Labelled
from export.evaluate.roc import Numbers, Roc

_RECALL = 0.8
_MEASURES = ("Accuracy, %", "AUC, %", f"False alarms at {_RECALL:.0%} recall, %")


def main(photos: Path, folder: Path, seeds: int = 3, epochs: int = 60) -> None:
    """Train every variant with each seed, which also chooses the split, and print the tables."""
    pictures = _stored(person_task(photos), folder / "pictures")
    with ProcessPoolExecutor(usable_cores(), multiprocessing.get_context("spawn")) as pool:
        futures = {
            (name, seed): pool.submit(_run, pictures, name, seed, epochs, folder)
            for seed in range(seeds)
            for name in VARIANTS
        }
        runs = {name: [futures[name, seed].result() for seed in range(seeds)] for name in VARIANTS}
    figures = {name: np.array([_figures(run) for run in its]) for name, its in runs.items()}

    _heading("Mean and standard deviation", *_MEASURES, "Parameters", "At full size")
    for name, variant in VARIANTS.items():
        counts = (parameters(variant, "alexnet-slim", SIDE), parameters(variant, "alexnet", 227))
        spreads = (f"{one.mean():.1f} ± {one.std(ddof=1):.1f}" for one in figures[name].T)
        _row(name, *spreads, *(f"{count / 1e6:.2f} M" for count in counts))
    _heading(f"{BASE} less this, with its 95% interval", *_MEASURES)
    for name in VARIANTS:
        if name != BASE:
            _row(name, *map(_interval, (figures[BASE] - figures[name]).T))
    hard = [run["history"][-1]["hard_negatives"] / run["negatives"] for run in runs[BASE]]
    minutes = sum(run["cpu_seconds"] for its in runs.values() for run in its) / 60
    print(f"\n{len(pictures):,} pictures, {len(runs[BASE][0]['labels'])} of them for testing.")
    print(f"{np.mean(hard):.0%} of the negatives ended as hard ones. {minutes:.0f} CPU minutes.")


def _stored(pictures: Sequence[Labelled], folder: Path) -> list[Labelled]:
    """Shrunk once, as the paper's are to 256 x 256. Decoding would take as long as training."""
    folder.mkdir(parents=True, exist_ok=True)
    stored = [p._replace(path=str(folder / f"{index}.bmp")) for index, p in enumerate(pictures)]
    for source, copy in zip(pictures, stored, strict=True):
        pixels = squash(open_image(source.path), Size(STORED_SIDE, STORED_SIDE))
        Image.fromarray(pixels).save(copy.path)
    return stored


def _run(
    pictures: Sequence[Labelled], name: str, seed: int, epochs: int, folder: Path
) -> dict[str, Any]:
    file = folder / f"{name}, {epochs} epochs, seed {seed}.json"
    if not file.exists():
        run = train_and_test(pictures, VARIANTS[name], seed, epochs)
        write_whole(file, json.dumps(run).encode())
        say(f"{file.stem}: AUC {_figures(run)[1] / 100:.3f}")
    return dict(json.loads(file.read_bytes()))


def _figures(run: dict[str, Any]) -> Numbers:
    """Accuracy weighs both classes alike, as the paper's test set does."""
    scores, labels = np.array(run["scores"]), np.array(run["labels"])
    accuracy = ((scores[labels] > 0.5).mean() + (scores[~labels] <= 0.5).mean()) / 2
    roc = Roc(scores, labels, np.arange(len(labels)))
    false, true = roc.curve()
    shares = (accuracy, roc.area(np.ones(len(labels))), false[true >= _RECALL][0])
    return np.array([100 * share for share in shares])


def _interval(differences: Numbers) -> str:
    """Student's, over the seeds."""
    reach = stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences)
    mean = differences.mean()
    return f"{mean:+.1f} ({mean - reach:+.1f} to {mean + reach:+.1f})"


def _heading(*cells: str) -> None:
    print()
    _row(*cells)
    _row(*["---"] * len(cells))


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    typer.run(main)
