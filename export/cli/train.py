"""`edge-train`."""

import warnings

from edge.terminal import App
from export.cli.covert import covert
from export.cli.evaluate import evaluate
from export.cli.mlff import mlff

app = App()


@app.callback()
def main() -> None:
    """Train a model on your own pictures, or measure one on them."""
    warnings.filterwarnings("ignore", module="PIL")  # Its warnings about metadata name no file.


for command in (mlff, covert, evaluate):
    app.command()(command)
