"""Speed beside the peers, on Linux: python -m benchmarks.speed PHOTOS"""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks.commands import time_commands
from benchmarks.compare import compare
from benchmarks.contenders.process import PEERS, install_peers
from benchmarks.floor import time_floor
from benchmarks.stages import time_stages
from edge.terminal import App
from harness.measures import photos_in

app = App()


@app.command()
def main(
    photos: list[Path],
    rounds: Annotated[int, typer.Option(min=1, help="Passes over the photos.")] = 10,
    peer: Annotated[list[str] | None, typer.Option(help=f"Only these of {PEERS}.")] = None,
    engine: Annotated[
        Path | None, typer.Option(help="Time this plan beside ONNX Runtime and PyTorch instead.")
    ] = None,
) -> None:
    """Install the peers in benchmarks/contenders, and measure everything in one run."""
    files = photos_in(photos)
    if engine is not None:
        from benchmarks.engine import time_engine  # It needs TensorRT.

        time_engine(engine, files, rounds)
        return
    if unknown := set(peer or ()) - set(PEERS):
        raise typer.BadParameter(f"no such peer: {', '.join(unknown)}")
    install_peers()
    compare(files, peer or list(PEERS), rounds)
    time_stages(files, rounds)
    time_floor(files, rounds)
    time_commands(files, rounds)


if __name__ == "__main__":
    app()
