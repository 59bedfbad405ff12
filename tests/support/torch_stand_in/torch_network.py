"""An ONNX graph in PyTorch, for inputs of one shape. It has the operators that our graphs use."""

from contextlib import nullcontext

import numpy as np
import torch
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from torch.nn import functional


def _padded(x, pads, value=0.0):
    top, left, bottom, right = pads
    return functional.pad(x, (left, right, top, bottom), value=value)


def _conv(x, weights, bias=None, pads=(0,) * 4, strides=1, dilations=1, group=1, **_):
    return functional.conv2d(_padded(x, pads), weights, bias, strides, 0, dilations, group)


def _gemm(x, weights, bias=None, transB=0, **_):
    return functional.linear(x, weights if transB else weights.T, bias)


def _slice(x, starts, ends, axes=None, steps=None):
    index = [slice(None)] * x.ndim
    for at, axis in enumerate(axes or range(len(starts))):
        index[axis] = slice(starts[at], ends[at], steps and steps[at])
    return x[tuple(index)]


def _along(x, values, axis):
    return values.reshape(-1, *[1] * (x.ndim - axis % x.ndim - 1)) if values.ndim else values


def _type(number):
    return torch.from_numpy(np.zeros(0, helper.tensor_dtype_to_np_dtype(number))).dtype


_OPERATORS = {
    "Add": torch.add,
    "AveragePool": lambda x, kernel_shape, pads=(0,), strides=1, count_include_pad=0, **_: (
        functional.avg_pool2d(x, kernel_shape, strides, pads[0], False, bool(count_include_pad))
    ),
    "Cast": lambda x, to, **_: x.to(_type(to)),
    "Clip": torch.clamp,
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "Conv": _conv,
    "DequantizeLinear": lambda x, step, zero=None, axis=1: x * _along(x, step, axis),
    "Div": torch.div,
    "Flatten": lambda x, axis=1: x.flatten(axis),
    "Gemm": _gemm,
    "GlobalAveragePool": lambda x: x.mean((2, 3), keepdim=True),
    "Identity": lambda x: x,
    "MatMul": torch.matmul,
    "MaxPool": lambda x, kernel_shape, pads=(0,) * 4, strides=1, **_: functional.max_pool2d(
        _padded(x, pads, -np.inf), kernel_shape, strides
    ),
    "Mul": torch.mul,
    "Neg": torch.neg,
    "QuantizeLinear": lambda x, step, zero=None, axis=1: (
        (x / _along(x, step, axis)).round().clamp(-128, 127).to(torch.int8)
    ),
    "ReduceMean": lambda x, axes, keepdims=1, **_: x.mean(axes, keepdim=bool(keepdims)),
    "ReduceSum": lambda x, axes, keepdims=1, **_: x.sum(axes, keepdim=bool(keepdims)),
    "Relu": torch.relu,
    "Reshape": lambda x, shape, **_: x.reshape(shape),
    "Slice": _slice,
    "Softmax": lambda x, axis=-1: x.softmax(axis),
    "Sub": torch.sub,
    "Transpose": lambda x, perm: x.permute(perm),
    "Unsqueeze": lambda x, axes: x.unsqueeze(*axes),
}


class Network:
    """What follows from the shape alone is worked out once, on the host. `weights` are shared."""

    def __init__(self, graph, device, weights):
        self._graph, self._device, self._weights = graph, device, weights
        self._host = {one.name: numpy_helper.to_array(one) for one in graph.initializer}
        self._stored, self._derived = set(self._host), {}

    def __call__(self, pixels):
        values = {"pixels": pixels}
        for node in self._graph.node:
            if node.output[0] in self._host:
                continue
            settings = {one.name: helper.get_attribute_value(one) for one in node.attribute}
            if node.op_type == "Shape":
                shape = values[node.input[0]].shape[settings.get("start") : settings.get("end")]
                self._host[node.output[0]] = np.array(shape, np.int64)
            elif all(name in self._host for name in node.input if name):
                inputs = {name: self._host[name] for name in node.input if name}
                (self._host[node.output[0]],) = ReferenceEvaluator(node).run(None, inputs)
                if self._stored >= inputs.keys():
                    self._stored.add(node.output[0])
            else:
                inputs = (values[n] if n in values else self._constant(n) for n in node.input)
                values[node.output[0]] = _OPERATORS[node.op_type](*inputs, **settings)
        return {one.name: values[one.name] for one in self._graph.output}

    def _constant(self, name):
        if not name or self._host[name].dtype == np.int64:
            return self._host[name].tolist() if name else None
        kept = self._weights if name in self._stored else self._derived
        if name not in kept:
            # Each stream has its own memory, so these never lie where a captured graph writes.
            on_gpu = self._device == "cuda"
            with torch.cuda.stream(torch.cuda.default_stream()) if on_gpu else nullcontext():
                kept[name] = torch.tensor(self._host[name], device=self._device)
        return kept[name]
