"""Truncated and mutated files of every format, through the API and through the server."""

import http.client
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge import PictureError, open_image
from tests.support.clips import clip, pdf, zipped
from tests.support.commands import serving
from tests.support.formats import in_each_format, small
from tests.support.photos import encoded

FILES = in_each_format() | {
    "MP4": clip(0.4),
    "MKV": clip(0.4, format="matroska"),
    "AVI": clip(0.4, format="avi", codec="mpeg4"),
    "TS": clip(0.4, format="mpegts"),
    "PDF": pdf([small()]),
    "zip": zipped({"a.zip": zipped({"a.png": encoded(small())}), "b.txt": b"text"}),
    "piped JPEG": encoded(small(), "JPEG") * 2 + encoded(small().rotate(180), "JPEG"),
}


@pytest.fixture(scope="module")
def server(classifier):
    with serving() as running:
        yield running
        assert running.process.poll() is None


@st.composite
def damaged(draw, file):
    content = bytearray(file)
    places = st.one_of(st.integers(0, 120), st.integers(0, len(file)))
    for place in draw(st.lists(places, max_size=4)):
        content[place : place + draw(st.integers(0, 4))] = draw(st.binary(max_size=4))
    return bytes(content[: draw(st.one_of(st.none(), st.integers(1, len(file))))])


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("examples", [12, pytest.param(600, marks=pytest.mark.thorough)])
@pytest.mark.parametrize("format", FILES)
def test_each_gives_a_verdict_or_a_clear_error(classifier, server, format, examples):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)

    @settings(max_examples=examples)
    @given(damaged(FILES[format]))
    def check(file):
        result = classifier.classify(file)
        if result.status == "error":
            assert result.flagged
            assert result.verdict != "safe"
            assert result.error.startswith(("it", "the ", "pictures ")), result.error
            assert "\n" not in result.error
        connection.close()
        connection.request("POST", "/v1/classify", file)
        response = connection.getresponse()
        assert (response.status, json.load(response)["status"]) == (
            422 if result.error else 200,
            result.status,
        )

    check()


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("format", [one for one in FILES if one not in ("MPO", "GIF")])
def test_half_a_file_is_never_safe(classifier, format):
    file = FILES[format]
    assert classifier.classify(file[: len(file) // 2 | 1]).status == "error"
    with pytest.raises(PictureError):
        open_image(file[:40])
