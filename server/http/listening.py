"""Cheroot, with a thread for each request in progress, so that a slow client holds up no other."""

import errno
import logging
import socket
import ssl
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from cheroot import wsgi
from cheroot.server import HTTPRequest
from flask import Flask

from server.admission import TICKET_KEY, Admission, Ticket
from server.errors import error_body
from server.http.chunks import Chunks
from server.http.closing import QuietConnection
from server.http.tickets import SocketTicket, is_readable

MAX_HEADER_BYTES = 1 << 16
PAUSE_SECONDS = 10
_MOST_KEPT_ALIVE = 128
_DROPPED_WHEN_FULL = 64
_MOST_DISCARDED_BYTES = 1 << 30
_BLOCK = 1 << 16
_LINGER_SECONDS = 0.5


class _Gateway(wsgi.Gateway_10):
    def __init__(self, request: HTTPRequest) -> None:
        if request.chunked_read:
            request.rfile = Chunks(request.conn.rfile)
        super().__init__(request)
        self.env[TICKET_KEY] = request.conn.ticket


class _Request(HTTPRequest):
    """Discards a refused body, which Cheroot would read into memory."""

    _unread = False

    def send_headers(self) -> None:
        self._unread = not self.rfile.ended if self.chunked_read else bool(self.rfile.remaining)
        self.close_connection |= self._unread
        super().send_headers()

    def simple_response(self, status: str, msg: str = "") -> None:
        """Cheroot's own errors, such as for a malformed request, would be in plain text."""
        self.close_connection = True
        body = error_body(msg or status.partition(" ")[2])
        head = (
            f"HTTP/1.1 {status}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\nConnection: close\r\n\r\n"
        )
        with suppress(OSError):
            self.conn.wfile.write(head.encode() + body)

    def respond(self) -> None:
        super().respond()
        # Many clients read no answer until they have sent everything, and would see only a reset.
        with suppress(OSError, ValueError):
            for _ in range(_MOST_DISCARDED_BYTES // _BLOCK if self._unread else 0):
                if not self.rfile.read(_BLOCK):
                    break


class Connection(QuietConnection):
    RequestHandlerClass = _Request
    ticket: Ticket


class _Threads:
    """Replaces Cheroot's pool, which has a fixed size."""

    def __init__(self, server: wsgi.Server, admission: Admission) -> None:
        self._server, self._admission = server, admission
        self._pool = ThreadPoolExecutor(admission.most_threads, "edgeveil-request")
        self.unfinished: set[Future[None]] = set()

    def start(self) -> None:
        """Threads are started as they are needed."""

    def put(self, connection: Connection) -> None:
        future = self._pool.submit(self._serve, connection)
        self.unfinished.add(future)
        future.add_done_callback(self.unfinished.discard)

    def stop(self, seconds: float) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        ends = time.monotonic() + seconds
        while self.unfinished and time.monotonic() < ends:
            time.sleep(0.02)
        self._admission.drop_all()

    def _serve(self, connection: Connection) -> None:
        keep = False
        try:
            while not keep or self._gets_another(connection):
                keep = False
                with self._admission.admit(SocketTicket(connection.socket)) as connection.ticket:
                    if not connection.communicate() or connection.ticket.dropped_at:  # type: ignore[no-untyped-call]
                        return
                keep = True
        finally:
            if keep:
                self._server.put_conn(connection)
            else:
                connection.close()

    def _gets_another(self, connection: Connection) -> bool:
        """On Windows, Cheroot would notice the next request only at its next poll, 50 ms on."""
        has_threads = len(self.unfinished) < self._admission.most_threads // 2
        if not (self._server.ready and has_threads):
            return False
        return connection.rfile.has_data() or is_readable(connection.socket, _LINGER_SECONDS)


class _Listener(socket.socket):
    when_full: Callable[[], None]

    def accept(self) -> tuple[socket.socket, object]:
        """Out of file descriptors, Cheroot would spin, and log a traceback on each turn."""
        try:
            return super().accept()
        except OSError as error:
            if error.errno not in (errno.EMFILE, errno.ENFILE):
                raise
        self.when_full()
        time.sleep(0.05)
        raise TimeoutError


class Server(wsgi.Server):
    ConnectionClass = Connection
    max_request_header_size = MAX_HEADER_BYTES
    keep_alive_conn_limit = _MOST_KEPT_ALIVE

    def __init__(self, address: tuple[str, int], application: Flask, admission: Admission) -> None:
        super().__init__(
            address,
            application,
            request_queue_size=socket.SOMAXCONN,
            timeout=PAUSE_SECONDS,
            shutdown_timeout=2,
        )
        self.gateway, self._admission = _Gateway, admission
        self.requests = self._threads = _Threads(self, admission)

    def bind(self, family: int, type: int, proto: int = 0) -> socket.socket:
        bound = super().bind(family, type, proto)
        self.socket = listener = _Listener(fileno=bound.detach())
        listener.when_full = lambda: self._admission.drop_slow(waiting=_DROPPED_WHEN_FULL)
        return listener

    def drop_slow_clients(self) -> float:
        """Drops the clients that are too slow, and says in how many seconds to call again."""
        unfinished = len(self._threads.unfinished)
        self._admission.drop_slow(waiting=unfinished - self._admission.most_threads)
        return 0.1 if unfinished else 1

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        """A client that disconnects is not logged. Cheroot filters only some of those errors."""
        lost = ssl.SSLError | ConnectionError | TimeoutError | BlockingIOError
        if not isinstance(sys.exc_info()[1], lost):
            super().error_log(msg, level, traceback)
