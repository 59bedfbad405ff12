"""`edge-train evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from edge import Classifier
from edge.errors import EdgeVeilError
from edge.files import write_whole
from edge.options import Options
from edge.terminal import printable, say, with_options
from export.cli import arguments
from export.data.label_map import choose_label_map, roles_of
from export.data.labelled import read_labelled
from export.files import check_writable


@with_options(
    without=("allow_suggestive", "flag_covert", "covert", "covert_model", "explain", "corrections")
)
def evaluate(
    data: arguments.DataArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The HTML report.")
    ] = Path("evaluation.html"),
    explicit: arguments.ExplicitOption = None,
    suggestive: arguments.SuggestiveOption = None,
    harmless: arguments.HarmlessOption = None,
    split: Annotated[
        Literal["train", "validation", "test", "all"] | None,
        typer.Option(help="If DATA has splits, the one to use: test by default."),
    ] = None,
    by_group: Annotated[
        bool, typer.Option("--by-group", help="Also give each group's figures.")
    ] = False,
    thumbnails: Annotated[
        bool, typer.Option("--thumbnails", help="Show the worst errors' pictures in the report.")
    ] = False,
    *,
    options: Options,
) -> None:
    """Measure a model or an engine, the default included, on your own labelled pictures."""
    arguments.require_extra("train-covert", "matplotlib", "scipy")
    from export.evaluate import figures, report
    from export.evaluate.page import check_replaceable
    from export.evaluate.scored import score

    check_replaceable(output)
    pictures = read_labelled(data, [output])
    split = split or ("test" if pictures[0].split else "all")
    if split != "all":
        if not (pictures := [picture for picture in pictures if picture.split == split]):
            raise EdgeVeilError(f"{data} has no {split} split; choose another --split, or all")
        say(f"Using the {split} split")
    classifier = Classifier(options, covert=False)
    described, policy = classifier.description, classifier.policy
    chosen = arguments.chosen_roles(explicit, suggestive, harmless)
    label_map = choose_label_map(sorted({p.label for p in pictures}), chosen, roles_of(described))
    say(f"Classes: {label_map}")
    check_writable(output)
    scored = score(classifier, pictures, label_map)
    tables = figures.tables(scored, policy, by_group)
    print(*report.lines(tables), sep="\n")
    title = f"{described.name} ({described.precision}) on {data.absolute().name}"
    write_whole(output, report.page(title, scored, policy, tables, thumbnails).encode())
    print(printable(f"Wrote {output}"))
