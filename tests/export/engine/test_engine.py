"""Real plans, which TensorRT-RTX builds without a GPU. None of them is run here."""

import os

import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.backends.tensorrt.plan import Plan
from edge.backends.tensorrt.profiles import Profile, Shape, profile_for
from edge.models.default.cache import default_model
from edge.models.description import Size
from export.convert.source import SourceModel
from export.engine.profiles import choose_profiles, parse_shape
from tests.support.commands import run
from tests.support.gpus import NO_GPU, export_without_gpu, needs_rtx
from tests.support.models import altered_model
from tests.support.photos import HIGHER, SAMPLES

pytestmark = pytest.mark.usefixtures("reference")


def parsed(model):
    """The network as the real parser sees it, and what must be kept alive with it."""
    from edge.backends.tensorrt.library import LOG, trt

    builder = trt.Builder(LOG)
    network = builder.create_network(0)
    parser = trt.OnnxParser(network, LOG)
    assert parser.parse(model.SerializeToString())
    return network, parser, builder


@needs_rtx
@pytest.mark.parametrize(
    ("precision", "types"), [("fp32", {"FLOAT"}), ("fp16", {"HALF"}), ("int8", {"FLOAT"})]
)
def test_the_default_model_builds(tmp_path, precision, types):
    options = () if precision == "fp16" else ("--precision", precision, "--no-second-opinion")
    done = export_without_gpu(
        tmp_path / "new" / "model.plan", *options, hidden=("torch", "onnxruntime")
    )
    assert done.returncode == 0, done.stderr
    assert "The plan has not been run" in done.stderr
    plan = Plan.load(tmp_path / "new" / "model.plan")
    assert (plan.description.precision, plan.source) == (precision, None)
    assert plan.weights == SourceModel(None).digest
    assert plan.built.library.startswith("TensorRT-RTX 1.")
    assert len(plan.content) > 4e6
    if precision == "fp16":
        assert len(Plan.load(tmp_path / "new" / "model.plan", second=True).content) > 4e7
    assert plan.profiles == (
        Profile(Shape(1, 64, 64), Shape(1, 224, 224), Shape(8, 448, 448)),
        Profile(Shape(1, 224, 224), Shape(1, 224, 224), Shape(8, 224, 224)),
    )

    network, *_kept = parsed(SourceModel(None).graph(precision))
    assert tuple(network.get_input(0).shape) == (-1, -1, -1, 3)
    assert network.get_input(0).dtype.name == "UINT8"
    layers = [network.get_layer(index) for index in range(network.num_layers)]
    convolutions = [layer for layer in layers if layer.type.name == "CONVOLUTION"]
    assert {layer.get_output(0).dtype.name for layer in convolutions} == types
    dequantised = {layer.get_output(0).name for layer in layers if layer.type.name == "DEQUANTIZE"}
    in_int8 = [layer for layer in convolutions if layer.get_input(0).name in dequantised]
    assert len(in_int8) == (len(convolutions) - 1 if precision == "int8" else 0)


@needs_rtx
def test_a_real_plan_with_no_gpu_to_run_it(tmp_path):
    cpu_file = tmp_path / "cpu.onnx"
    cpu_file.write_bytes(default_model("int8"))
    assert export_without_gpu(tmp_path / "model.plan", cpu_file).returncode == 0
    assert Plan.load(tmp_path / "model.plan").description.precision == "int8"
    for command in (["edge-infer", SAMPLES / HIGHER, "--engine"], ["edge-export", "verify"]):
        done = run(*command, tmp_path / "model.plan", env=NO_GPU)
        assert (done.returncode, done.stdout) == (2, "")
        (line,) = done.stderr.splitlines()
        assert "NVIDIA's driver was not found; install" in line or "no NVIDIA GPU was" in line


@needs_rtx
def test_the_real_parsers_complaint_is_passed_on(tmp_path):
    model = onnx.load_from_string(default_model("fp32"))
    model.graph.node[-1].op_type = "Unheard"
    onnx.save(model, tmp_path / "odd.onnx")
    done = export_without_gpu(tmp_path / "model.plan", tmp_path / "odd.onnx", "--precision", "fp32")
    assert done.returncode == 2
    assert "TensorRT cannot read the model" in done.stderr
    assert "Unheard" in done.stderr.splitlines()[-1]
    assert "Plugin not found" in done.stderr


@needs_rtx
def test_a_model_that_overflows_fp16_is_refused(tmp_path):
    wide = {"backbone.blocks.0.project.weight": 1e5, "backbone.blocks.1.expand.weight": 1e-5}
    done = export_without_gpu(
        tmp_path / "model.plan", altered_model(tmp_path / "wide.onnx", scaled=wide)
    )
    assert done.returncode == 2
    assert done.stderr.endswith("; use --precision fp32\n")
    assert not (tmp_path / "model.plan").exists()


@needs_rtx
@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--max", "8x3x224x224"], "--max must be batch x height x width"),
        (["--min", "1x32x32"], "sides of at least 64"),
        (["--max", "64x4000x4000"], "more than 50,000,000 pixels"),
        (["--min", "1024x64x64"], "1024x224x224 has more than 50,000,000 pixels"),
        (["--min", "4x64x64", "--max", "2x224x224"], "in rising order"),
        (["missing.onnx"], "cannot read the model missing.onnx"),
        ([SAMPLES / HIGHER], "it is no whole ONNX file"),
        (["--calibrate", "nowhere"], "No such file or directory"),
        (["--calibrate", SAMPLES / "README.txt"], "there is no readable picture"),
        (["-o", "model.onnx"], "names a model"),
        (["-o", "."], "it is a folder"),
    ],
)
def test_wrong_usage_writes_nothing(tmp_path, monkeypatch, options, words):
    from typer.testing import CliRunner

    from export.cli.export import app

    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(app, ["engine", "-o", "model.plan", *map(str, options)])
    assert done.exit_code == 2
    assert words in done.stderr.splitlines()[-1]
    assert os.listdir() == []


@pytest.mark.parametrize("text", ["8x224x256", "8X224X256", " 8 x 224 x 256", "8,224,256"])
def test_a_shape_as_people_type_it(text):
    assert parse_shape("--max", text) == (8, 224, 256)


SIDES = st.lists(st.integers(64, 700), min_size=3, max_size=3).map(sorted)
BATCHES = st.lists(st.integers(1, 40), min_size=3, max_size=3).map(sorted)


@given(BATCHES, SIDES, SIDES, st.tuples(*[st.booleans()] * 3))
def test_any_ordered_shapes_give_profiles_that_honour_them(reference, batches, rows, columns, used):
    shapes = map(Shape, batches, rows, columns)
    asked = [shape if is_used else None for shape, is_used in zip(shapes, used, strict=True)]
    profiles = choose_profiles(reference.description, *asked)
    whole = profiles[0]
    for wanted, found in zip(asked, (whole.min, whole.opt, whole.max), strict=True):
        assert wanted in (None, found)
    usual = whole.nearest(Shape(1, 224, 224)).size
    narrow = profiles[profile_for(usual, profiles)]
    assert narrow.min.size == narrow.max.size == usual
    assert any(profile.takes(Size(64, 64)) for profile in profiles)
    assert (narrow.batches[0], narrow.batches[-1]) == (whole.min.batch, whole.max.batch)
