"""From an ONNX graph to a plan."""

import traceback
from collections.abc import Sequence

from edge.backends.tensorrt import Built, GpuCache, Profile
from edge.backends.tensorrt.library import IS_RTX, LOG, trt
from edge.errors import ModelError, one_line
from edge.models import INPUT
from export.engine.progress import monitored

_OTHER_PROFILE = "choose another --min, --opt or --max"


def build_plan(model: bytes, profiles: Sequence[Profile], built: Built) -> bytes:
    """Strongly typed, so the graph sets the precision. All but TensorRT-RTX need an open device."""
    try:
        return _build(model, profiles, built)
    except BaseException as error:
        # Its frames would keep TensorRT's objects until after the device has closed.
        traceback.clear_frames(error.__traceback__)
        raise


def _build(model: bytes, profiles: Sequence[Profile], built: Built) -> bytes:
    builder = LOG.start(trt.Builder)
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, LOG)  # It holds the weights, so it must outlast the build.
    if not parser.parse(model):
        cause = one_line(parser.get_error(0))
        raise ModelError(f"TensorRT cannot read the model ({cause}); export it again with EdgeVeil")

    config = builder.create_builder_config()
    config.clear_flag(trt.BuilderFlag.TF32)  # With it, FP32 would have only FP16's digits.
    if IS_RTX:  # Or it may allocate as it runs, which a CUDA graph cannot capture.
        config.set_flag(trt.BuilderFlag.REQUIRE_USER_ALLOCATION)
    for profile in profiles:
        shapes = builder.create_optimization_profile()
        shapes.set_shape(INPUT, (*profile.min, 3), (*profile.opt, 3), (*profile.max, 3))
        LOG.check(config.add_optimization_profile(shapes) >= 0, "take the shapes", _OTHER_PROFILE)

    if IS_RTX:  # It times nothing, and so has no use for a timing cache.
        return _serialise(builder, network, config)

    stored = GpuCache("timings", built)
    timings = config.create_timing_cache(stored.content)
    if timings is None or not config.set_timing_cache(timings, False):  # From another driver, say.
        timings = LOG.check(config.create_timing_cache(b""), "start", "install it again")
        config.set_timing_cache(timings, False)
    try:
        return _serialise(builder, network, config)
    finally:  # A build that was stopped need not time the same layers again.
        stored.save(bytes(timings.serialize()))


def _serialise(
    builder: trt.Builder, network: trt.INetworkDefinition, config: trt.IBuilderConfig
) -> bytes:
    with monitored() as monitor:
        config.progress_monitor = monitor
        plan = builder.build_serialized_network(network, config)
    if plan is None:
        cure = "free some of the GPU's memory, or try a smaller --max or another --precision"
        # The builder also logs an error for each way of running a layer that it merely skips.
        raise LOG.failure("build the plan", cure, by_last=True)
    return bytes(plan)
