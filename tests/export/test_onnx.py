from collections import Counter

import numpy as np
import onnx
import pytest
import torch

from edge import Classifier
from edge.backends.onnxruntime import open_session
from edge.backends.tensorrt.plan import Plan
from edge.backends.tensorrt.profiles import Profile, Shape
from edge.models.default.assemble import GRAPH
from edge.models.default.cache import default_model
from edge.models.graph.digest import weights_digest
from export.network.default import default_description
from export.quantise.cpu import to_cpu_int8
from export.to_onnx import to_onnx
from tests.support.commands import run
from tests.support.gpus import export_without_gpu, needs_rtx
from tests.support.photos import NAMES, SAMPLES, photo, pixels

SHAPES = [(1, 224, 224), (3, 64, 64), (2, 225, 223), (1, 97, 351), (1, 480, 270)]


def batch_of(count, height, width):
    return np.stack([pixels(name, height, width) for name in NAMES[:count]])


def outputs(model, batch):
    return open_session(model, 2).run(None, {"pixels": batch})


def test_onnx_equals_pytorch_with_a_fusion_head_that_counts(fused):
    network, model = fused.network, fused.model
    onnx.checker.check_model(model, full_check=True)
    for shape in SHAPES:
        batch = batch_of(*shape)
        with torch.no_grad():
            logits, levels = network(torch.tensor(batch))
        probabilities, exported_levels = outputs(model.SerializeToString(), batch)
        np.testing.assert_allclose(probabilities, logits.softmax(1), atol=1e-4)
        np.testing.assert_allclose(exported_levels, levels, atol=1e-3)
        assert np.abs(probabilities - outputs(default_model("fp32"), batch)[0]).max() > 0.005

    batch = batch_of(6, 224, 224)
    int8 = to_cpu_int8(model, batch)
    fast, exact = (outputs(m.SerializeToString(), batch)[0] for m in (int8, model))
    assert np.abs(fast - exact).mean() < 0.03
    assert int8.graph.input[0].type.tensor_type.shape.dim[3].dim_param  # Our quantiser's RGBX.


@needs_rtx
@pytest.mark.thorough  # tests/export/training builds a small one.
@pytest.mark.parametrize("precision", ["fp16", "int8"])
def test_tensorrt_builds_a_network_with_a_fusion_head(fused, tmp_path, precision):
    model, plan = tmp_path / "fused.onnx", tmp_path / "fused.plan"
    onnx.save(fused.model, model)
    shapes = ("--min", "1x96x128", "--opt", "4x224x224", "--max", "16x512x640")
    photos = tmp_path / "photos"
    photos.mkdir()
    for name in (*NAMES, "README.txt"):
        (photos / name).symlink_to(SAMPLES / name)
    done = export_without_gpu(plan, model, "--precision", precision, *shapes, "--calibrate", photos)
    assert done.returncode == 0, done.stderr
    assert "Fidelity gate under ONNX Runtime not checked" in done.stderr
    built = Plan.load(plan)
    assert built.profiles[0] == Profile(Shape(1, 96, 128), Shape(4, 224, 224), Shape(16, 512, 640))
    assert (built.source, built.weights) == (str(model), weights_digest(fused.model))


def test_the_shipped_graph_is_a_fresh_export(network):
    """If this fails after a change to the network, run export.convert.ship_default."""
    fresh = to_onnx(network, default_description(network))
    shipped = onnx.load_from_string(default_model("fp32"))
    assert shipped.metadata_props == fresh.metadata_props
    # The exporter's arithmetic on shapes varies with its version.
    layers = [Counter(node.op_type for node in m.graph.node) for m in (shipped, fresh)]
    for kind in ("Conv", "Clip", "MatMul", "Gemm"):
        assert layers[0][kind] == layers[1][kind]
    for shape in SHAPES:
        both = [outputs(m.SerializeToString(), batch_of(*shape)) for m in (shipped, fresh)]
        for ours, theirs in zip(*both, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_the_shipped_graph_holds_no_weights():
    tensors = onnx.load(GRAPH).graph.initializer
    assert sum(len(t.raw_data) + 4 * len(t.float_data) for t in tensors) < 1000


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_an_exported_file_serves_as_a_model(tmp_path, precision):
    path = tmp_path / "model.onnx"
    assert run("edge-export", "onnx", "-o", path, "--precision", precision).returncode == 0
    onnx.checker.check_model(path)
    assert Classifier(path).classify(photo()) == Classifier(precision=precision).classify(photo())


@pytest.mark.parametrize(("option", "precision"), [("fp16", "fp16"), ("int8-qdq", "int8")])
def test_a_file_for_tensorrt_also_runs_on_the_cpu(tmp_path, reference, option, precision):
    path = tmp_path / "model.onnx"
    assert run("edge-export", "onnx", "-o", path, "--precision", option).returncode == 0
    onnx.checker.check_model(path, full_check=True)
    assert [entry.domain for entry in onnx.load(path).opset_import] == [""]
    found, expected = (
        classifier.classify(photo("chelsea.png")).scores.explicit
        for classifier in (Classifier(path, precision=precision), reference)
    )
    assert found == pytest.approx(expected, rel=0.4)


def test_an_unwritable_output_is_one_line(tmp_path, reference):
    done = run("edge-export", "onnx", "-o", tmp_path)
    assert (done.returncode, done.stderr) == (
        2,
        f"error: cannot write {tmp_path}: Is a directory\n",
    )
