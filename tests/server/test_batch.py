import json
import re
from urllib.error import HTTPError
from urllib.request import urlopen

import numpy as np
import pytest
from PIL import Image

from tests.support.commands import serving
from tests.support.models import suggestive_model
from tests.support.photos import BETWEEN, HIGHER, NAMES, SAMPLES, all_views, encoded, pixels

PICTURE = (SAMPLES / HIGHER).read_bytes()


@pytest.fixture(scope="module")
def server(classifier):
    with serving("--threshold", BETWEEN) as running:
        yield running
        assert running.stop()[1] == "", "nothing about a request may be logged"


def call(server, path, body=None):
    try:
        with urlopen(server.url + path, body, timeout=30) as response:
            return response.status, json.load(response)
    except HTTPError as error:
        return error.code, json.load(error)


def batch(server, pictures, query=""):
    lengths = ",".join(str(len(picture)) for picture in pictures)
    return call(server, f"/v1/batch?lengths={lengths}{query}", b"".join(pictures))


def test_each_picture_gets_what_it_would_alone_and_a_fingerprint(server):
    pictures = [(SAMPLES / name).read_bytes() for name in NAMES]
    pictures.insert(2, PICTURE[:5000])
    status, answer = batch(server, pictures)
    assert (status, answer["status"], answer["threshold"]) == (200, "ok", BETWEEN)
    assert answer["network"] == call(server, "/v1/health")[1]["network"]
    assert 0 < answer["match_bits"] < 512
    results = answer["results"]
    fingerprints = {result.pop("fingerprint") for result in results if result["status"] == "ok"}
    assert len(fingerprints) == len(NAMES)
    assert all(re.fullmatch("[0-9a-f]{256}", fingerprint) for fingerprint in fingerprints)
    categories = [result.pop("categories") for result in results if result["status"] == "ok"]
    needed = [result.pop("needed_to_clear") for result in results if result["status"] == "ok"]
    assert (sorted(needed[1]), needed[2]) == (["explicit", "nsfw"], {})
    assert categories[1:3] == [["explicit"], []]
    assert results == [call(server, "/v1/classify", picture)[1] for picture in pictures]


def test_an_empty_picture_is_an_error_in_its_place(server):
    results = batch(server, [b"", PICTURE])[1]["results"]
    assert results[0] == {"status": "error", "flagged": True, "error": "the file is empty"}
    assert results[1]["status"] == "ok"


@pytest.mark.parametrize(
    ("query", "threshold", "flagged"),
    [
        ("", BETWEEN, True),
        ("strictness=relaxed", 0.7, False),
        ("strictness=strict", 0.3, False),
        ("threshold=.9", 0.9, False),
        ("strictness=relaxed&threshold=1e-3", 0.001, True),
        ("allow_suggestive=true", BETWEEN, True),
    ],
)
def test_the_query_replaces_the_servers_policy(server, query, threshold, flagged):
    answer = batch(server, [PICTURE], f"&{query}")[1]
    assert (answer["threshold"], answer["results"][0]["flagged"]) == (threshold, flagged)
    assert call(server, f"/v1/classify?{query}", PICTURE)[1]["flagged"] == flagged


def test_suggestive_pictures_pass_only_if_that_is_asked_for(classifier, tmp_path):
    model = suggestive_model(tmp_path / "model.onnx")
    with serving("--model", model, "--threshold", BETWEEN, "--allow-suggestive") as server:
        assert "lets nudity through" in server.banner
        queries = ["", "allow_suggestive=false", f"strictness=strict&threshold={BETWEEN}"]
        answers = [call(server, f"/v1/classify?{query}", PICTURE)[1] for query in queries]
    assert {answer["verdict"] for answer in answers} == {"suggestive"}
    assert [answer["flagged"] for answer in answers] == [False, True, True]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("strictness=harsh", "strictness must"),
        ("strictness=", "strictness must"),
        ("strictnes=strict", "not 'strictnes'"),
        ("strict", "not 'strict'"),
        ("strictness=strict&strictness=relaxed", "more than once"),
        ("threshold=50", "from 0 to 1"),
        ("threshold=nan", "from 0 to 1"),
        ("threshold=0,5", "as in 0.5"),
        ("allow_suggestive=no", "true or false"),
    ],
)
def test_a_wrong_policy_is_refused_on_both_routes(server, query, cause):
    alone = call(server, f"/v1/classify?{query}", PICTURE)
    for status, answer in (alone, batch(server, [PICTURE], f"&{query}")):
        assert (status, answer["flagged"]) == (400, True)
        assert cause in answer["error"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "lengths must"),
        ("lengths=33,", "lengths must"),
        ("lengths=34,-1", "lengths must"),
        ("lengths=" + "9" * 5000, "lengths must"),
        ("lengths=32", "add up to 32"),
        ("lengths=30,4", "add up to 34"),
        ("lengths=" + ",".join("1" * 33), "at most 32"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_query(server, query, cause):
    status, answer = call(server, f"/v1/batch?{query}", bytes(33))
    assert (status, answer["status"]) == (400, "error")
    assert cause in answer["error"]


def test_a_bitmap_of_the_models_size_reaches_it_unchanged(classifier, reference):
    sent = pixels(HIGHER)
    for model in (classifier, reference):
        fed = all_views(encoded(Image.fromarray(sent), "BMP"), model.description)
        assert np.array_equal(fed, sent[None])
