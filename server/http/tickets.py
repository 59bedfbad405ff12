"""A request's hold on its connection."""

import selectors
import socket
import time
from contextlib import suppress

from server.admission import Ticket

_PATIENCE_SECONDS = 1
# Unlike epoll and kqueue, these need no file descriptor.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


def is_readable(sock: socket.socket, seconds: float) -> bool:
    with _Selector() as selector:
        selector.register(sock, selectors.EVENT_READ)
        return bool(selector.select(seconds))


class SocketTicket(Ticket):
    """It calls `socket.socket`'s own methods, since SSLSocket's would change its TLS state."""

    def __init__(self, sock: socket.socket) -> None:
        super().__init__()
        self._socket = sock

    def is_waiting(self) -> bool:
        # Some clients close their half as soon as they have sent all, and still listen.
        if super().is_waiting() and time.monotonic() > self.since + _PATIENCE_SECONDS:
            try:
                if is_readable(self._socket, 0):
                    self.abandoned = not socket.socket.recv(self._socket, 1, socket.MSG_PEEK)
            except (OSError, ValueError):
                self.abandoned = True
        return super().is_waiting()

    def drop(self, now: float) -> None:
        """Shuts down reading first, and writing a second later, so that a 408 can be sent."""
        if self.dropped_at is None:
            super().drop(now)
            self._shut_down(socket.SHUT_RD)
        elif now > self.dropped_at + 1:
            self._shut_down(socket.SHUT_RDWR)

    def abandon(self) -> None:
        super().abandon()
        self._shut_down(socket.SHUT_RDWR)

    def _shut_down(self, how: int) -> None:
        with suppress(OSError):
            socket.socket.shutdown(self._socket, how)
