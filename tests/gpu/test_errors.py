"""Whatever keeps an engine from running is one line, with its cause and cure, and status 2."""

import json
import shutil

import pytest

from edge import Classifier, ModelError
from edge.backends.tensorrt.plan import Plan, record_path
from tests.support.commands import run
from tests.support.photos import HIGHER, SAMPLES

PICTURE = SAMPLES / HIGHER


def refusal(done):
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    (line,) = done.stderr.splitlines()
    assert line.startswith("error: ")
    return line


@pytest.fixture
def plan(tiny_plans, tmp_path):
    for path in (tiny_plans(), record_path(tiny_plans())):
        shutil.copy(path, tmp_path)
    return tmp_path / tiny_plans().name


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def changed(**changes):
    def change(plan):
        record = json.loads(record_path(plan).read_text())
        record_path(plan).write_text(json.dumps(record | changes))

    return change


@pytest.mark.parametrize(
    ("kind", "machine", "words"),
    [
        ("bindings", {"library": None}, "TensorRT is not installed; install"),
        ("bindings", {"binding": None}, "neither cuda-bindings nor pycuda is installed; install"),
        ("bindings", {"version": "8.6.2"}, "TensorRT 8.6.2 is too old; install"),
        ("bindings", {"version": "10.3.0"}, "TensorRT 11.4.0.106, but this is TensorRT 10.3.0; b"),
        ("bindings", {"gpu": "Orin"}, "but this is Orin (8 multiprocessors); build it again"),
        ("pycuda", {"multiprocessors": 4}, "(8 multiprocessors), but this is Fake GPU (4 multi"),
        ("bindings", {"fault": "no gpu"}, "no NVIDIA GPU was found; check"),
        ("pycuda", {"fault": "no gpu"}, "no NVIDIA GPU was found; check"),
        ("bindings", {"memory": 1 << 20}, "the GPU is out of memory; stop"),
        ("pycuda", {"memory": 5_200_000}, "the GPU is out of memory; stop"),
        ("rtx", {"fault": "old driver"}, "driver is too old for this TensorRT; upgrade"),
        ("bindings", {"fault": "CUDA 12 driver"}, "driver is too old for this TensorRT; upgrade"),
        ("bindings", {"capability": (7, 0)}, "11.4.0.106 needs 7.5; install TensorRT 10.4"),
        (
            "pycuda",
            {"capability": (6, 1)},
            "has compute capability 6.1, and TensorRT 10.3.0 needs 7.0",
        ),
        ("pycuda", {"fault": "load"}, "(Error Code 6: The engine plan file is not compatible); b"),
    ],
)
def test_a_machine_that_cannot_run_it(fake, tiny_plans, kind, machine, words):
    done = fake(kind, **machine).run("edge-infer", "--jsonl", "--engine", tiny_plans(kind), PICTURE)
    assert words in refusal(done)


@pytest.mark.parametrize("kind", ["bindings", "pycuda"])
def test_a_gpu_that_fails_while_running(fake, tiny_plans, kind):
    gpu = fake(kind)
    gpu.crash.touch()
    done = gpu.run("edge-infer", "--jsonl", "--engine", tiny_plans(kind), *[PICTURE] * 9)
    assert "unspecified launch failure); check its driver" in refusal(done)


def test_a_description_that_does_not_fit_the_plan(fake, plan):
    description = json.loads(record_path(plan).read_text())["description"]
    changed(description=description | {"levels": description["levels"] * 2})(plan)
    done = fake().run("edge-infer", "--jsonl", "--engine", plan, PICTURE)
    assert "the plan's levels are not as described" in refusal(done)


def test_the_server_does_not_start_on_the_cpu_instead(fake, tiny_plans):
    done = fake(fault="no gpu").run("edge-serve", "--port", 0, "--engine", tiny_plans())
    assert "no NVIDIA GPU" in refusal(done)


def test_a_precision_other_than_the_plans(fake, tiny_plans):
    done = fake().run("edge-infer", "--precision", "int8", "--engine", tiny_plans(), PICTURE)
    assert "is fp16, not int8" in refusal(done)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda plan: plan.unlink(), "cannot be read .No such file"),
        (lambda plan: plan.write_bytes(b""), "truncated, at 0 of"),
        (lambda plan: plan.write_bytes(plan.read_bytes()[:-1]), "truncated"),
        (lambda plan: plan.write_bytes(plan.read_bytes()[::-1]), "damaged, or is not the plan"),
        (lambda plan: record_path(plan).unlink(), "its description .* keep the two files together"),
        (lambda plan: record_path(plan).write_text("{"), "description .* is damaged"),
        (lambda plan: record_path(plan).write_text("[]"), "description .* is damaged"),
        (changed(format_version=99), "format version 99; upgrade"),
        (changed(profiles=[]), "description .* is damaged"),
        (changed(profiles=[{"min": [0, 1, 1], "opt": [1] * 3, "max": [1] * 3}]), "is damaged"),
        (changed(built={}), "description .* is damaged"),
        (lambda plan: edit(record_path(plan), "0.7", '"0.7"'), "thresholds must be numbers"),
        (changed(description=None), "description is damaged"),
    ],
)
def test_damaged_files_never_reach_tensorrt(plan, damage, words):
    damage(plan)
    with pytest.raises(ModelError, match=f"cannot use the engine .*{words}"):
        Classifier(engine=plan)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_description_saved_by_an_editor_is_the_same(plan, encoding):
    before = Plan.load(plan)
    text = record_path(plan).read_text()
    record_path(plan).write_text(text, encoding=encoding, newline="\r\n")
    assert Plan.load(plan) == before


def test_options_that_do_not_go_together(plan):
    assert "goes with --engine" in refusal(run("edge-infer", "--model", plan, PICTURE))
    with pytest.raises(ModelError, match="goes with --model"):
        Classifier(engine=plan.rename(plan.with_suffix(".onnx")))
    for options in ({"model": "model.onnx"}, {"weights": "nsfwjs.tgz"}):
        with pytest.raises(ValueError, match="give either"):
            Classifier(engine=plan, **options)
    with pytest.raises(ValueError, match="fp16 is for GPUs"):
        Classifier(precision="fp16")
