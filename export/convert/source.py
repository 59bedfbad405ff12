"""The model that an engine starts from, and the graph that TensorRT gets for each precision."""

import copy
import dataclasses
from pathlib import Path
from typing import Literal, cast

import onnx
from google.protobuf.message import DecodeError

from edge.backends import OnnxRuntimeBackend
from edge.errors import ModelError
from edge.models import METADATA_KEY, OUTPUTS, Description
from edge.models.default import (
    CALIBRATION,
    INCEPTION,
    PRETRAINED,
    default_model,
    default_second_opinion,
)
from edge.models.graph import description_of, rewritten, weights_digest
from edge.models.int8 import Calibration, quantise
from export.quantise.calibration import measure
from export.quantise.half import to_half
from export.quantise.shipped import shipped_calibration
from export.quantise.symmetric import to_symmetric_int8
from export.verify.photo_set import PhotoSet

Precision = Literal["fp32", "fp16", "int8"]


class SourceModel:
    """One of the project's ONNX files or, without a path, the default model.

    With `model`, the path only names what that was made from.
    """

    def __init__(
        self, path: Path | None, weights: Path | None = None, model: onnx.ModelProto | None = None
    ) -> None:
        self.path = path
        try:
            if model is None:
                content = default_model("fp32", weights) if path is None else path.read_bytes()
                model = onnx.load_from_string(content)
            self._model = model
            self.description = description_of(self._model)
        except OSError as error:
            raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
        except DecodeError as error:
            raise ModelError(f"cannot use the model {path}: it is no whole ONNX file") from error
        except ModelError as error:
            if path is None:
                raise
            raise ModelError(f"cannot use the model {path}: {error}") from error
        dimensions = self._model.graph.input[0].type.tensor_type.shape.dim[:3]
        if any(dimension.dim_value for dimension in dimensions):
            cure = "export it with dynamic batch, height and width"
            raise ModelError(f"cannot use the model {path}: its input has a fixed size; {cure}")
        self.digest = weights_digest(self._model)
        self._is_for_cpu = any(node.op_type == "QLinearConv" for node in self._model.graph.node)
        default = self._as_default(weights) if path else self._model
        self.is_default = default is not None
        self.reference = self._model if default is None else default
        """The float model if it is to be had, or else the file as it is."""
        self.has_float = description_of(self.reference).precision == "fp32"

    def photos(self, folder: Path | None) -> PhotoSet | None:
        if folder is None:
            return None
        if not self.has_float:
            raise ModelError(f"photos need the float model; give that instead of {self.path}")
        return PhotoSet(folder, OnnxRuntimeBackend(self.reference.SerializeToString(), 1))

    def graph(self, precision: Precision, photos: PhotoSet | None = None) -> onnx.ModelProto:
        """INT8 is calibrated on `photos`, which the default model can do without."""
        own = self.description.precision
        if precision == own and not self._is_for_cpu:
            return self._model
        if not self.has_float:
            what = "INT8 for the CPU, which TensorRT cannot read" if self._is_for_cpu else own
            raise ModelError(f"{self.path} is {what}; for {precision}, give the fp32 file instead")
        if precision == "fp32":
            return self.reference
        if precision == "fp16":
            return to_half(self.reference)
        if any(n.op_type == "Conv" and len(n.input) < 3 for n in self.reference.graph.node):
            raise ModelError(f"int8 needs a bias in each of {self.path}'s convolutions; use fp16")
        if photos is None:
            return to_symmetric_int8(self.reference, self.shipped_ranges())
        return to_symmetric_int8(self.reference, measure(self.reference, photos.for_calibration()))

    def _as_default(self, weights: Path | None) -> onnx.ModelProto | None:
        """The default model in float under this file's description, if the file is a form of it."""
        if self.description.name != PRETRAINED.name:
            return None
        # The digest omits biases, and is only metadata in FP16 and INT8, so compare the values.
        default, own = packaged(self.digest, self.description, weights), self.description.precision
        if self._is_for_cpu:
            same_form = quantise(default.reference, Calibration.load(CALIBRATION))
        else:
            same_form = default.graph(cast(Precision, own))
        if _values(same_form) != _values(self._model):
            return None
        description = dataclasses.replace(self.description, precision="fp32")
        onnx.helper.set_model_props(default.reference, {METADATA_KEY: description.to_json()})
        return default.reference

    def shipped_ranges(self) -> Calibration:
        if not (self.is_default or self.description.base == PRETRAINED):
            raise ModelError(
                f"int8 needs the ranges of {self.path}'s activations; add --calibrate PHOTOS, "
                "a folder of a few hundred pictures like those that it will judge"
            )
        return shipped_calibration(self.reference)


def packaged(digest: str, description: Description, weights: Path | None) -> SourceModel:
    """The one of the package's networks that a plan without a source file was built from."""
    if description.name == INCEPTION.name:
        return _inception(weights)
    default = SourceModel(None, weights)
    if digest == PRETRAINED.weights:
        return SourceModel(None, model=without_fusion_head(default.reference))
    return default


def second_source(
    asked: bool | Path, first: Description, weights: Path | None
) -> SourceModel | None:
    if isinstance(asked, Path):
        return SourceModel(asked, weights)
    return _inception(weights) if asked and first.takes_second_opinion else None


def without_fusion_head(default: onnx.ModelProto) -> onnx.ModelProto:
    """The pretrained network alone, as files and plans without the trained head hold it."""
    model = copy.deepcopy(default)
    nodes = model.graph.node
    logits = next(node.output[0] for node in nodes if "classifier.weight" in node.input)
    next(node for node in nodes if OUTPUTS[0] in node.output).input[0] = logits
    result = rewritten(model, "fp32", nodes, [])
    onnx.helper.set_model_props(result, {METADATA_KEY: description_of(model).to_json()})
    return result


def _inception(weights: Path | None) -> SourceModel:
    content = default_second_opinion("fp32", weights)()
    return SourceModel(None, model=onnx.load_from_string(content))


def _values(model: onnx.ModelProto) -> set[bytes]:
    """Its constants, without the int64 ones for shapes, which vary with the exporter."""
    tensors = map(onnx.numpy_helper.to_array, model.graph.initializer)
    return {tensor.tobytes() for tensor in tensors if tensor.dtype != "int64"}
