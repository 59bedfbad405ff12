"""Files that 0.6.0 wrote. Its scans are in tests/edge/scan, and its settings in tests/extension.

The model and the checkpoint have random weights. The plan is the fake TensorRT's.
"""

import gzip
import hashlib
import json
import sysconfig

import pytest
from PIL import Image

from edge import Classifier, Description
from export.convert.importing import import_model
from export.train.mlff.trainer import FUSED, PT_CNN
from tests.support.commands import STORED
from tests.support.photos import HIGHER, SAMPLES
from tests.support.training import checkpoint_of, train

# What 0.6.0 gave for the cat, with model.onnx and covert.npz.
SCORES = {"nsfw": 0.003518, "explicit": 0.003518, "suggestive": 0, "covert": 0.030837}


def test_the_model_and_the_covert_model():
    classifier = Classifier(STORED / "model.onnx", covert_model=STORED / "covert.npz")
    assert classifier.description.thresholds == {"relaxed": 0.7, "balanced": 0.5, "strict": 0.3}
    assert vars(classifier.classify(SAMPLES / HIGHER).scores) == pytest.approx(SCORES, rel=0.1)


def test_the_strict_level_still_flags_above_a_models_suggestive_threshold():
    written = json.loads((STORED / "model.plan.json").read_text())["description"]
    written |= {"suggestive_labels": ["other"], "suggestive_threshold": 0.1}
    thresholds = Description.from_metadata({"edgeveil": json.dumps(written)}).thresholds
    assert thresholds == {"relaxed": 0.7, "balanced": 0.5, "strict": 0.1}


def test_the_plan(fake):
    if (
        json.loads((STORED / "model.plan.json").read_text())["built"]["platform"]
        != sysconfig.get_platform()
    ):
        pytest.skip("a plan is tied to the platform that it was built on")
    files = ("--engine", STORED / "model.plan", "--covert-model", STORED / "covert.npz")
    done = fake().run("edge-infer", "--jsonl", *files, SAMPLES / HIGHER)
    assert json.loads(done.stdout)["scores"] == pytest.approx(SCORES, rel=0.1)


def test_the_checkpoint_exports_and_resumes(tmp_path):
    for shade, name in enumerate(("blinds", "open")):
        (folder := tmp_path / "task" / name).mkdir(parents=True)
        for number in range(8):
            noise = hashlib.shake_128(f"{name} {number}".encode()).digest(64 * 64 * 3)
            image = Image.frombytes("RGB", (64, 64), bytes(level >> shade for level in noise))
            image.save(folder / f"{number}.bmp")
    (run := tmp_path / "run").mkdir()
    content = gzip.decompress((STORED / "checkpoint.safetensors.gz").read_bytes())
    (run / "checkpoint.safetensors").write_bytes(content)
    before = checkpoint_of(run).record["position"]["history"]

    (tmp_path / "model.onnx").write_bytes(import_model(str(run), {}).SerializeToString())
    classifier = Classifier(tmp_path / "model.onnx")
    light, dark = (classifier.classify(tmp_path / "task" / n / "0.bmp") for n in ("blinds", "open"))
    assert light.scores.nsfw > 0.5 > dark.scores.nsfw

    method = {"epochs": (1, 2), "batch": 4}
    state = train(tmp_path / "task", run, backbone="alexnet-slim", levels=(1,), method=method)[2]
    history = state.record["position"]["history"]
    assert ([epoch[0] for epoch in history], history[:2]) == ([PT_CNN, FUSED, FUSED], before)
    assert history[2][1] == pytest.approx(0.088, abs=0.01)  # The loss with which 0.6.0 went on.
