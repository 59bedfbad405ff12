"""`edge-infer --engine` and `Classifier(engine=...)`."""

import json

import pytest

from edge import Classifier
from tests.support.clips import clip
from tests.support.gpus import REAL
from tests.support.models import altered_model
from tests.support.photos import BETWEEN, HIGHER, LOWER, NAMES, SAMPLES, encoded, photo

FILES = [SAMPLES / name for name in NAMES]
FP32 = ("--precision", "fp32")


def infer(gpu, plan, *arguments, status=0):
    done = gpu.run("edge-infer", "--jsonl", "--engine", plan, *arguments)
    assert (done.returncode, done.stderr) == (status, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def nsfw(records):
    return [record["scores"]["nsfw"] for record in records]


def on_cpu(classifier, files):
    return nsfw(result.to_dict() for result in classifier.classify_many(files))


def test_the_default_plan_gives_the_cpus_verdicts(gpu, kind, plans, reference, tmp_path):
    (video := tmp_path / "a.mp4").write_bytes(clip(1.5, (0.5, 1)))
    files = [*FILES, SAMPLES / "README.txt", *FILES * 2, video]
    records = infer(gpu, plans(kind), "--threshold", BETWEEN, *files, status=1)
    assert [record["path"] for record in records] == list(map(str, files))
    assert records.pop(len(FILES))["status"] == "error"
    assert [one["end"] for one in records.pop()["segments"]] == pytest.approx([1], abs=0.2)
    assert nsfw(records) == pytest.approx(on_cpu(reference, FILES) * 3, rel=0.3)
    verdicts = {record["path"]: record["verdict"] for record in records}
    assert (verdicts[str(SAMPLES / HIGHER)], verdicts[str(SAMPLES / LOWER)]) == ("explicit", "safe")


@pytest.mark.parametrize(
    "kind", [pytest.param("bindings", marks=pytest.mark.thorough), REAL], indirect=True
)
def test_shapes_follow_the_pictures_and_scores_ignore_the_batch(gpu, kind, tmp_path):
    model = altered_model(tmp_path / "model.onnx", keeps_aspect=True)
    plan = gpu.build(tmp_path / "model.plan", model, *FP32, "--no-verify")
    files = []
    for index, size in enumerate([(300, 300), (400, 300), (300, 400), (640, 360), (99, 300)] * 5):
        files.append(tmp_path / f"{index}.png")
        photo(NAMES[index % len(NAMES)]).resize(size).save(files[-1], compress_level=0)
    assert nsfw(infer(gpu, plan, *files)) == pytest.approx(
        on_cpu(Classifier(model), files), rel=0.01, abs=2e-6
    )
    if kind != "real":
        sizes = {(224, 224), (192, 256), (256, 192), (160, 288), (288, 160)}
        assert {shape[1:] for shape in gpu.shapes()} == {*sizes, (64, 64)}  # Fingerprints too.
        views = (event for event in gpu.events("run") if tuple(event["shape"][1:]) in sizes)
        assert {event["profile"] for event in views} == {1}


@pytest.mark.parametrize("kind", ["pycuda", REAL], indirect=True)
def test_outside_the_profile_a_batch_is_split_and_a_picture_resized(gpu, kind, plans, tmp_path):
    frames = [photo(name).resize((224, 224)) for name in reversed(NAMES[:5])]
    animation = tmp_path / "animation.png"
    animation.write_bytes(encoded(frames[0], save_all=True, append_images=frames[1:]))
    plan = plans(kind, *FP32, "--min", "2x96x96", "--max", "3x160x192")
    records = infer(gpu, plan, "--threads", 1, animation)
    if kind != "real":
        assert gpu.shapes() == [(3, 160, 192), (2, 160, 192)]

    files = [tmp_path / f"{index}.png" for index in range(len(frames))]
    for frame, file in zip(frames, files, strict=True):
        frame.save(file)
    alone = nsfw(infer(gpu, plan, *files))
    assert len(set(alone)) == len(frames)
    assert nsfw(records) == pytest.approx([max(alone)], rel=0.01)


BOTH_OUTPUTS = """
import sys, numpy as np, edge
from concurrent.futures import ThreadPoolExecutor
from tests.support.photos import NAMES, pixels
batch = np.stack([pixels(name) for name in NAMES])
expected = edge.Classifier(precision="fp32").backend.start(batch)()
for _ in range(2):  # The first is dropped, which must free the GPU.
    backend = edge.Classifier(engine=sys.argv[1]).backend
    with ThreadPoolExecutor(3) as pool:
        rows = list(pool.map(lambda i: backend.start(batch[i : i + 2])(), (0, 2, 4)))
    for found, wanted in zip(zip(*rows), expected):
        np.testing.assert_allclose(np.concatenate(found), wanted, atol=0.1, rtol=0.05)
"""


@pytest.mark.parametrize("kind", ["bindings", REAL], indirect=True)
def test_both_outputs_reach_the_right_callers(gpu, kind, plans):
    done = gpu.python(BOTH_OUTPUTS, plans(kind))
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("kind", "fault", "graphs"),
    [("bindings", None, True), ("bindings", "no capture", False), ("pycuda", None, False)],
)
def test_memory_is_allocated_once_and_each_shape_keeps_a_graph(
    fake, tiny_plans, kind, fault, graphs
):
    gpu = fake(kind, fault=fault)
    scores = nsfw(infer(gpu, tiny_plans(kind), *[SAMPLES / HIGHER] * 24))
    assert scores == pytest.approx(scores[:1] * 24, abs=1e-5)
    events = [event["event"] for event in gpu.events("allocate", "run")]
    assert "allocate" not in events[events.index("run") :]
    shapes = gpu.shapes()
    assert {shape[0] for shape in shapes} <= {1, 2, 4, 8}
    assert len(shapes) > len(set(shapes))
    assert len(gpu.events("graph")) == (len(shapes) - len(set(shapes)) if graphs else 0)


