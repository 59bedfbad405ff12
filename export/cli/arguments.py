"""What the commands of `edge-train` and `edge-export` share."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from edge.errors import EdgeVeilError
from edge.installation import install_command
from export.data.label_map import Chosen

DataArgument = Annotated[
    Path, typer.Argument(help="A folder with a folder for each class, or a CSV file.")
]
ExplicitOption = Annotated[
    list[str] | None,
    typer.Option(metavar="CLASS", help="A class that is explicit, if its name does not say so."),
]
SuggestiveOption = Annotated[
    list[str] | None, typer.Option(metavar="CLASS", help="A class that is suggestive.")
]
HarmlessOption = Annotated[
    list[str] | None,
    typer.Option(metavar="CLASS", help="A class that is harmless, whatever its name."),
]
OriginOption = Annotated[str, typer.Option(help="What it was trained on, to keep in the file.")]
LicenceOption = Annotated[str, typer.Option(help="Its terms, to keep in the file.")]


def chosen_roles(
    explicit: list[str] | None, suggestive: list[str] | None, harmless: list[str] | None
) -> Chosen:
    return {"explicit": explicit or (), "suggestive": suggestive or (), "harmless": harmless or ()}


def require_extra(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise EdgeVeilError(f"this needs an extra: {install_command(extra)}")


def require_torch() -> None:
    require_extra("train", "matplotlib", "onnxscript", "safetensors", "scipy", "timm", "torch")
