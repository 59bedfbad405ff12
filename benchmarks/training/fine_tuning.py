"""A new task on the default backbone: fixed cameras' frames, with the command that a user runs.

python -m benchmarks.training.fine_tuning PHOTOS [--seed N]... [--head-only]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from benchmarks.training.stand_ins import watched_task, write_list
from edge import Classifier, open_image
from export.data.alterations import ALTERATIONS, MIXED
from export.data.label_map import LabelMap
from export.data.labelled import TEST, Labelled, read_labelled
from export.evaluate.figures import nsfw_roc
from export.evaluate.scored import score
from export.train.mlff.folder import RunFolder

_LABEL_MAP = LabelMap(("regular", "watched"), ("harmless", "explicit"))


def main(
    photos: Path,
    seed: Annotated[list[int] | None, typer.Option(help="It also chooses the split.")] = None,
    head_only: bool = False,
) -> None:
    """Print each run's time, and its AUC on cameras that it has not seen."""
    for number in seed or [0, 1, 2]:
        with tempfile.TemporaryDirectory() as temporary:
            print(f"Seed {number}: {_run(photos, Path(temporary), number, head_only)}", flush=True)


def _run(photos: Path, folder: Path, seed: int, head_only: bool) -> str:
    data, run = write_list(folder / "watched.csv", watched_task(photos)), RunFolder(folder / "run")
    options = ["--new-task", "--explicit", "watched", "--seed", str(seed)]
    options += ["--head-only"] * head_only
    command = [str(Path(sys.executable).with_name("edge-train")), "mlff", str(data), *options]
    start = time.time()
    subprocess.run([*command, "-o", run.path], check=True, stdout=sys.stderr)
    whole, fitted = time.time() - start, run.checkpoint.stat().st_mtime - start

    classifier = Classifier(run.model, covert=False)
    test = [picture for picture in read_labelled(run.splits) if picture.split == TEST]
    altered = [_altered(picture, folder / f"{index}.png") for index, picture in enumerate(test)]
    plain, guarded = (nsfw_roc(score(classifier, p, _LABEL_MAP)).auc() for p in (test, altered))
    return (
        f"fitted in {fitted:.0f} s, done in {whole:.0f} s; AUC {plain:.3f}, and {guarded:.3f} "
        f"with both classes altered; INT8 {'passed' if run.int8.exists() else 'was left out'}"
    )


def _altered(picture: Labelled, file: Path) -> Labelled:
    """So that being wide, small, grey or compressed no longer gives a frame away."""
    ALTERATIONS[MIXED](open_image(picture.path), Random(file.name)).save(file)
    return picture._replace(path=str(file))


if __name__ == "__main__":
    typer.run(main)
