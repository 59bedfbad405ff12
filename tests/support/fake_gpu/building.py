"""The fake builder. Its plan is a line of JSON, and then the ONNX graph."""

import json
import os
import signal
from enum import Enum, IntEnum

from tests.support.fake_gpu.driver import has_fault, record, require
from tests.support.fake_gpu.objects import IS_RTX, Owned, fail, require_driver

NetworkDefinitionCreationFlag = IntEnum("Flag", {"STRONGLY_TYPED": 5})  # Unlike any real one.
BuilderFlag = Enum("BuilderFlag", ["TF32", *["REQUIRE_USER_ALLOCATION"] * IS_RTX])


class INetworkDefinition:
    model = None


class OnnxParser:
    def __init__(self, network, logger):
        self._network = network

    def parse(self, model):
        import onnx  # Slow, and most processes build nothing.

        from tests.support.fake_gpu.operators import unsupported

        onnx.checker.check_model(model)
        require(not (found := unsupported(onnx.load_from_string(model))), found)
        self._network.model = model
        return True


class IOptimizationProfile:
    def set_shape(self, name, *shapes):
        require(name == "pixels", f"there is no input {name}")
        self.shapes = shapes


class ITimingCache:
    def __init__(self, content):
        self.content = content

    def serialize(self):
        return memoryview(self.content)


class IBuilderConfig:
    def __init__(self):
        self.profiles, self.timings, self.flags = [], None, []

    def set_flag(self, flag):
        self.flags.append(flag.name)

    def clear_flag(self, flag):
        require(flag is BuilderFlag.TF32, "no such flag")

    def add_optimization_profile(self, profile):
        self.profiles.append(profile.shapes)
        return len(self.profiles) - 1

    def create_timing_cache(self, content):
        return ITimingCache(content)

    def set_timing_cache(self, cache, ignore_mismatch):
        self.timings = cache
        return not (cache.content and has_fault("outdated timings"))


class Builder(Owned):
    def __new__(cls, logger):
        require_driver(logger)
        return super().__new__(cls)

    def __init__(self, logger):
        super().__init__()
        self._logger = logger

    def create_network(self, flags):
        require(flags == 1 << NetworkDefinitionCreationFlag.STRONGLY_TYPED, "not strongly typed")
        return INetworkDefinition()

    def create_builder_config(self):
        return IBuilderConfig()

    def create_optimization_profile(self):
        return IOptimizationProfile()

    def build_serialized_network(self, network, config):
        require(("REQUIRE_USER_ALLOCATION" in config.flags) == IS_RTX, "no graph could be captured")
        record("build", timed=bool(config.timings and config.timings.content))
        if config.timings:
            config.timings.content = b"timings"
        config.progress_monitor.phase_start("Building engine", None, 1000)
        if has_fault("interrupt"):
            os.kill(os.getpid(), signal.SIGINT)
        if not all(
            config.progress_monitor.step_complete("Building engine", n) for n in range(1000)
        ):
            return fail(self._logger, "The build was cancelled")
        config.progress_monitor.phase_finish("Building engine")
        if has_fault("build"):
            self._logger.log(self._logger.Severity.ERROR, "OutOfMemory: a tactic was skipped")
            return fail(self._logger, "Error Code 10: Could not find any implementation for node")
        if has_fault("build memory"):
            return fail(self._logger, "Error Code 2: OutOfMemory (no further information)")
        return memoryview(json.dumps(config.profiles).encode() + b"\n" + network.model)
