import http.client
import json
import socket
import ssl
import struct
import subprocess
from contextlib import ExitStack

import pytest

from harness.chromium import chromium
from server.credentials import read_token
from tests.support.certificates import COMMAND, make_certificate
from tests.support.commands import ROOT, run, serving
from tests.support.photos import HIGHER, SAMPLES

TOKEN = "5f1c0b7e9a3d4c68b2e07d915a6f3c84"
BEARER = f"Bearer {TOKEN}"
PICTURE = (SAMPLES / HIGHER).read_bytes()
OPTIONS = {"--token-file": "token", "--cert": "edgeveil.crt", "--key": "edgeveil.key"}


def arguments(options):
    return [word for pair in options.items() if pair[1] is not None for word in pair]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("household")
    make_certificate(folder, "jetson.test", "127.0.0.1")
    for name, text in {"token": TOKEN, "empty": "\n", "short": "secret", "two": "a b" * 9}.items():
        (folder / name).write_text(text)
    for command in (
        "genpkey -algorithm RSA -out other.key",
        "genpkey -algorithm ED25519 -out unlike.key",
        "pkey -in edgeveil.key -aes256 -passout pass:secret -out locked.key",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def server(classifier, folder):
    with serving("--host", "0.0.0.0", *arguments(OPTIONS), cwd=folder) as running:
        yield running
        assert running.stop()[1] == "", "nothing about a client may be logged"
        assert running.process.returncode == 0


@pytest.fixture(scope="module")
def trusting(folder):
    return ssl.create_default_context(cafile=folder / "edgeveil.crt")


@pytest.fixture
def call(server, trusting):
    def call(path="/v1/health", body=None, **headers):
        # Less than the ten seconds for which Cheroot would wait on another client.
        connection = http.client.HTTPSConnection(
            "127.0.0.1", server.port, timeout=8, context=trusting
        )
        connection.request("POST" if body else "GET", path, body, headers)
        return connection.getresponse()

    return call


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=30)


def test_with_the_token_it_judges_under_any_name(call, classifier):
    response = call("/v1/classify", PICTURE, Authorization=BEARER, Host="jetson.test:8477")
    assert json.load(response) == classifier.classify(PICTURE).to_dict()
    assert call(Authorization=BEARER, Origin="moz-extension://0b1c-4d").status == 200
    assert call(Authorization=BEARER, Origin="https://example.test").status == 403


def test_it_tells_other_machines_none_of_its_paths(call):
    assert json.load(call(Authorization=BEARER))["command"] is None


@pytest.mark.parametrize(
    "given", [None, "Bearer", BEARER[:-1], BEARER + "0", "Bearer é", TOKEN, f"Basic {TOKEN}"]
)
def test_without_the_token_it_does_not(call, given):
    headers = {} if given is None else {"Authorization": given}
    for path, body in [
        ("/v1/health", None),
        ("/v1/classify", PICTURE),
        (f"/v1/batch?lengths={len(PICTURE)}", PICTURE),
    ]:
        response = call(path, body, **headers)
        assert (response.status, response.getheader("WWW-Authenticate")) == (401, "Bearer")
        assert list(json.load(response)) == ["status", "flagged", "error"]


def test_plain_http_is_told_to_use_https(server):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.request("GET", "/v1/health")
    response = connection.getresponse()
    assert response.status == 400
    assert "https://" in json.load(response)["error"]


def test_clients_that_fail_or_say_nothing_hold_up_no_other(server, call, trusting):
    with connect(server) as raw, pytest.raises(ssl.SSLCertVerificationError):
        ssl.create_default_context().wrap_socket(raw, server_hostname="jetson.test")
    with connect(server) as raw:  # Closing then sends a reset.
        raw.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    with trusting.wrap_socket(connect(server), server_hostname="jetson.test") as secured:
        secured.sendall(b"GET /v1/hea")
        socket.socket.sendall(secured, b"this is no TLS record")
    with ExitStack() as waiting:
        for _ in range(12):  # More of each kind than the server has threads on a small machine.
            waiting.enter_context(connect(server))
            waiting.enter_context(connect(server)).sendall(b"\x16\x03\x01")
            secured = trusting.wrap_socket(connect(server), server_hostname="jetson.test")
            waiting.enter_context(secured)
        assert call(Authorization=BEARER).status == 200


def test_the_status_page_tells_nothing_and_works_with_the_token(server, tmp_path):
    with chromium(tmp_path, flags=["--ignore-certificate-errors"]) as browser:
        page = browser.new_page()
        page.goto(server.url)
        assert str(ROOT) not in page.content()
        assert "mobilenet" not in page.content()
        assert f'enter {server.url} under "Address"' in page.inner_text("body")
        page.set_input_files("[type=file]", SAMPLES / HIGHER)
        assert "token" in page.get_by_text("Because").inner_text()
        page.get_by_label("token").fill(TOKEN)
        page.set_input_files("[type=file]", SAMPLES / HIGHER)
        page.get_by_text("Would be shown").wait_for()


def test_a_token_alone_works_on_loopback(classifier, folder):
    with serving("--token-file", folder / "token") as server:
        assert f'enter {server.url} under "Address"' in server.banner
        assert TOKEN not in server.banner
        for headers, status in [({}, 401), ({"Authorization": BEARER}, 200)]:
            connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
            connection.request("GET", "/v1/health", headers=headers)
            assert connection.getresponse().status == status


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"--token-file": None}, "needs a token and TLS: add --token-file."),
        ({"--cert": None, "--key": None}, "needs a token and TLS: add --cert, --key."),
        ({"--host": "127.0.0.1", "--key": None}, "--cert and --key go together"),
        ({"--token-file": "absent"}, "cannot read the token file absent"),
        ({"--token-file": "empty"}, "is empty"),
        ({"--token-file": "short"}, "shorter than 16"),
        ({"--token-file": "two"}, "one word"),
        ({"--key": "absent"}, "cannot read the key absent"),
        ({"--cert": "edgeveil.key"}, "edgeveil.key is not a certificate"),
        ({"--key": "edgeveil.crt"}, "edgeveil.crt is not a private key"),
        ({"--key": "locked.key"}, "locked.key is encrypted"),
        ({"--key": "other.key"}, "other.key is not the key of"),
        ({"--key": "unlike.key"}, "unlike.key is not the key of"),
    ],
)
def test_wrong_credentials_are_refused_before_the_model_is_loaded(folder, changed, cause):
    options = {"--host": "0.0.0.0", "--model": "absent.onnx"} | OPTIONS | changed
    done = run("edge-serve", *arguments(options), cwd=folder)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["", "\n", " \r\n\r\n"])
def test_a_token_file_as_editors_save_it(tmp_path, encoding, ending):
    (tmp_path / "token").write_bytes((TOKEN + ending).encode(encoding))
    assert read_token(tmp_path / "token") == TOKEN


def test_the_docs_give_the_command_that_made_the_certificate():
    command = COMMAND.format(names="DNS:jetson.local,IP:192.168.1.20")
    assert command in (ROOT / "docs" / "server.md").read_text()
