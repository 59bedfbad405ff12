"""The default covert model, through the API and `edge-infer`."""

import csv
import io
import json
import math
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from edge import Classifier, ModelError
from edge.backends import Outputs
from edge.covert import storage
from edge.covert.levels import network_of
from edge.covert.quantised import Kernel
from edge.covert.scorer import load_scorer
from edge.pipeline.covert_batches import CovertBatches
from export.data.alterations import compressed, cropped, grey, shrunk
from tests.support.commands import run
from tests.support.covert import changed_default, flagging_the_higher
from tests.support.models import altered_model, tiny_model
from tests.support.photos import NAMES, SAMPLES, encoded, photo, pixels

HIGH, LOW = SAMPLES / "motorcycle_left.png", SAMPLES / "coffee.png"


def log_odds(score):
    return math.log(score / (1 - score))


def test_the_default_is_small_and_fits_the_default_network(classifier, reference):
    assert storage.DEFAULT.stat().st_size <= 3_000_000
    assert classifier.covert.model.network == network_of(reference.backend)
    for file in (HIGH, LOW):
        int8, fp32 = (log_odds(c.classify(file).scores.covert) for c in (classifier, reference))
        assert int8 == pytest.approx(fp32, abs=0.7)


def test_stored_models_keep_their_scores(reference):
    """If this fails and the default was not trained again, users' own models have moved too."""
    found = [
        log_odds(reference.classify(photo(n).resize((224, 224), 0)).scores.covert) for n in NAMES
    ]
    assert found == pytest.approx([-5.76, -8.39, -6.39, -3.72, -5.4, -4.35], abs=0.1)


def test_photos_are_not_covert_however_they_are_spoilt(classifier):
    def copies(one):
        return one, cropped(one, 2.1), shrunk(one, 128), grey(one), compressed(one, 10)

    pictures = [copy for name in NAMES for copy in copies(photo(name))]
    pictures += [Image.new("RGB", (64, 64), colour) for colour in ("black", "grey", "white")]
    scores = [result.scores.covert for result in classifier.classify_many(pictures)]
    assert max(scores) < classifier.policy.covert_threshold


