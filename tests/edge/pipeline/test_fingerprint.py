import dataclasses

import numpy as np
import onnx
import pytest
from PIL import Image

from edge import Classifier
from edge.corrections import MATCH_BITS
from edge.models.default.cache import default_model
from edge.models.description import METADATA_KEY, Level
from harness import copies
from tests.conftest import PHOTOS
from tests.support.photos import NAMES, SAMPLES, encoded, fingerprinted, photo

FILES = [SAMPLES / name for name in NAMES]

# Users have stored fingerprints under this name. If the bits must change, so must `VERSION`.
NETWORK = "f1-d0014eee475488e9"
ASTRONAUT = (
    "39e7c092f3049c8bfcfb179e5f1c23c80c6d0a56c689ed4b4b38e1b7977bfab0"
    "78e5c4916637f60d6b6fbc472bfb98fd0c4b4983c07b3cc061ef7778a967c7ff"
    "d7b74a372b57c277bb74653ede45268cbd9607ea7fd8b8f85f369a64f0c16e5f"
    "96f68e8dd8742f750d7806a2e7490a23b7e481de6ce8566f7bdd891fd8af5023"
)


def fingerprint(classifier, source):
    return fingerprinted(classifier, source).fingerprint


def bits_between(one, other):
    return (int(one, 16) ^ int(other, 16)).bit_count()


def compare(classifier, make_original, make_copy, files=FILES, manifest=None):
    sides = [copies.fingerprints(classifier, files, m) for m in (make_original, make_copy)]
    return copies.compare(*sides, copies.groups_of(files, manifest))


def opened(model, folder):
    onnx.save(model, folder / "model.onnx")
    return Classifier(folder / "model.onnx", threads=1, second_opinion=False)


def test_a_stored_fingerprint_still_holds_in_either_precision(classifier, reference):
    assert classifier.fingerprinter().network == reference.fingerprinter().network == NETWORK
    assert bits_between(fingerprint(reference, photo()), ASTRONAUT) <= 4
    assert bits_between(fingerprint(classifier, photo()), ASTRONAUT) <= MATCH_BITS / 2


def test_copies_match_and_other_photos_do_not(classifier):
    result = compare(classifier, str, copies.shrunk)
    assert result.found == 1
    assert result.to_others.min() > 3 * MATCH_BITS


@pytest.mark.parametrize(
    "make",
    [
        copies.pillarboxed,
        lambda file: copies.framed(file, 250),
        lambda file: copies.text_page(file.name),
    ],
    ids=["black bars", "one frame", "text"],
)
def test_a_shared_layout_makes_no_match(classifier, make):
    assert 1.5 * MATCH_BITS < compare(classifier, make, make).to_others.min() < np.inf


def test_a_featureless_picture_has_none(classifier):
    blank = [Image.new("RGB", (300, 200), colour) for colour in ("black", "white", "teal")]
    faint = [copies.darkened(FILES[0], 0.02), copies.framed(FILES[0], 200)]
    for picture in [*blank, *faint, Image.linear_gradient("L"), Image.new("RGB", (1, 1))]:
        result = fingerprinted(classifier, picture)
        assert (result.status, result.fingerprint) == ("ok", None)


def test_an_animation_has_its_first_frames(classifier):
    first, second = (photo(name).resize((300, 300)) for name in NAMES[:2])
    animation = encoded(first, save_all=True, append_images=[second])
    assert fingerprint(classifier, animation) == fingerprint(classifier, first)


def test_other_weights_under_the_same_name_are_another_network(pretrained, tmp_path):
    model = onnx.load_from_string(pretrained.backend.content)
    description = dataclasses.replace(pretrained.description, base=None)
    onnx.helper.set_model_props(model, {METADATA_KEY: description.to_json()})
    assert opened(model, tmp_path).fingerprinter().network == NETWORK
    stem = next(t for t in model.graph.initializer if t.name == "backbone.stem.weight")
    stem.CopyFrom(onnx.numpy_helper.from_array(-onnx.numpy_helper.to_array(stem), stem.name))
    assert opened(model, tmp_path).fingerprinter().network != NETWORK


def test_a_model_with_one_other_level(reference, tmp_path):
    model = onnx.load_from_string(default_model("fp32"))
    joined = next(node for node in model.graph.node if node.output == ["levels"])
    for node in model.graph.node:
        for names in (node.input, node.output):
            names[:] = ["all levels" if name == "levels" else name for name in names]
    model.graph.node.append(onnx.helper.make_node("Identity", [joined.input[2]], ["levels"]))
    model.graph.output[1].type.tensor_type.shape.dim[1].dim_value = 5 * 136
    description = dataclasses.replace(reference.description, levels=(Level(4, 136),))
    onnx.helper.set_model_props(model, {METADATA_KEY: description.to_json()})
    other = opened(model, tmp_path)
    result = compare(other, str, copies.shrunk)
    assert other.fingerprinter().network != NETWORK
    assert result.found == 1
    assert result.to_others.min() > 2 * MATCH_BITS


def test_corrections_find_copies_of_the_reference_photos_and_nothing_else(classifier, known):
    photos = sorted(f for f in known if f.parent.name != "originals")  # Those are copies.
    # The nearest pairs are among the look-alikes: studio portraits, and hands on white.
    files = [f for i, f in enumerate(photos) if f.parent.name == "lookalikes" or i % 4 == 0]
    result = compare(classifier, str, copies.shrunk, files, PHOTOS / "manifest.csv")
    assert len(files) > 1000
    assert result.found >= 0.95
    assert result.to_others.min() > 1.5 * MATCH_BITS
