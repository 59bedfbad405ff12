"""The covert model's figures: python -m benchmarks.covert PHOTOS"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from benchmarks.covert.costs import time_features
from benchmarks.covert.default import measure_default
from benchmarks.covert.paper import repeat_paper
from benchmarks.covert.stand_in import stand_in
from edge.files import cache_folder
from edge.terminal.app import App

app = App()


@app.command()
def main(
    photos: Annotated[Path, typer.Argument(help="A folder with a manifest.csv.")],
    only: Annotated[Literal["costs", "default", "paper"] | None, typer.Option()] = None,
    cache: Annotated[Path | None, typer.Option(metavar="FOLDER", help="For features.")] = None,
) -> None:
    """Time the features, cross-validate the default recipe, and repeat the paper's experiments."""
    listed, cache = stand_in(photos), cache or cache_folder() / "covert-benchmark"
    if only in (None, "costs"):
        time_features(listed)
    if only in (None, "default"):
        measure_default(listed, cache)
    if only in (None, "paper"):
        repeat_paper(listed, cache)


if __name__ == "__main__":
    app()
