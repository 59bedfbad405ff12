import platform
import shutil
import sys

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import numpy_helper

from edge.backends.onnxruntime import open_session
from edge.models.default.cache import default_model
from edge.models.int8.rounding import round_weights
from tests.support.commands import run
from tests.support.photos import NAMES, pixels


@given(st.integers(0, 99), st.sampled_from([2, 3, 4, 24]), st.sampled_from([1, 3]), st.booleans())
def test_no_pair_of_products_overflows_an_int16(seed, inputs, side, one_sign):
    weights = np.random.default_rng(seed).normal(size=(6, inputs, side, side))
    weights = np.abs(weights) if one_sign else weights
    codes, steps = round_weights(weights)
    flat = codes.transpose(0, 2, 3, 1).reshape(6, -1).astype(int)
    pairs = np.add.reduceat(flat, np.arange(0, flat.shape[1], 2), axis=1)
    assert 255 * np.abs(pairs).max() <= 32767
    steps = steps[:, None, None, None]
    assert (np.abs(codes * steps - weights) <= steps / 2 + 1e-12).all()


@pytest.mark.parametrize("step", [0.0123, np.linspace(0.0123, 0.0456, 8)])
def test_weights_published_in_eight_bits_stay_exact(step):
    published = np.random.default_rng(0).integers(-60, 60, (8, 64, 1, 1))
    weights = (published * np.reshape(step, (-1, 1, 1, 1))).astype(np.float32)
    codes, steps = round_weights(weights.astype(np.float64))
    assert np.array_equal(codes, published)
    assert steps == pytest.approx(step)


@pytest.mark.parametrize("size", [(224, 224), (161, 299)])
def test_int8_follows_float(size):
    batch = {"pixels": np.stack([pixels(name, *size) for name in NAMES])}
    fast, exact = (open_session(default_model(p), 2).run(None, batch) for p in ("int8", "fp32"))
    assert np.abs(fast[0] - exact[0]).mean() < 0.015
    assert np.corrcoef(fast[1].ravel(), exact[1].ravel())[0, 1] > 0.995


def test_the_back_ends_rgbx_gives_what_rgb_does(classifier):
    batch = np.stack([pixels(name) for name in NAMES])
    plain = open_session(default_model("int8"), 1).run(None, {"pixels": batch})
    for alone in (False, True):
        for ours, theirs in zip(classifier.backend.start(batch, alone=alone)(), plain, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-4)


LEVELS = """
import sys, numpy as np
from edge.backends.onnxruntime import OnnxRuntimeBackend
pixels = np.load(sys.argv[1])
for path in sys.argv[2:]:
    backend = OnnxRuntimeBackend(open(path, "rb").read(), 1)
    np.save(path + ".npy", backend.start(pixels)().levels)
"""


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"),
    reason="needs qemu-user on x86-64, to emulate a CPU without VNNI",
)
def test_a_cpu_without_vnni_does_not_saturate(tmp_path):
    """An emulated Haswell must give what unsigned weights, which never saturate, give here."""
    default, control = (onnx.load_from_string(default_model("int8")) for _ in range(2))
    # The control has one layer whose weights break the bound, to show that this test can tell.
    layer = next(n for n in control.graph.node if n.name == "backbone.blocks.0.project.weight")
    tensor = next(t for t in control.graph.initializer if t.name == layer.input[3])
    tensor.raw_data = (127 * np.sign(numpy_helper.to_array(tensor))).astype(np.int8).tobytes()
    paths = [tmp_path / "default.onnx", tmp_path / "control.onnx"]
    onnx.save(default, paths[0])
    onnx.save(control, paths[1])
    batch = np.stack([pixels(name) for name in NAMES[:2]])
    np.save(tmp_path / "pixels.npy", batch)

    haswell = [shutil.which("qemu-x86_64"), "-cpu", "Haswell", sys.executable]
    done = run(*haswell, "-c", LEVELS, tmp_path / "pixels.npy", *paths)
    assert done.returncode == 0, done.stderr
    gaps = [
        np.abs(np.load(f"{path}.npy") - levels_with_unsigned_weights(model, batch)).max()
        for path, model in zip(paths, (default, control), strict=True)
    ]
    assert gaps[0] < 1e-3
    assert gaps[1] > 0.1


def levels_with_unsigned_weights(model, batch):
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.INT8:
            shifted = (numpy_helper.to_array(tensor).astype(int) + 128).astype(np.uint8)
            tensor.CopyFrom(numpy_helper.from_array(shifted, tensor.name))
    return open_session(model.SerializeToString(), 1).run(None, {"pixels": batch})[1]
