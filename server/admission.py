"""The requests in progress, and the limits that keep any of them from starving the others."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from werkzeug.exceptions import ServiceUnavailable

DEFAULT_QUEUE = 64
DEFAULT_SECONDS = 60
MAX_ARRIVING = 256
MAX_HELD_BYTES = 512 << 20
ALWAYS_HELD_BYTES = 1 << 20
TICKET_KEY = "edgeveil.ticket"
"""In the WSGI environment, where the server has admitted the request itself."""
_RETRY_SECONDS = 1
# How long a request may take to arrive while others wait for its thread or its memory.
_THREAD_GRACE_SECONDS, _MEMORY_GRACE_SECONDS = 0.5, 5


def busy(cause: str) -> ServiceUnavailable:
    return ServiceUnavailable(f"the server is busy: {cause}", retry_after=_RETRY_SECONDS)


@dataclass(eq=False)
class Ticket:
    """One request. A server that knows its connection can do more than this does."""

    since: float = field(default_factory=time.monotonic)
    held_bytes: int = 0
    queued: bool = False
    abandoned: bool = False
    dropped_at: float | None = None

    def is_waiting(self) -> bool:
        """Whether the client still waits. Called from a worker thread, so it must not block."""
        return self.queued and not self.abandoned

    def drop(self, now: float) -> None:
        self.dropped_at = self.dropped_at or now

    def abandon(self) -> None:
        self.abandoned = True


class Admission:
    """`room` requests may be queued or being judged at once, and each has `seconds` in all."""

    def __init__(self, room: int, seconds: float) -> None:
        self.seconds, self._room = seconds, room
        self.most_threads = room + MAX_ARRIVING
        self._lock = threading.Lock()
        self._tickets: dict[Ticket, None] = {}  # The oldest is first.
        self._queued = self._held_bytes = 0

    @property
    def queued(self) -> int:
        return self._queued

    @contextmanager
    def admit(self, ticket: Ticket) -> Iterator[Ticket]:
        with self._lock:
            self._tickets[ticket] = None
        try:
            yield ticket
        finally:
            self.release(ticket)
            with self._lock:
                del self._tickets[ticket]

    def check_room(self) -> None:
        if self._queued >= self._room:
            raise busy("its queue is full")

    def hold(self, ticket: Ticket, count: int) -> None:
        """Count bytes of the body as they arrive, and not as Content-Length announces them."""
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

    def release(self, ticket: Ticket) -> None:
        """The body is no longer in memory."""
        with self._lock:
            self._held_bytes -= ticket.held_bytes
            ticket.held_bytes = 0

    @contextmanager
    def queue_place(self, ticket: Ticket) -> Iterator[None]:
        with self._lock:
            self.check_room()
            self._queued += 1
            ticket.queued = True
        try:
            yield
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
            for ticket in self._tickets:
                ticket.abandon()

    def _slower_than(self, seconds: float, now: float) -> list[Ticket]:
        return [one for one in self._tickets if not one.queued and now > one.since + seconds]
