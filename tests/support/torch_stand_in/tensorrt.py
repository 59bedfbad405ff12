"""A stand-in for TensorRT that computes in PyTorch, for a real GPU that lacks the real one.

With this folder on PYTHONPATH, the memory, streams and graphs are CUDA's own. It shows nothing of
how TensorRT itself builds or runs a plan, nor of its speed.
"""

import json
from enum import Enum, IntEnum
from types import SimpleNamespace

__version__ = "11.4.0+torch-stand-in"

NetworkDefinitionCreationFlag = IntEnum("Flag", "STRONGLY_TYPED")
BuilderFlag = Enum("BuilderFlag", "TF32")
ExecutionContextAllocationStrategy = Enum("Strategy", "USER_MANAGED")


class ILogger:
    Severity = IntEnum("Severity", "INTERNAL_ERROR ERROR WARNING INFO VERBOSE", start=0)


class IProgressMonitor:
    pass


class INetworkDefinition:
    model = None


class OnnxParser:
    def __init__(self, network, logger):
        self._network = network

    def parse(self, model):
        self._network.model = model
        return True


class IOptimizationProfile:
    def set_shape(self, name, *shapes):
        self.shapes = shapes


class IBuilderConfig:
    def __init__(self):
        self.profiles = []

    def clear_flag(self, flag):
        """TF32 is always off."""

    def add_optimization_profile(self, profile):
        self.profiles.append(profile.shapes)
        return len(self.profiles) - 1

    def create_timing_cache(self, content):
        return SimpleNamespace(serialize=bytes)

    def set_timing_cache(self, cache, ignore_mismatch):
        return True


class Builder:
    """Its plan is a line of JSON, and then the ONNX graph."""

    create_builder_config = IBuilderConfig
    create_optimization_profile = IOptimizationProfile

    def __init__(self, logger):
        pass

    def create_network(self, flags):
        return INetworkDefinition()

    def build_serialized_network(self, network, config):
        return json.dumps(config.profiles).encode() + b"\n" + network.model


class Runtime:
    def __init__(self, logger):
        pass

    def deserialize_cuda_engine(self, plan):
        return ICudaEngine(plan)


class ICudaEngine:
    device_memory_size_v2 = 0  # PyTorch allocates its own.

    def __init__(self, plan):
        import onnx  # It is slow to import, as PyTorch is, and a build needs neither.

        header, _, model = plan.partition(b"\n")
        self.profiles, self.graph = json.loads(header), onnx.load_from_string(model).graph
        self.weights = {}

    def create_execution_context(self, strategy):
        return IExecutionContext(self)


class IExecutionContext:
    def __init__(self, engine):
        self._engine, self._addresses, self._network = engine, {}, None

    def set_optimization_profile_async(self, index, stream):
        self._profile = self._engine.profiles[index]
        return True

    def set_device_memory(self, address, size):
        pass

    def set_input_shape(self, name, shape):
        self._shape, (low, _, high) = shape, self._profile
        return all(a <= b <= c for a, b, c in zip(low, shape, high, strict=True))

    def get_tensor_shape(self, name):
        (output,) = (one for one in self._engine.graph.output if one.name == name)
        return self._shape[0], output.type.tensor_type.shape.dim[1].dim_value

    def set_tensor_address(self, name, address):
        self._addresses[name] = address
        return True

    def execute_async_v3(self, stream):
        import torch
        from torch_network import Network

        runs = 1
        if self._network is None:
            torch.backends.cudnn.allow_tf32 = False
            self._network = Network(self._engine.graph, "cuda", self._engine.weights)
            self._tensors = {name: self._tensor_at(name) for name in self._addresses}
            runs = 2  # After these it allocates nothing, which a capture would refuse.
        with torch.cuda.stream(torch.cuda.ExternalStream(stream)):
            for _ in range(runs):
                for name, values in self._network(self._tensors["pixels"]).items():
                    self._tensors[name].copy_(values)
        return True

    def _tensor_at(self, name):
        import torch

        is_input = name == "pixels"
        shape, kind = (self._shape, "|u1") if is_input else (self.get_tensor_shape(name), "<f4")
        facts = {"shape": shape, "typestr": kind, "data": (self._addresses[name], False)}
        return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=facts | {"version": 2}))