def test_it_tells_the_photos_that_it_was_trained_on(classifier, known):
    """That the file and the runtime agree. Only the benchmark's unseen cameras measure it."""
    for folder, least, most in (("watched", 0.7, 1), ("everyday", 0, 0.01)):
        files = [path for path in known if path.parent.name == folder]
        verdicts = [r.verdict for r in classifier.classify_many(files[:: len(files) // 60])]
        assert least <= verdicts.count("covert") / len(verdicts) <= most


def test_the_worst_frame_counts_and_is_explained(classifier):
    frames = [photo(file.name).resize((224, 224)) for file in (LOW, HIGH, LOW)]
    pages = encoded(frames[0], "TIFF", save_all=True, append_images=frames[1:])
    explaining = Classifier(explain=True)
    whole, low, high = (explaining.classify(one) for one in (pages, *frames[:2]))
    assert whole.scores.covert == high.scores.covert > low.scores.covert
    assert whole.explanation == high.explanation
    total = high.explanation.base + sum(high.explanation.kernels.values())
    assert total == pytest.approx(log_odds(high.scores.covert), abs=0.01)


def test_the_verdict_is_flagged_only_at_the_strict_level(classifier, tmp_path):
    model = flagging_the_higher(tmp_path / "moved.npz", classifier, HIGH, LOW)
    done = run("edge-infer", HIGH, LOW, "--covert-model", model, "--fail-on-flagged", "--explain")
    lines = [line.split() for line in done.stdout.splitlines()[1:]]
    assert [line[:2] for line in lines if line[0].isalpha()] == [["covert", "no"], ["safe", "no"]]
    assert sum(line[1:] == ["level-4"] for line in lines) == 2
    assert done.returncode == 0
    assert "looks like hidden-camera or surveillance footage" in done.stderr

    strictly = ("--strictness", "strict", "--fail-on-flagged", "--csv")
    done = run("edge-infer", HIGH, LOW, "--covert-model", model, *strictly)
    high, low = csv.DictReader(io.StringIO(done.stdout))
    assert (done.returncode, high["verdict"], high["flagged"]) == (3, "covert", "true")
    assert (low["flagged"], float(low["covert"])) == (
        "false",
        classifier.classify(LOW).scores.covert,
    )
    assert list(low)[6:8] == ["error", "covert"], "the earlier columns keep their places"


def test_switched_off_it_does_no_work(classifier):
    script = "import edge, json, sys; r = edge.Classifier(covert=False).classify(sys.argv[1])\n"
    script += "print(json.dumps(r.to_dict())); assert 'edge.covert.scorer' not in sys.modules"
    done = run(sys.executable, "-c", script, LOW)
    assert done.returncode == 0, done.stderr
    record = json.loads(done.stdout)
    printed = json.loads(run("edge-infer", LOW, "--no-covert", "--jsonl").stdout)
    assert record.items() < printed.items()
    assert record["scores"] == vars(classifier.classify(LOW).scores) | {"covert": None}
    assert record["covert_off"] == "it was switched off"


def test_under_another_network_it_is_null_with_a_reason(tmp_path, reference):
    done = run("edge-infer", LOW, "--model", tiny_model(tmp_path / "tiny.onnx"))
    assert (done.returncode, done.stdout.splitlines()[1].split()[5]) == (0, "-")
    assert "no covert score: the covert model was trained with another network" in done.stderr
    # The same weights give other levels at other sizes.
    result = Classifier(altered_model(tmp_path / "m.onnx", keeps_aspect=True)).classify(LOW)
    assert (result.status, result.scores.covert) == ("ok", None)
    assert "another network" in result.covert_off


@pytest.mark.parametrize(
    "options",
    [{"covert": False, "explain": True}, {"covert": False, "covert_model": "m"}, {"covert": "m"}],
)
def test_options_that_contradict(options):
    with pytest.raises(ValueError, match="covert"):
        Classifier(**options)


def rewritten(path, change):
    with np.load(storage.DEFAULT) as archive:
        arrays = dict(archive)
    change(arrays)
    np.savez(path, **arrays)


def newer(arrays):
    arrays["description"] = json.dumps({"format_version": 2})


def with_kernel(path, **changes):
    kernels = storage.load(storage.DEFAULT).kernels
    changed_default(path, kernels=kernels | {"level-4": replace(kernels["level-4"], **changes)})


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.write_bytes(LOW.read_bytes()), "not a file from `edge-train covert`"),
        (lambda path: path.write_bytes(storage.DEFAULT.read_bytes()[:9999]), "damaged"),
        (lambda path: rewritten(path, newer), "format version 2; upgrade"),
        (
            lambda path: rewritten(path, lambda a: a.update(x=np.array([{}]))),
            "damaged.*allow_pickle",
        ),
        (lambda path: changed_default(path, threshold=math.nan), "damaged"),
        (lambda path: changed_default(path, kernels={}), "damaged"),
        (lambda path: with_kernel(path, gamma=math.nan), "damaged"),
        (lambda path: with_kernel(path, landmarks=np.zeros((3, 3), np.uint8)), "damaged"),
    ],
)
def test_a_wrong_file_is_refused_before_any_picture(classifier, tmp_path, make, cause):
    make(tmp_path / "model.npz")
    with pytest.raises(ModelError, match=cause):
        load_scorer(tmp_path / "model.npz", classifier.backend)


def test_a_score_is_the_same_in_any_batch(classifier):
    covert, views = classifier.covert, np.stack([pixels(name) for name in NAMES] * 7)
    levels = classifier.backend.start(views[: len(NAMES)])().levels
    rows = [Outputs(None, row[None]) for row in np.tile(levels, (7, 1))]
    batches, described = CovertBatches(covert), [covert.describe(view) for view in views]
    pairs = list(zip(described, rows, strict=True))
    waiting = [batches.start([one], lambda row=row: row) for one, row in pairs]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda wait: wait()[0], waiting))
    assert max(score.row for score in together) > 8
    alone = [covert.score([one], row.levels)[0] for one, row in pairs]
    assert [score.log_odds for score in together] == [score.log_odds for score in alone]
    assert covert.explain(together[9].descriptors) == covert.explain(alone[9].descriptors)


def test_the_kernels_products_are_exact():
    codes = np.random.default_rng(0).integers(200, 256, (75, 1801), np.uint8)
    kernel = Kernel(codes[:70], np.ones(70, np.float32), 1e-6, 0, 1)
    distances = ((codes[:, None].astype(int) - codes[:70]) ** 2).sum(axis=2)
    assert np.array_equal(kernel(codes), np.exp(-1e-6 * distances).sum(axis=1))
