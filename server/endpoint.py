"""Where the server listens, and what protects it there."""

import errno
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from flask import Flask

from edge import EdgeVeilError
from server import credentials
from server.admission import Admission
from server.auth import is_loopback, is_public
from server.http import tls
from server.http.listening import Server

# Windows has its own number for it.
_IN_USE = (errno.EADDRINUSE, 10048)


@dataclass(frozen=True)
class Endpoint:
    """Raises `EdgeVeilError` for one that is not safe, or whose files are wrong."""

    host: str
    port: int
    token_file: Path | None
    cert: Path | None
    key: Path | None
    behind_proxy: bool

    def __post_init__(self) -> None:
        self._check_protection()
        _ = self.token
        if (self.cert is None) != (self.key is None):
            raise EdgeVeilError("--cert and --key go together: give both")
        if self.cert and self.key:
            credentials.check_certificate(self.cert, self.key)

    @cached_property
    def token(self) -> str | None:
        return credentials.read_token(self.token_file) if self.token_file else None

    @property
    def scheme(self) -> str:
        return "https" if self.cert else "http"

    @property
    def address(self) -> tuple[str, int]:
        return "127.0.0.1" if self.host.lower() == "localhost" else self.host, self.port

    def listen(self, application: Flask, admission: Admission) -> Server:
        server = (tls.TlsServer if self.cert else Server)(self.address, application, admission)
        server.ssl_adapter = tls.Adapter(str(self.cert), str(self.key)) if self.cert else None
        try:
            server.prepare()
        except OSError as error:
            # Cheroot keeps only the text of the socket's error.
            if any(f" {number}]" in str(error) for number in _IN_USE):
                raise self.in_use() from error
            place = f"port {self.port} of {self.host}"
            raise EdgeVeilError(f"cannot listen on {place}: {error}") from error
        return server

    def in_use(self) -> EdgeVeilError:
        return EdgeVeilError(
            f"port {self.port} is already in use. Stop the program that has it (another "
            "edge-serve?), or choose another with --port"
        )

    def _check_protection(self) -> None:
        if self.behind_proxy:
            if self.token_file is None:
                raise EdgeVeilError("--behind-proxy needs a token: add --token-file")
            if is_public(self.host):
                raise EdgeVeilError(f"--behind-proxy is for a private network, not {self.host}")
            return
        files = {"--token-file": self.token_file, "--cert": self.cert, "--key": self.key}
        missing = [option for option, file in files.items() if file is None]
        if missing and not is_loopback(self.host):
            raise EdgeVeilError(
                f"--host {self.host} is not a loopback address, so it needs a token and TLS: add "
                f"{', '.join(missing)}. On a private network, --behind-proxy needs only the token"
            )
