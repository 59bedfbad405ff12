import io
import itertools
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from PIL import Image

from edge import Classifier, ModelError, Options
from edge.models.default.cache import default_model
from tests.support.commands import run
from tests.support.photos import NAMES, SAMPLES, encoded, photo, pixels

FILES = [SAMPLES / name for name in NAMES]


def test_a_path_its_bytes_and_its_image_score_the_same(classifier):
    path = SAMPLES / "chelsea.png"
    results = [classifier.classify(s) for s in (path, str(path), path.read_bytes(), photo(path))]
    assert len({result.scores for result in results}) == 1
    assert [result.path for result in results] == [str(path), str(path), None, None]


def test_the_callers_image_is_left_as_it_was(classifier):
    with Image.open(SAMPLES / "retina.jpg") as image:
        classifier.classify(image)
        assert image.size == (1411, 1411)


def test_many_keep_their_order_and_scores(classifier, tmp_path):
    sources = [*FILES, tmp_path / "missing.jpg", b"junk"] * 8
    expected = [classifier.classify(source) for source in sources]
    assert list(classifier.classify_many(sources)) == expected
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(classifier.classify, sources)) == expected


def test_many_may_be_endless(classifier):
    results = classifier.classify_many(itertools.cycle(FILES))
    assert [r.status for r in itertools.islice(results, 5)] == ["ok"] * 5


def test_many_images_may_be_closed_once_given(classifier):
    def opened():
        for file in FILES:
            with Image.open(file) as image:
                yield image

    expected = [classifier.classify(image) for image in opened()]
    assert list(classifier.classify_many(opened())) == expected


@pytest.mark.parametrize("reused", ["buffer", "memoryview", "path", "open file"])
def test_a_generator_may_reuse_what_it_gave(classifier, tmp_path, reused):
    def sources():
        buffer, path = bytearray(), tmp_path / "upload"
        for file in FILES * 4:
            buffer[:] = file.read_bytes()
            path.write_bytes(buffer)
            with open(path, "rb") as opened, memoryview(buffer) as view:
                yield {"buffer": buffer, "memoryview": view, "path": path}.get(reused, opened)

    expected = [result.scores for result in classifier.classify_many(FILES)] * 4
    assert [result.scores for result in classifier.classify_many(sources())] == expected


def test_a_generator_may_reuse_an_array(classifier):
    frames = [pixels(name) for name in NAMES] * 4

    def camera():
        frame = np.empty_like(frames[0])
        for frame[:] in frames:
            yield frame

    assert list(classifier.classify_many(camera())) == list(map(classifier.classify, frames))


def test_arrays_open_files_and_memoryviews(classifier):
    path, image = SAMPLES / "chelsea.png", photo("chelsea.png")
    rgb, content = np.asarray(image), path.read_bytes()
    bgr = np.ascontiguousarray(rgb[..., ::-1])
    with open(path, "rb") as file, os.popen(f"cat '{path}'") as pipe:
        file.read(10)
        sources = [rgb, bgr[..., ::-1], np.asarray(image.convert("RGBA")), memoryview(content)]
        sources += [file, io.BytesIO(content)]
        results = [classifier.classify(source) for source in [*sources, pipe.buffer]]
        results += classifier.classify_many(sources)
        assert file.tell() == 10
    assert {result.scores for result in results} == {classifier.classify(path).scores}
    assert classifier.classify(bgr).scores != results[0].scores
    grey = image.convert("L")
    assert classifier.classify(np.asarray(grey)[..., None]) == classifier.classify(grey)
    assert "closed file" in classifier.classify(file).error
    assert classifier.classify(rgb[:0]).error == "the picture has no pixels"


@pytest.mark.parametrize(
    "source",
    [np.zeros((8, 8, 3)), np.zeros((3, 8, 8), np.uint8), np.zeros(8, np.uint8), io.StringIO(), 7],
    ids=["floats", "channels first", "one row", "text", "a number"],
)
def test_what_is_no_picture_is_the_callers_error(classifier, source):
    with pytest.raises(TypeError, match=r"uint8|binary mode"):
        classifier.classify(source)


@pytest.mark.parametrize(
    "one", ["a.jpg", bytearray(9), np.zeros((8, 8, 3), np.uint8), io.BytesIO()]
)
def test_one_picture_is_not_taken_for_many(classifier, one):
    with pytest.raises(TypeError, match="several"):
        list(classifier.classify_many(one))


def test_options_are_one_value(classifier):
    options = Options(strictness="strict", covert=False, threads=1)
    assert Classifier(options).options == Classifier(**vars(options)).options == options
    with pytest.raises(ValueError, match="True or False"):
        Classifier(allow_suggestive="false")


def described(model, **changes):
    entry = model.metadata_props[0]
    entry.value = json.dumps(json.loads(entry.value) | changes)


def poisoned(model):
    bias = next(t for t in model.graph.initializer if t.name == "classifier.bias")
    bias.raw_data = np.full(5, np.nan, np.float32).tobytes()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model.ClearField("metadata_props"), "no EdgeVeil description"),
        (lambda model: described(model, format_version=99), "format version 99"),
        (lambda model: described(model, explicit_labels=["typo"]), "description is damaged"),
        (lambda model: model.graph.ClearField("node"), "cannot load"),
        (poisoned, "one probability for each"),
    ],
)
def test_a_bad_model_gives_no_verdict(tmp_path, damage, message):
    model = onnx.load_from_string(default_model("int8"))
    damage(model)
    onnx.save(model, tmp_path / "model.onnx")
    with pytest.raises(ModelError, match=message):
        Classifier(tmp_path / "model.onnx").classify(photo())


def test_the_runtime_is_light_and_leaves_no_telemetry_behind(tmp_path, classifier, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    # ONNX Runtime keeps quiet by itself where it sees signs of a CI service.
    monkeypatch.delenv("CI", raising=False)
    code = "import sys, edge; edge.Classifier().warm_up(); print(*sys.modules)"
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    loaded = set(run(sys.executable, "-c", code, env=home).stdout.split())
    assert "onnxruntime" in loaded
    assert not loaded & {"torch", "flask", "onnx", "server", "export"}
    assert list(tmp_path.iterdir()) == []


def test_work_that_is_no_longer_wanted_is_given_up_and_flagged(classifier):
    answers = iter([True, False])
    strip = Image.linear_gradient("L").rotate(90).resize((120, 4000))
    result = classifier.submit(encoded(strip), wanted=lambda: next(answers)).result()()
    assert (result.status, result.flagged) == ("error", True)
