"""The requests in progress, and the limits that keep any of them from starving the others."""

import selectors
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from werkzeug.exceptions import ServiceUnavailable

DEFAULT_QUEUE = 64
DEFAULT_SECONDS = 60
MAX_ARRIVING = 256
MAX_HELD_BYTES = 512 << 20
ALWAYS_HELD_BYTES = 1 << 20
_RETRY_SECONDS = _PATIENCE_SECONDS = 1
# Unlike epoll and kqueue, these need no file descriptor.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
# How long a request may take to arrive while others wait for its thread or its memory.
_THREAD_GRACE_SECONDS, _MEMORY_GRACE_SECONDS = 0.5, 5


def busy(cause: str) -> ServiceUnavailable:
    return ServiceUnavailable(f"the server is busy: {cause}", retry_after=_RETRY_SECONDS)


@dataclass
class Ticket:
    """One request, from its first byte to the last of its answer."""

    socket: socket.socket
    since: float
    held_bytes: int = 0
    queued: bool = False
    abandoned: bool = False
    dropped_at: float | None = None

    def is_waiting(self) -> bool:
        """Whether the client still waits. Called from a worker thread, so it must not block."""
        if self.abandoned or not self.queued:
            return False
        # Some clients close their half as soon as they have sent all, and still listen.
        if time.monotonic() > self.since + _PATIENCE_SECONDS:
            try:
                with _Selector() as selector:
                    selector.register(self.socket, selectors.EVENT_READ)
                    if selector.select(0):
                        self.abandoned = not socket.socket.recv(self.socket, 1, socket.MSG_PEEK)
            except (OSError, ValueError):
                self.abandoned = True
        return not self.abandoned

    def drop(self, now: float) -> None:
        """Shuts down reading first, and writing a second later, so that a 408 can be sent."""
        if self.dropped_at is None:
            self.dropped_at, how = now, socket.SHUT_RD
        elif now > self.dropped_at + 1:
            how = socket.SHUT_RDWR
        else:
            return
        with suppress(OSError):  # Not SSLSocket's own, which would discard its TLS state.
            socket.socket.shutdown(self.socket, how)


class Admission:
    """`room` requests may be queued or being judged at once, and each has `seconds` in all."""

    def __init__(self, room: int, seconds: float) -> None:
        self.seconds, self._room = seconds, room
        self.most_threads = room + MAX_ARRIVING
        self._lock = threading.Lock()
        self._by_thread: dict[int, Ticket] = {}  # The oldest is first.
        self._queued = self._held_bytes = 0

    @property
    def current(self) -> Ticket:
        return self._by_thread[threading.get_ident()]

    @contextmanager
    def admit(self, sock: socket.socket) -> Iterator[Ticket]:
        ticket = Ticket(sock, time.monotonic())
        with self._lock:
            self._by_thread[threading.get_ident()] = ticket
        try:
            yield ticket
        finally:
            self.release()
            with self._lock:
                del self._by_thread[threading.get_ident()]

    def check_room(self) -> None:
        if self._queued >= self._room:
            raise busy("its queue is full")

    def hold(self, count: int) -> None:
        """Count bytes of the body as they arrive, and not as Content-Length announces them."""
        ticket = self.current
        with self._lock:
            ticket.held_bytes += count
            self._held_bytes += count
            if self._held_bytes <= MAX_HELD_BYTES or ticket.held_bytes <= ALWAYS_HELD_BYTES:
                return
            now = time.monotonic()
            for slow in self._slower_than(_MEMORY_GRACE_SECONDS, now):
                if slow is not ticket and slow.held_bytes > ALWAYS_HELD_BYTES:
                    slow.drop(now)
                    break
        raise busy("it is holding as many bytes as it may")

    def release(self) -> None:
        """The body is no longer in memory."""
        ticket = self.current
        with self._lock:
            self._held_bytes -= ticket.held_bytes
            ticket.held_bytes = 0

    @contextmanager
    def queue_place(self) -> Iterator[Ticket]:
        """Takes a place in the queue."""
        ticket = self.current
        with self._lock:
            self.check_room()
            self._queued += 1
            ticket.queued = True
        try:
            yield ticket
        finally:
            with self._lock:
                self._queued -= 1
                ticket.queued, ticket.since = False, time.monotonic()

    def drop_slow(self, waiting: int) -> None:
        """Those that are out of time, and as many slow ones as are `waiting` for a thread."""
        with self._lock:
            now = time.monotonic()
            for index, slow in enumerate(self._slower_than(_THREAD_GRACE_SECONDS, now)):
                if index < waiting or now > slow.since + self.seconds or slow.dropped_at:
                    slow.drop(now)

    def drop_all(self) -> None:
        with self._lock:
            for ticket in self._by_thread.values():
                ticket.abandoned = True
                with suppress(OSError):
                    socket.socket.shutdown(ticket.socket, socket.SHUT_RDWR)

    def _slower_than(self, seconds: float, now: float) -> list[Ticket]:
        admission = self._by_thread.values()
        return [one for one in admission if not one.queued and now > one.since + seconds]
