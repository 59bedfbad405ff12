"""Whether training's memory grows with the pictures: python -m benchmarks.training.memory PHOTOS"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random

import psutil
import typer

from benchmarks.training.stand_ins import watched_task, write_list
from edge import open_image
from edge.parallel import ordered_map, usable_cores
from export.data.alterations import cropped, shrunk
from export.data.labelled import Labelled

_TIMES = 10
# Small networks, so that the pictures' share of the memory is as large as it can be.
_RUNS = {
    "two stages": "--backbone alexnet-slim --size 96 --epochs 1,1",
    "head only": "--new-task --head-only --size 64 --epochs 2",
}


def main(photos: Path) -> None:
    """Print the peak memory of whole runs, on the stand-in and on ten crops of each picture."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, originals = Path(temporary), watched_task(photos)
        jobs = [(picture, folder / str(index)) for index, picture in enumerate(originals)]
        crops = list(ordered_map(lambda job: _crops(*job), jobs, usable_cores()))
        for name, options in _RUNS.items():
            peaks = {}
            for times in (1, _TIMES):
                pictures = [picture for its in crops for picture in its[:times]]
                data = write_list(folder / "list.csv", pictures)
                arguments = [str(data), "-o", str(folder / f"{name} {times}"), *options.split()]
                peaks[len(pictures)] = training, whole = _peaks(arguments)
                figures = f"{training / 1e6:.0f} MB in training, {whole / 1e6:.0f} MB in all"
                print(f"{name}, {len(pictures):,} pictures: {figures}", flush=True)
            (few, before), (many, after) = peaks.items()
            print(
                f"{name}: {(after[0] - before[0]) / (many - few):.0f} bytes a picture in training"
            )


def _crops(picture: Labelled, stem: Path) -> list[Labelled]:
    image, random, crops = open_image(picture.path), Random(stem.name), []
    for number in range(_TIMES):
        place, path = (random.random(), random.random()), f"{stem}-{number}.jpg"
        shrunk(cropped(image, 4 / 3, random.uniform(0.6, 0.9), place), 128).save(path)
        crops.append(picture._replace(path=path))
    return crops


def _peaks(arguments: Sequence[str]) -> tuple[int, int]:
    """Resident bytes before the export, whose own peak could hide a growth, and to the end."""
    command = [str(Path(sys.executable).with_name("edge-train")), "mlff", "--explicit", "watched"]
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen([*command, *arguments], stdout=log, stderr=log)
        watched, training, whole = psutil.Process(process.pid), 0, 0
        while process.poll() is None:
            whole = max(whole, watched.memory_info().rss)
            training = training if b"Exporting" in Path(log.name).read_bytes() else whole
            time.sleep(0.05)
        if process.returncode:
            sys.exit(Path(log.name).read_text())
    return training, whole


if __name__ == "__main__":
    typer.run(main)
