"""The real server against its own /openapi.json."""

import pytest
import requests
import schemathesis

from tests.support.clips import cat, clip, pdf, zipped
from tests.support.commands import run, serving
from tests.support.photos import BETWEEN, encoded

DIRECT = {"NO_PROXY": "*"}
# Random bytes are no picture, so most requests that fit the description are still refused.
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance"
CHECKS += ",response_schema_conformance,unsupported_method"


@pytest.fixture(scope="module")
def server(classifier):
    with serving("--threshold", BETWEEN) as running:
        yield running
        assert running.stop()[1] == ""


@pytest.mark.parametrize("examples", [10, pytest.param(300, marks=pytest.mark.thorough)])
def test_generated_requests(server, tmp_path, examples):
    options = ("--checks", CHECKS, "--seed", 1, "--max-examples", examples)
    phases = ("--phases", "fuzzing" if examples == 10 else "coverage,fuzzing")
    address = f"{server.url}/openapi.json"
    done = run("schemathesis", "run", address, *options, *phases, cwd=tmp_path, env=DIRECT)
    assert done.returncode == 0, done.stdout


def test_real_verdicts(server):
    schema = schemathesis.openapi.from_url(f"{server.url}/openapi.json")
    files = [
        encoded(cat()),
        clip(1, (0, 1)),
        pdf([cat()]),
        zipped({"a": encoded(cat()), "b": b"\0"}),
    ]
    for path, sent in [*(("/v1/classify", [one]) for one in files), ("/v1/batch", files)]:
        answer = requests.post(server.url + path, files=[("file", one) for one in sent])
        assert "explicit" in answer.text
        schema[path]["POST"].validate_response(answer)
    described = schema.raw_schema["components"]["schemas"]
    assert requests.get(f"{server.url}/v1/health").json().keys() == {
        *described["Health"]["required"]
    }
    for result in answer.json()["results"][:3]:
        assert result.keys() <= described["Result"]["properties"].keys()
