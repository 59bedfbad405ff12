"""`edge-export engine` from start to end. Nothing is written until every check has passed."""

import dataclasses
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from edge.backends.tensorrt import Plan, Profile, open_device
from edge.backends.tensorrt.backend import TensorRtBackend
from edge.backends.tensorrt.library import IS_RTX, built_here
from edge.errors import ModelError
from export.convert.checked import checked_graph
from export.convert.source import Precision, SourceModel
from export.engine.build import build_plan
from export.engine.verify import verify_engine

_AMPERE = (8, 0)
_UNWRITTEN = "so nothing was written (--no-verify writes it all the same)"


def make_plan(
    source: SourceModel,
    precision: Precision,
    profiles: Sequence[Profile],
    folder: Path | None,
    verify: bool,
) -> Plan:
    """`folder` holds photos, to calibrate INT8 and for the fidelity gate."""
    with ExitStack() as stack:
        device, unverified = None, None if verify else "--no-verify was given"
        try:
            device = stack.enter_context(closing(open_device()))
        except ModelError as error:
            if not IS_RTX:
                raise ModelError(f"TensorRT builds on the GPU that will run it: {error}") from error
            unverified = unverified or str(error).partition(";")[0]
        if IS_RTX and device and device.capability < _AMPERE:
            raise ModelError(
                f"TensorRT-RTX has no FP32 matrix product for the {device.name}, and the pooling "
                "needs one; install EdgeVeil's `tensorrt` extra instead"
            )
        _warn_of_resizing(source, profiles[0])
        photos = source.photos(folder)
        graph = checked_graph(source, precision, photos)
        built = built_here(device.name if device else None)
        wait = "" if IS_RTX else " The first time takes minutes."
        print(f"Building the {precision} engine with {built.library}.{wait}", file=sys.stderr)
        content = build_plan(graph, profiles, built)

    description = dataclasses.replace(source.description, precision=precision)
    origin = None if source.path is None else str(source.path.absolute())
    plan = Plan(content, description, source.digest, origin, tuple(profiles), built)
    if unverified:
        advice = "Run `edge-export verify` on it, on the GPU."
        print(f"The plan has not been run: {unverified}. {advice}", file=sys.stderr)
        return plan
    try:
        with closing(TensorRtBackend(plan)) as engine:
            passed = verify_engine(engine, source, photos)
    except ModelError as error:
        raise ModelError(f"the new plan does not run, {_UNWRITTEN}: {error}") from error
    if not passed:
        cure = "another version of TensorRT" if precision == "fp32" else "a higher --precision"
        raise ModelError(f"the new plan is wrong, {_UNWRITTEN}; try {cure}")
    return plan


def _warn_of_resizing(source: SourceModel, whole: Profile) -> None:
    for size in source.description.sizes:
        if (instead := whole.nearest_size(size)) != size:
            print(
                f"warning: the model's own size of {size.height}x{size.width} is outside --min and "
                f"--max. It will run at {instead.height}x{instead.width}, with other scores.",
                file=sys.stderr,
            )
