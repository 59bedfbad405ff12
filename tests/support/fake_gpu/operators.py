"""The operators and types that TensorRT 10 documents for its ONNX parser, of those that we use."""

import onnx
from onnx import TensorProto

_FLOATS = {TensorProto.FLOAT, TensorProto.FLOAT16}
_NUMBERS = _FLOATS | {TensorProto.INT32, TensorProto.INT64}
_ANY = _NUMBERS | {TensorProto.BOOL}
_GROUPS = [
    ("AveragePool Clip Conv Exp Gemm GlobalAveragePool Log LRN MatMul MaxPool Pow", _FLOATS),
    ("QuantizeLinear Sigmoid Softmax Sqrt Tanh", _FLOATS),
    ("Abs Add Div GreaterOrEqual Less Max Min Mul Neg Pad Range Relu Sub", _NUMBERS),
    ("ReduceMax ReduceMean ReduceSum", _NUMBERS),
    ("Concat Constant Expand Flatten Gather Identity Reshape Shape Slice Squeeze", _ANY),
    ("Transpose Unsqueeze Where", _ANY),
    ("Cast", _ANY | {TensorProto.UINT8}),
    ("DequantizeLinear", {TensorProto.INT8}),
]
_TYPES = {name: types for names, types in _GROUPS for name in names.split()}
# The input that holds the axes, which must be a constant.
_AXES = dict.fromkeys(("ReduceMax", "ReduceMean", "ReduceSum", "Squeeze", "Unsqueeze"), 1)
_AXES |= {"Slice": 3, "Pad": 3}


def unsupported(model):
    graph = onnx.shape_inference.infer_shapes(model).graph
    values = (*graph.input, *graph.value_info, *graph.output)
    types = {value.name: value.type.tensor_type.elem_type for value in values}
    constants = {tensor.name: tensor for tensor in graph.initializer}
    types |= {name: tensor.data_type for name, tensor in constants.items()}
    found = set()
    for node in graph.node:
        kind, inputs = node.op_type, [*node.input, "", "", ""]
        if kind not in _TYPES:
            found.add(kind)
        elif inputs[0] and types[inputs[0]] not in _TYPES[kind]:
            found.add(f"{kind} of {TensorProto.DataType.Name(types[inputs[0]])}")
        elif kind in _AXES and inputs[_AXES[kind]] not in ("", *constants):
            found.add(f"{kind} with axes that are computed")
        elif "uantizeLinear" in kind and onnx.numpy_helper.to_array(constants[inputs[2]]).any():
            found.add(f"{kind} with a zero point")
    return found
