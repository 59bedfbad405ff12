"""`edge-export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from edge.cli import options
from edge.default_model.cache import default_model
from edge.errors import ModelError
from edge.files import write_whole

app = options.new_app()


@app.callback()
def export() -> None:
    """Write models as files."""


@app.command()
def onnx(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write.")],
    precision: Annotated[
        Literal["fp32", "int8"], typer.Option(help="int8 is for ONNX Runtime on a CPU.")
    ] = "fp32",
    weights: options.WeightsOption = None,
) -> None:
    """Write the default model as ONNX, with dynamic batch, height and width."""
    with options.exit_on_error():
        model = default_model(precision, weights)
        try:
            write_whole(output, model)
        except OSError as error:
            raise ModelError(f"cannot write {output}: {error.strerror}") from error
    typer.echo(f"Wrote {output} ({precision}, {len(model) / 1e6:.1f} MB)")
