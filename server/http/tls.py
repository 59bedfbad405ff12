"""Serving over TLS, so that no client's handshake can hold up another client."""

import socket
import ssl

from cheroot.ssl.builtin import BuiltinSSLAdapter

from server.errors import error_body
from server.http.listening import MAX_HEADER_BYTES, Connection, Server

_USE_HTTPS = (
    b"HTTP/1.1 400 Bad Request\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n"
    + error_body("this server's address begins with https://")
)


class Adapter(BuiltinSSLAdapter):
    """Defers the handshake, which Cheroot does in the one thread that accepts connections."""

    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, str]]:
        wrapped = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return wrapped, {}


class _Connection(Connection):
    _secured = False

    def communicate(self) -> bool:
        """True hands the connection back to Cheroot, which calls again when there is more to read.

        So a silent client takes no thread, and expires like any idle connection.
        """
        if self._secured:
            return bool(super().communicate())  # type: ignore[no-untyped-call]
        self.socket.setblocking(False)
        try:
            self.socket.do_handshake()
        except ssl.SSLWantReadError:
            return True
        except OSError as error:
            if isinstance(error, ssl.SSLError) and error.reason == "HTTP_REQUEST":
                self._answer_in_clear()
            return False
        self.socket.settimeout(self.server.timeout)
        self._secured = True
        return True

    def _answer_in_clear(self) -> None:
        socket.socket.send(self.socket, _USE_HTTPS)
        # Closing with the request unread would reset the connection, and lose the answer.
        socket.socket.recv(self.socket, MAX_HEADER_BYTES)


class TlsServer(Server):
    ConnectionClass = _Connection