def test_rtx_keeps_its_compiled_kernels(fake, tiny_plans):
    gpu = fake("rtx", gpu="A card not seen before")
    for expected in ([], ["compiled"]):
        infer(gpu, tiny_plans("rtx"), FILES[0])
        assert [event["content"] for event in gpu.events("kernels")] == expected


FORKED = """
import os, sys, edge
classifier = edge.Classifier(engine=sys.argv[1])
if os.fork() == 0:
    try:
        classifier.classify(sys.argv[2])
    except edge.ModelError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""


def test_a_forked_process_is_told_and_does_not_hang(fake, tiny_plans):
    assert "a forked process needs" in fake().python(FORKED, tiny_plans(), FILES[0]).stdout


CAPTURED = """
import sys, pathlib, numpy as np
from edge.backends.tensorrt import Plan, open_device
from edge.backends.tensorrt.library import IS_RTX
from edge.backends.tensorrt.runner import Runner
from tests.support.photos import NAMES, pixels
device, is_graph = open_device(), []
capture = device.capture
device.capture = lambda work: (is_graph.append((launch := capture(work)) is not work), launch)[1]
runner = Runner(Plan.load(pathlib.Path(sys.argv[1])), device)
batches = [[pixels(name) for name in NAMES[at : at + n]] for n in (1, 2, 4) for at in (0, 1)]
first = [runner.run(batch) for batch in batches]
for batch, expected in reversed(list(zip(batches, first))):
    assert all(map(np.array_equal, runner.run(batch), expected))
assert not np.array_equal(first[0].levels, first[1].levels)
assert IS_RTX or is_graph == [type(device).__name__ == "BindingsDevice"] * 3, is_graph
runner.close()
device.close()
"""


@pytest.mark.parametrize("kind", ["bindings", REAL], indirect=True)
def test_each_shapes_graph_repeats_its_first_run_among_the_others(gpu, kind, tiny_plans):
    done = gpu.python(CAPTURED, tiny_plans(kind))
    assert (done.returncode, done.stderr) == (0, "")
