import json

import pytest

from edge import Classifier
from edge.backends.tensorrt import Plan, record_path, second_path
from tests.support.gpus import REAL
from tests.support.models import constant_model, doubting_model, tiny_model
from tests.support.photos import HIGHER, LOWER, NAMES, SAMPLES

SMALL = ("--max", "2x224x224")


def records(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_plan_holds_the_users_second_opinion(gpu, tmp_path):
    first, second = constant_model(tmp_path / "a.onnx", 0.5), tiny_model(tmp_path / "b.onnx")
    options = ("--second-opinion", second, "--precision", "fp32", *SMALL)
    plan, files = gpu.build(tmp_path / "a.plan", first, *options), [SAMPLES / n for n in NAMES]
    found = records(gpu.run("edge-infer", "--jsonl", "--engine", plan, *files))
    expected = Classifier(first, second_opinion=second).classify_many(files)
    assert {one["decided_by"] for one in found} == {"second_opinion"}
    scores = [one.scores.nsfw for one in expected]
    assert [one["scores"]["nsfw"] for one in found] == pytest.approx(scores, abs=1e-3)


@pytest.mark.parametrize("kind", ["bindings", REAL], indirect=True)
def test_inception_is_built_in_and_missed_if_it_goes(gpu, tmp_path, cache):
    model = doubting_model(tmp_path / "model.onnx", "fp32")
    plan = gpu.build(tmp_path / "model.plan", model, *SMALL)
    assert Plan.load(plan, second=True).description.precision == "fp16"

    def infer(*options):
        return gpu.run("edge-infer", "--jsonl", "--engine", plan, SAMPLES / HIGHER, *options)

    expected = Classifier(model).classify(SAMPLES / HIGHER).scores.nsfw
    assert records(infer())[0]["scores"]["nsfw"] == pytest.approx(expected, rel=0.1)
    assert records(infer("--no-second-opinion"))[0]["decided_by"] == "model"
    second_path(plan).write_bytes(b"damaged")
    assert "model.plan.second: it is truncated" in infer().stderr
    second_path(plan).unlink()
    assert "model.plan.second is missing" in records(infer())[0]["second_opinion_off"]


def test_verify_checks_the_second_opinion_too(fake, tmp_path):
    first, second = tiny_model(tmp_path / "a.onnx"), tiny_model(tmp_path / "b.onnx", seed=1)
    options = ("--second-opinion", second, "--no-verify", *SMALL)
    plan = fake().build(tmp_path / "a.plan", first, *options)
    done = fake().run("edge-export", "verify", plan)
    assert (done.returncode, "The fp16 second opinion on" in done.stdout) == (0, True)
    tiny_model(second, seed=2)
    assert "with --second-opinion" in fake().run("edge-export", "verify", plan).stderr


def test_a_plan_from_0_6_0_runs_without_it_and_says_so(fake, tmp_path):
    plan = fake().build(tmp_path / "old.plan", "--no-second-opinion", "--no-verify", *SMALL)
    record = json.loads(record_path(plan).read_text())
    old = record["description"]
    del old["base"], old["takes_second_opinion"]
    old |= {"explicit_thresholds": old.pop("thresholds"), "suggestive_threshold": 0.5}
    record_path(plan).write_text(json.dumps(record | {"description": old | {"format_version": 1}}))
    done = fake().run("edge-infer", "--engine", plan, SAMPLES / LOWER)
    assert (done.returncode, "safe" in done.stdout) == (0, True)
    assert "There is no second opinion" in done.stderr
    assert "edge-export engine" in done.stderr
