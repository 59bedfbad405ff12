"""The default's training list: python -m benchmarks.covert.stand_in PHOTOS > labels.csv

PHOTOS has a manifest.csv, with the columns path, set, group, person and source.
"""

import csv
import re
import sys
from pathlib import Path
from typing import NamedTuple

import typer

from export.train.covert.examples import Example

# For the folds. The recipe's settings were chosen on those of seed 0.
SEED = 1

# The publishers' classes that settle whether a scene is outdoors.
_OUTDOORS = re.compile(
    "landscape-|desert|s40-(fishing|gardening|cutting_trees|rowing|riding|walking|throwing|holding)"
)
_INDOORS = re.compile(
    "s40-(cooking|cutting_veg|washing|cleaning|using|watching|writing_on_a_board|.*microscope)"
)


class Photo(NamedTuple):
    example: Example
    set: str
    source: str


def stand_in(folder: Path) -> list[Photo]:
    """`watched` against the rest. A camera is a group, and any other photo is one by itself."""
    with open(folder / "manifest.csv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["set"] != "originals"]
    photos = []
    for row in rows:
        watched, attributes = row["set"] == "watched", {}
        if row["person"] != "unknown":
            attributes["human presence"] = row["person"] == "yes"
        if (outdoors := _OUTDOORS.match(row["group"])) or _INDOORS.match(row["group"]):
            attributes["scenes"] = bool(outdoors)
        # The Arena clips are of one scene.
        group = re.sub("(?<=Arena).$", "", row["group"]) if watched else row["path"]
        example = Example((folder / row["path"]).absolute(), watched, group, attributes)
        photos.append(Photo(example, row["set"], row["source"]))
    return photos


def main(photos: Path) -> None:
    """Write the list for `edge-train covert`."""
    writer = csv.DictWriter(sys.stdout, ["path", "covert", "group", "human presence", "scenes"])
    writer.writeheader()
    for example, _, _ in stand_in(photos):
        row = {"path": example.path, "covert": example.covert, "group": example.group}
        writer.writerow(row | dict(example.attributes))


if __name__ == "__main__":
    typer.run(main)
