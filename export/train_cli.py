"""`edge-train`."""

import warnings

from edge.cli import options
from export.covert.cli import covert
from export.evaluation.cli import evaluate
from export.training.cli import mlff

app = options.new_app()


@app.callback()
def main() -> None:
    """Train a model on your own pictures, or measure one on them."""
    warnings.filterwarnings("ignore", module="PIL")  # Remarks on metadata that name no file.


for command in (mlff, covert, evaluate):
    app.command()(command)
