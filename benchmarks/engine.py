"""An engine's latency by batch and size, beside ONNX Runtime and eager PyTorch.

Each is timed from uint8 pixels in ordinary memory to both outputs there, so copies count.
"""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median

import numpy as np
import torch
from numpy.typing import NDArray

from edge import open_image
from edge.backends.loading import load_engine
from edge.backends.onnxruntime import open_session
from edge.backends.tensorrt.backend import TensorRtBackend
from edge.backends.tensorrt.profiles import Shape
from edge.media import squash
from edge.models.default.cache import cached_package, default_model
from edge.models.description import INPUT
from edge.parallel import usable_cores
from export.convert.source import SourceModel
from export.engine.verify import source_of
from export.network.default import default_network
from harness.measures import percentiles_ms, print_table

Run = Callable[[NDArray[np.uint8]], object]

_RUNS_PER_ROUND = 20
_WARM_UP_RUNS = 3


def time_engine(plan: Path, files: list[Path], rounds: int) -> None:
    with closing(load_engine(plan)) as engine:
        source = source_of(engine, None, None)
        ours = f"TensorRT {engine.description.precision}, {engine.gpu}"
        rows, ratios = [], []
        others = _pytorch() if source.is_default else {}
        for shape in _shapes(engine):
            contenders: dict[str, Run] = {ours: lambda pixels: engine.start(pixels)()}
            times = _take_turns(
                contenders | _onnx_runtime(source, shape) | others, files, shape, rounds
            )
            rows += [[shape, name, *percentiles_ms(seconds)] for name, seconds in times.items()]
            own, *medians = map(median, times.values())
            ratios.append([shape, *(f"{own / other:.2f}" for other in medians)])
    print_table(["Shape", "Milliseconds a batch", "Median", "p95", "p99"], rows)
    print_table(["The engine's median over", *list(times)[1:]], ratios)
    if not source.is_default:
        print("\nPyTorch is left out, since only the default model is at hand as a network.")


def _shapes(engine: TensorRtBackend) -> list[Shape]:
    whole = engine.profiles[0]
    usual = whole.nearest_size(engine.description.sizes[0])
    shapes = [Shape(batch, *usual) for batch in whole.batches]
    for size in (whole.min.size, whole.max.size):
        shapes += [Shape(batch, *size) for batch in (whole.min.batch, whole.max.batch)]
    return list(dict.fromkeys(shapes))


def _take_turns(
    contenders: dict[str, Run], files: list[Path], shape: Shape, rounds: int
) -> dict[str, list[float]]:
    chosen = (files[index % len(files)] for index in range(shape.batch))
    pixels = np.stack([squash(open_image(file), shape.size) for file in chosen])
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, run in contenders.items():
            # A GPU lowers its clock while the CPU has its turn.
            for index in range(-_WARM_UP_RUNS, _RUNS_PER_ROUND):
                start = time.perf_counter()
                run(pixels)
                if index >= 0:
                    times[name].append(time.perf_counter() - start)
    return times


def _onnx_runtime(source: SourceModel, shape: Shape) -> dict[str, Run]:
    """In the precision that `edge-infer` would use without an engine."""
    precision = "int8" if source.is_default else source.description.precision
    model = default_model("int8") if source.is_default else source.reference.SerializeToString()
    session = open_session(model, usable_cores(), shape._asdict())
    return {f"ONNX Runtime {precision}, CPU": lambda pixels: session.run(None, {INPUT: pixels})}


def _pytorch() -> dict[str, Run]:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network = default_network(cached_package()).to(device)
    network.fusion = None  # The engine leaves out an all-zero head too.

    @torch.inference_mode()
    def run(pixels: NDArray[np.uint8]) -> object:
        logits, levels = network(torch.from_numpy(pixels).to(device))
        return logits.softmax(dim=1).cpu(), levels.cpu()

    return {f"Eager PyTorch fp32, {'GPU' if device == 'cuda' else 'CPU'}": run}
