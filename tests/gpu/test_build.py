"""`edge-export engine` and `edge-export verify` where there is a GPU."""

from collections import Counter

import pytest

from edge.backends.tensorrt.plan import record_path
from tests.support.gpus import REAL
from tests.support.models import tiny_model

SMALL = ("--max", "3x224x256")


@pytest.mark.parametrize(
    ("kind", "precision"),
    [
        pytest.param("bindings", "fp32", marks=pytest.mark.thorough),
        ("pycuda", "fp16"),
        ("rtx", "int8"),
        *(pytest.param("real", p, marks=REAL.marks) for p in ("fp32", "fp16", "int8")),
    ],
    indirect=["kind"],
)
def test_a_new_plan_is_verified_by_itself(gpu, kind, precision, tmp_path):
    options = ("-o", tmp_path / "model.plan", "--precision", precision, *SMALL)
    options += ("--no-second-opinion",) if kind != "real" else ()
    done = gpu.run("edge-export", "engine", *options, timeout=3600)
    assert done.returncode == 0, done.stdout + done.stderr
    shapes = [line.split()[-4] for line in done.stdout.splitlines() if line.endswith(" ok")]
    assert shapes[:6] == [
        "1x64x64",
        "1x224x224",
        "2x224x224",
        "3x224x224",
        "3x171x129",
        "3x224x256",
    ]
    assert "Fidelity gate not checked" in done.stdout
    if kind != "real":
        assert {"x".join(map(str, shape)) for shape in gpu.shapes()} == set(shapes)
        assert min(Counter(gpu.shapes()).values()) > 1


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ("build", 2, "(Error Code 10: Could not find any implementation for node); free"),
        ("build memory", 2, "the GPU is out of memory"),
        ("no gpu", 2, "TensorRT builds on the GPU that will run it: no NVIDIA GPU"),
        ("CUDA 12 driver", 2, "driver is too old for this TensorRT"),
        ("load", 2, "the new plan does not run, so nothing was written"),
        ("mixed rows", 2, "the new plan is wrong, so nothing was written"),
        ("interrupt", 130, ""),
    ],
)
def test_a_failed_build_leaves_the_old_plan(fake, tiny, tmp_path, fault, status, words):
    plan = tmp_path / "model.plan"
    old = {plan: b"the old plan", record_path(plan): b"its description"}
    for path, content in old.items():
        path.write_bytes(content)
    done = fake(fault=fault).run("edge-export", "engine", tiny, "-o", plan, "--max", "2x64x64")
    assert done.returncode == status
    assert words in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == old


def test_an_abort_of_onnx_runtime_comes_before_the_build(fake, tiny, tmp_path):
    gpu = fake("pycuda", fault="cores off")
    done = gpu.run("edge-export", "engine", tiny, "--precision", "fp32", "-o", tmp_path / "x.plan")
    assert (done.returncode, "(nvpmodel)" in done.stderr, gpu.events("build")) == (2, True, [])
    assert gpu.build(tmp_path / "x.plan", "--no-verify", "--no-second-opinion").exists()


def test_rtx_on_an_older_card_names_the_other_library(fake, tmp_path):
    done = fake("rtx", capability=(7, 5)).run("edge-export", "engine", "-o", tmp_path / "x.plan")
    assert done.returncode == 2
    assert done.stderr.endswith("install EdgeVeil's `tensorrt` extra instead\n")


@pytest.mark.thorough
def test_timings_are_kept_unless_damaged_or_outdated(fake, tiny, tmp_path, monkeypatch):
    cache = tmp_path / "cache"
    monkeypatch.setenv("EDGEVEIL_CACHE", str(cache))

    def had_timings(**machine):
        gpu = fake(**machine)
        gpu.build(tmp_path / "model.plan", tiny, "--no-verify", "--precision", "fp32")
        return gpu.events("build")[0]["timed"]

    assert [had_timings(), had_timings(), had_timings(fault="outdated timings")] == [0, 1, 0]
    (file,) = cache.glob("timings-*")
    file.write_bytes(file.read_bytes()[:-1])
    assert not had_timings()


def test_verify_finds_an_engine_that_is_wrong_at_one_shape(fake, tiny_plans):
    done = fake(fault="wrong at odd sizes").run("edge-export", "verify", tiny_plans())
    assert done.returncode == 1
    assert [line.split()[0] for line in done.stdout.splitlines() if "FAILED" in line] == ["odd"]


def test_verify_needs_the_plans_own_model(fake, tmp_path):
    gpu = fake()
    model = tiny_model(tmp_path / "own.onnx")
    plan = gpu.build(tmp_path / "own.plan", model, "--precision", "fp32", "--no-verify", *SMALL)
    moved = model.rename(tmp_path / "moved.onnx")
    tiny_model(model, seed=1)
    done = gpu.run("edge-export", "verify", plan)
    assert done.returncode == 2
    assert "has other weights than the plan; name the one" in done.stderr
    assert gpu.run("edge-export", "verify", plan, "--model", moved).returncode == 0


@pytest.mark.parametrize(
    "kind", [pytest.param("bindings", marks=pytest.mark.thorough), REAL], indirect=True
)
def test_verify_applies_the_gate_to_photos(gpu, kind, plans, borderline_folder):
    plan = plans(kind, "--max", "2x224x224")
    done = gpu.run("edge-export", "verify", plan, borderline_folder)
    assert done.returncode == 0, done.stdout
    assert "Fidelity gate passed" in done.stdout
    assert "Fidelity gate with the second opinion passed" in done.stdout
