"""The queue, the time limit and slow clients."""

import http.client
import json
import resource
import socket
import struct
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from PIL import Image
from werkzeug.exceptions import ServiceUnavailable

from server.admission import ALWAYS_HELD_BYTES, MAX_ARRIVING, MAX_HELD_BYTES, Admission
from server.http.tickets import SocketTicket
from tests.support.commands import serving
from tests.support.photos import HIGHER, SAMPLES, encoded

PICTURE = (SAMPLES / HIGHER).read_bytes()
HEAD = b"POST /v1/classify HTTP/1.1\r\nHost: localhost\r\n"


@pytest.fixture(scope="module")
def server(classifier):
    with serving("--threads", 1, "--queue", 2) as running:
        yield running
        assert running.stop()[1] == "", "no client's doings may be logged"


def post(server, body=PICTURE, seconds=30):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=seconds)
    connection.request("POST", "/v1/classify", body)
    response = connection.getresponse()
    return response.status, response.getheader("Retry-After"), json.load(response)


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=30)


def slow_to_judge(tiles):
    return encoded(Image.linear_gradient("L").rotate(90).resize((224, 150 * tiles)))


def test_a_full_queue_answers_503_and_recovers(server):
    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(post, [server] * 12, [slow_to_judge(30)] * 12))
    refused = [answer for answer in answers if answer[0] != 200]
    full = {"status": "error", "flagged": True, "error": "the server is busy: its queue is full"}
    assert 1 <= len(refused) <= 9
    assert refused == [(503, "1", full)] * len(refused)
    assert post(server)[0] == 200


def test_more_stalled_clients_than_threads_starve_no_other(server):
    starts = [b"", HEAD[:20], HEAD + b"Content-Length: 90000000\r\n\r\nabc"]
    starts.append(HEAD + b"Transfer-Encoding: chunked\r\n\r\nFFFFFFFFF\r\nabc")
    with ExitStack() as stalled:
        for index in range(MAX_ARRIVING + 100):
            stalled.enter_context(connect(server)).sendall(starts[index % len(starts)])
        # Less than the pause after which they would be dropped in any case.
        assert post(server, seconds=8)[0] == 200


def whole_request(body):
    return HEAD + b"Content-Length: %d\r\n\r\n" % len(body) + body


def test_clients_that_vanish_are_not_worked_for(server):
    for length in [30, 90, 5000]:
        with connect(server) as client:  # Closing then sends a reset.
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            client.sendall(whole_request(PICTURE)[:length])
    with connect(server) as client:
        client.sendall(whole_request(slow_to_judge(800)))
        client.shutdown(socket.SHUT_WR)
        assert b"it gave up" in client.makefile("rb").read()
    assert post(server)[0] == 200


def test_a_client_may_close_its_half_once_it_has_sent_all(server):
    with connect(server) as client:
        client.sendall(whole_request(PICTURE))
        client.shutdown(socket.SHUT_WR)
        assert client.recv(12) == b"HTTP/1.1 200"


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_running_out_of_file_descriptors(server):
    before = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (64, before[1]))
    with ExitStack() as stalled:
        stalled.callback(resource.prlimit, server.process.pid, resource.RLIMIT_NOFILE, before)
        for _ in range(80):
            stalled.enter_context(connect(server)).sendall(HEAD)
        assert post(server, seconds=8)[0] == 200


@pytest.mark.parametrize(
    "rest",
    [
        b"Content-Length: -1\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\nzz\r\n",
        b"Transfer-Encoding: chunked\r\n\r\n2\r\nabcd\r\n",
    ],
)
def test_a_malformed_body_is_a_400(server, rest):
    with connect(server) as client:
        client.sendall(HEAD + rest)
        assert client.recv(12) == b"HTTP/1.1 400"


def test_a_connection_goes_on_after_a_chunked_body(server):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    for _ in range(2):
        connection.request("POST", "/v1/classify", iter([PICTURE[:9], PICTURE[9:]]))
        response = connection.getresponse()
        assert (json.load(response)["status"], response.will_close) == ("ok", False)


def test_the_time_limit(classifier):
    with serving("--threads", 1, "--timeout", 1) as server, connect(server) as client:
        client.sendall(HEAD + b"Content-Length: 9999\r\n\r\n")

        def drip():
            with suppress(OSError):
                while client.send(b"x"):
                    time.sleep(0.2)

        threading.Thread(target=drip, daemon=True).start()
        assert client.recv(12) == b"HTTP/1.1 408"
        status, retry, answer = post(server, slow_to_judge(800))
        assert (status, retry) == (503, "1")
        assert "within the limit of 1 s" in answer["error"]


def test_a_stalled_upload_gives_up_its_memory():
    admission, (ours, theirs) = Admission(room=4, seconds=60), socket.socketpair()

    def another(count):
        with admission.admit(SocketTicket(theirs)) as ticket:
            admission.hold(ticket, count)

    with ours, theirs, ThreadPoolExecutor(1) as pool:
        with admission.admit(SocketTicket(ours)) as stalled:
            admission.hold(stalled, MAX_HELD_BYTES)
            pool.submit(another, ALWAYS_HELD_BYTES).result()
            for age, dropped in [(0, False), (6, True)]:
                stalled.since -= age
                with pytest.raises(ServiceUnavailable):
                    pool.submit(another, 2 * ALWAYS_HELD_BYTES).result()
                assert bool(stalled.dropped_at) == dropped
            assert ours.recv(1) == b""
        pool.submit(another, MAX_HELD_BYTES).result()
