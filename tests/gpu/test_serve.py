"""`edge-serve --engine`."""

import json
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from edge.corrections import MATCH_BITS
from tests.support.commands import serving
from tests.support.gpus import REAL
from tests.support.photos import NAMES, encoded, fingerprinted, photo

PICTURES = [encoded(photo(name).resize((224, 224)), "BMP") for name in NAMES]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def ask(server, path, body=None):
    return json.load(DIRECT.open(server.url + path, body, timeout=120))


def classify(server, picture):
    return ask(server, "/v1/classify", picture)["scores"]["explicit"]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("pycuda", ()),
        ("rtx", ("--precision", "int8", "--min", "1x224x224")),
        pytest.param("real", (), marks=REAL.marks),
    ],
    indirect=["kind"],
)
def test_it_gives_the_cpus_scores_and_fingerprints(gpu, kind, options, plans, reference):
    with serving("--engine", plans(kind, *options), env=gpu.env) as server:
        health = ask(server, "/v1/health")
        with ThreadPoolExecutor(6) as pool:
            singles = list(pool.map(lambda picture: classify(server, picture), PICTURES))
        lengths = ",".join(str(len(picture)) for picture in PICTURES)
        batch = ask(server, f"/v1/batch?lengths={lengths}", b"".join(PICTURES))["results"]
        assert server.stop()[1] == ""
    assert server.process.returncode == 0
    assert (health["backend"], health["precision"]) == ("tensorrt", "int8" if options else "fp16")
    assert health["network"] == reference.fingerprinter().network
    for picture, single, result in zip(PICTURES, singles, batch, strict=True):
        expected = fingerprinted(reference, picture)
        fingerprint = expected.fingerprint
        assert single == pytest.approx(expected.scores.explicit, rel=0.7 if options else 0.1)
        assert result["scores"]["explicit"] == pytest.approx(single, rel=0.02)
        bits = (int(result["fingerprint"], 16) ^ int(fingerprint, 16)).bit_count()
        assert bits <= MATCH_BITS * (0.75 if options else 0.25)


@pytest.fixture
def served(fake, tiny_plans):
    gpu = fake()
    with serving("--engine", tiny_plans(), "--threads", 1, env=gpu.env) as server:
        yield gpu, server


def test_a_lone_request_runs_alone_and_waiting_ones_together(served):
    gpu, server = served
    warm = gpu.shapes()
    alone = [classify(server, picture) for picture in PICTURES]
    assert gpu.shapes()[len(warm) :] == [(1, 224, 224)] * len(PICTURES)

    before = len(gpu.shapes())
    gpu.hold.touch()
    with ThreadPoolExecutor(len(PICTURES)) as pool:
        answers = pool.map(lambda picture: classify(server, picture), PICTURES)
        time.sleep(1.5)
        gpu.hold.unlink()
        assert list(answers) == pytest.approx(alone, abs=1e-5)
    # The batch outnumbers the server's one core, and its shape was ready.
    assert max(gpu.shapes()[before:])[0] >= 4
    assert set(gpu.shapes()) == set(warm)


def test_a_failing_gpu_gives_no_verdict_and_ends_the_server(served):
    gpu, server = served
    gpu.crash.touch()
    with pytest.raises(urllib.error.HTTPError) as caught:
        classify(server, PICTURES[0])
    assert caught.value.code == 500
    assert "the GPU failed (unspecified launch failure)" in json.load(caught.value)["error"]
    (line,) = server.process.communicate(timeout=30)[1].splitlines()
    assert (server.process.returncode, line.split(" (")[0]) == (2, "error: the GPU failed")
