import http.client
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from server.routes.uploads import MAX_BYTES
from tests.support.commands import BIN, serving
from tests.support.photos import HIGHER, NAMES, SAMPLES

PICTURE = (SAMPLES / HIGHER).read_bytes()


@pytest.fixture(scope="module")
def server(classifier):
    with serving() as running:
        yield running
        assert running.stop()[1] == "", "nothing about a request may be logged"


@pytest.fixture
def call(server):
    def call(body=PICTURE, method="POST", path="/v1/classify", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
        connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        response = connection.getresponse()
        assert response.getheader("Access-Control-Allow-Origin") is None
        return response.status, json.load(response)

    return call


def test_concurrent_requests_get_their_own_verdicts(call, classifier):
    bodies = [(SAMPLES / name).read_bytes() for name in NAMES] * 5
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(call, bodies))
    assert answers == [(200, classifier.classify(body).to_dict()) for body in bodies]


def test_any_way_of_sending_the_bytes_will_do(call):
    assert call(iter([PICTURE[:999], PICTURE[999:]])) == call()
    assert call(Content_Type="application/x-www-form-urlencoded") == call()


def test_health(call):
    status, health = call(None, "GET", "/v1/health")
    assert status == 200
    named = (health["model"], health["backend"], health["precision"])
    assert named == ("mlff-mobilenetv2-1.4", "onnxruntime", "int8")
    assert (health["width"], health["height"]) == (224, 224)
    assert health["sizes"] == [{"height": 224, "width": 224}]
    assert (health["covert_model"], health["covert_off"]) == ("fixed-cameras", None)
    assert 0.5 < health["covert_threshold"] < 1
    assert health["thresholds"][health["strictness"]] == health["threshold"]
    assert (health["flag_covert"], health["command"]) == (False, [str(BIN / "edge-serve")])


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ({"body": b""}, 400),
        ({"body": b"not a picture"}, 422),
        ({"body": PICTURE[:5000]}, 422),
        ({"Content_Type": "multipart/form-data; boundary=x"}, 400),
        ({"method": "GET", "body": None}, 405),
        ({"path": "/v2/classify"}, 404),
        ({"Host": "example.test"}, 403),
        ({"Host": "127.0.0.1.example.test:8477"}, 403),
        ({"Host": "localhost@example.test"}, 403),
        ({"Origin": "https://example.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_errors_are_flagged_and_carry_no_verdict(call, request_, expected):
    status, answer = call(**request_)
    assert answer.pop("error")
    assert (status, answer) == (expected, {"status": "error", "flagged": True})


@pytest.mark.parametrize(
    "request_",
    [
        b"nonsense\r\n",
        b"POST /v1/classify HTTP/9.9\r\n",
        b"POST /v1/classify HTTP/1.1\r\nContent-Length: many\r\n",
        b"POST /v1/classify HTTP/1.1\r\nTransfer-Encoding: gzip\r\n",
        b"POST /v1/classify HTTP/1.1\r\nCookie: %s\r\n" % (b"x" * 66_000),
    ],
    ids=range(5),
)
def test_a_request_that_never_reaches_the_app_is_flagged_too(server, request_):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(request_ + b"\r\n")
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert (response.status >= 400, json.load(response)["flagged"]) == (True, True)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "chrome-extension://abcdefghijklmnop"},
        {"Origin": "moz-extension://0b1c-4d"},
        {"Host": "LOCALHOST:9000"},
        {"Host": "[::1]:9000", "Origin": "http://[::1]:9000"},
    ],
)
def test_extensions_tunnels_and_its_own_page_are_let_in(call, headers):
    assert call(**headers)[0] == 200


def test_the_size_limit(call):
    fitting = PICTURE.ljust(MAX_BYTES, b"\0")
    assert call(fitting)[0] == 200
    assert call(fitting + bytes(9 << 20))[0] == 413
    assert call(iter([fitting, b"\0"]))[0] == 413
    # The answer does not wait for the body.
    assert call(None, Content_Length=str(1 << 40))[0] == 413


def test_half_a_body_is_not_judged(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        head = (
            f"POST /v1/classify HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(PICTURE) + 9}"
        )
        connection.sendall(f"{head}\r\n\r\n".encode() + PICTURE)
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(12) == b"HTTP/1.1 400"
