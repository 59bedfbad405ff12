"""The FP16 and symmetric INT8 graphs, under ONNX Runtime."""

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from edge import ModelError
from edge.backends.onnxruntime import OnnxRuntimeBackend
from edge.models.default import CALIBRATION, PRETRAINED
from edge.models.graph.digest import weights_digest
from edge.models.int8.calibration import Calibration
from edge.models.int8.graph import quantise
from export.convert.checked import checked_graph
from export.convert.source import SourceModel
from export.quantise.half import to_half
from export.quantise.symmetric import to_symmetric_int8
from export.verify.photo_set import PhotoSet
from tests.support.models import altered_model


@pytest.fixture(scope="module")
def default(cache):
    return SourceModel(None)


@pytest.fixture(scope="module")
def photos(default, borderline_folder):
    return default.photos(borderline_folder)


def test_the_pinned_digest_is_the_pretrained_networks(pretrained):
    assert pretrained.backend.weights_digest() == PRETRAINED.weights


def test_the_default_as_0_6_0_exported_it_still_makes_engines(pretrained, tmp_path):
    model = onnx.load_from_string(pretrained.backend.content)
    onnx.save(quantise(model, Calibration.load(CALIBRATION)), tmp_path / "int8.onnx")
    source = SourceModel(tmp_path / "int8.onnx")
    assert source.has_float
    assert weights_digest(source.graph("fp16")) == PRETRAINED.weights


@pytest.mark.parametrize("precision", ["fp16", "int8"])
@pytest.mark.thorough
def test_the_default_model_passes_the_gate(default, photos, precision):
    result = photos.gate(OnnxRuntimeBackend(default.graph(precision).SerializeToString(), 1))
    assert result.outcome == "passed", result


def test_int8_is_in_the_form_that_tensorrt_demands(default):
    graph = default.graph("int8").graph
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    pairs = [node for node in graph.node if node.op_type == "QuantizeLinear"]
    assert len(pairs) > 100
    for source, step, zero in (node.input for node in pairs):
        assert constants[zero].dtype == np.int8
        assert not constants[zero].any()
        assert (constants[step] > 0).all()
        assert constants[step].shape == (constants[source].shape[:1] if source in constants else ())
    biases = [constants[node.input[2]] for node in graph.node if node.op_type == "Conv"]
    assert {bias.dtype.name for bias in biases} == {"float32"}


@pytest.mark.thorough
def test_ranges_from_a_users_photos_pass_the_gate(default, photos, capsys):
    own = checked_graph(default, "int8", photos)
    assert "Fidelity gate under ONNX Runtime passed" in capsys.readouterr().err
    assert own != default.graph("int8").SerializeToString()


@pytest.mark.thorough
def test_a_graph_that_fails_the_gate_is_refused(default, photos, monkeypatch):
    # This much is too little to show without photos.
    def drifting(model):
        drifted = onnx.load_from_string(model.SerializeToString())
        bias = next(t for t in drifted.graph.initializer if t.name == "classifier.bias")
        bias.raw_data = (numpy_helper.to_array(bias) - np.float32([0, 0, 0, 0.25, 0])).tobytes()
        return drifted

    monkeypatch.setattr("export.convert.source.to_half", drifting)
    with pytest.raises(ModelError, match=r"fidelity gate failed: .* signed drift -0\.0.*fp32"):
        checked_graph(default, "fp16", photos)


@pytest.mark.thorough
def test_too_few_photos_are_made_up_with_copies_but_never_pass(known, reference, tmp_path):
    high = sorted(known, key=known.get, reverse=True)
    for count, outcome in ((5, "not checked"), (25, "passed")):
        folder = tmp_path / str(count)
        folder.mkdir()
        for index, path in enumerate(high[:count]):
            (folder / f"{index}.jpg").symlink_to(path)
        assert PhotoSet(folder, reference.backend).gate(reference.backend).outcome == outcome


def test_a_file_in_lower_precision_is_built_as_it_is_or_not_at_all(tmp_path):
    own = SourceModel(altered_model(tmp_path / "own.onnx", scaled={"classifier.weight": 0.5}))
    with pytest.raises(ModelError, match="add --calibrate PHOTOS"):
        own.graph("int8")
    (tmp_path / "half.onnx").write_bytes(checked_graph(own, "fp16", None))
    half = SourceModel(tmp_path / "half.onnx")
    assert half.digest == own.digest
    assert checked_graph(half, "fp16", None) == (tmp_path / "half.onnx").read_bytes()
    with pytest.raises(ModelError, match="is fp16; for fp32, give the fp32 file"):
        half.graph("fp32")


@pytest.mark.parametrize("form", ["fp32", "fp16", "int8", "cpu"])
def test_a_file_is_the_default_model_only_if_its_biases_are_too(default, tmp_path, form):
    ranges = Calibration.load(CALIBRATION)
    lower = {"fp16": to_half, "int8": to_symmetric_int8, "cpu": quantise}
    own = onnx.load(altered_model(tmp_path / "own.onnx", scaled={"classifier.bias": 2}))
    for model, expected in ((default.reference, True), (own, False)):
        arguments = (model,) if form == "fp16" else (model, ranges)
        onnx.save(model if form == "fp32" else lower[form](*arguments), tmp_path / "form.onnx")
        source = SourceModel(tmp_path / "form.onnx")
        assert (source.is_default, source.has_float) == (expected, expected or form == "fp32")
    if form == "cpu":
        with pytest.raises(ModelError, match="is INT8 for the CPU, which TensorRT cannot read"):
            source.graph("int8")


def test_a_graph_that_cannot_be_rewritten_is_refused_by_name(tmp_path):
    model = onnx.load(altered_model(tmp_path / "own.onnx", scaled={"classifier.weight": 0.5}))
    del next(node for node in model.graph.node if node.op_type == "Conv").input[2]
    onnx.save(model, tmp_path / "own.onnx")
    with pytest.raises(ModelError, match="needs a bias in each"):
        SourceModel(tmp_path / "own.onnx").graph("int8")
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 1
    onnx.save(model, tmp_path / "own.onnx")
    with pytest.raises(ModelError, match="its input has a fixed size"):
        SourceModel(tmp_path / "own.onnx")
