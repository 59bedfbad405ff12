"""`edge-train covert`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from edge.backends import load_backend
from edge.errors import EdgeVeilError
from edge.files import write_together
from edge.options import Options
from edge.terminal import printable, say, with_options
from export.cli import arguments


@with_options(only=("model", "engine", "precision", "weights"))
def covert(
    data: Annotated[
        Path, typer.Argument(help="A folder that holds covert/ and regular/, or a CSV file.")
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="Its report goes beside it, as .html."),
    ],
    recipe: Annotated[
        Literal["fast", "paper"],
        typer.Option(help="fast makes features earn their time; paper offers all, and is slow."),
    ] = "fast",
    no_cnn: Annotated[
        bool, typer.Option("--no-cnn", help="Leave out the levels, to work with any network.")
    ] = False,
    cache: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="For features. covert-cache, beside the output."),
    ] = None,
    origin: arguments.OriginOption = "",
    licence: arguments.LicenceOption = "",
    *,
    options: Options,
) -> None:
    """Train a model for --covert-model, and test it on groups that it has not seen."""
    arguments.require_extra("train-covert", "matplotlib", "sklearn")
    if output.suffix.lower() != ".npz" or output.is_dir():
        raise EdgeVeilError(f"the output must be a file whose name ends in .npz, not {output}")
    from edge.covert import storage
    from edge.covert.levels import network_of
    from export.evaluate.page import check_replaceable
    from export.train.covert import examples, extraction, recipes, report, training

    cache, page = cache or output.with_name("covert-cache"), output.with_suffix(".html")
    check_replaceable(page)
    pictures = examples.read_covert_data(data, [cache, output, page])
    copies = training.copies_for(len(pictures))
    training.check_classes((one.label == examples.COVERT, one.group) for one in pictures)
    listed = examples.distinct_examples(pictures)
    output.parent.mkdir(parents=True, exist_ok=True)
    backend = load_backend(options)
    chosen = recipes.Recipe(recipe, not no_cnn)
    say(f"Reading {len(listed):,} pictures. Their features are kept in {cache}")
    rows = extraction.Extractor(backend, chosen.hand_made, cache, copies).rows(listed)
    say(f"Training on {len(rows):,} photos and altered copies")
    trained = training.train(rows, chosen, network_of(backend))
    named = replace(trained.model, name=output.stem, origin=origin, licence=licence)
    trained = replace(trained, model=named)
    content = storage.to_bytes(named)
    write_together({output: content, page: report.page(trained, listed).encode()})

    for name, value in report.figures(trained):
        print(f"{name:<40}  {value}")
    print(f"{'Kernels':<40}  {', '.join(map(' '.join, report.weights(trained)))}")
    for remark in report.remarks(trained):
        print(remark)
    print(printable(f"Wrote {output} ({len(content) / 1000:,.0f} kB) and {page}"))
