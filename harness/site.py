"""A web site on loopback, made of whatever is put in `routes`."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Reply(NamedTuple):
    body: bytes | Iterable[bytes]
    """An iterable is sent piece by piece."""
    type: str = "image/png"
    headers: Mapping[str, str] = {}
    status: int = 200


def page(html: str, headers: Mapping[str, str] | None = None) -> Reply:
    return Reply(f"<!doctype html>{html}".encode(), "text/html; charset=utf-8", headers or {})


Route = Reply | Callable[[BaseHTTPRequestHandler], Reply]


class _Handler(BaseHTTPRequestHandler):
    server: "Site"
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.server.requests.append(self.path)
        route = self.server.routes.get(self.path.partition("?")[0], Reply(b"", status=404))
        body, content_type, headers, status = route(self) if callable(route) else route
        if isinstance(body, bytes):
            headers, body = {"Content-Length": str(len(body)), **headers}, [body]
        else:
            headers = {"Connection": "close", **headers}
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in body:
            self.wfile.write(piece)

    do_POST = do_GET

    def handle(self) -> None:
        with suppress(ConnectionError):  # Browsers hang up on what they no longer need.
            super().handle()

    def log_message(self, *_: object) -> None:
        pass


class Site(ThreadingHTTPServer):
    request_queue_size = 128
    block_on_close = False

    def __init__(self, routes: Mapping[str, Route]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes = dict(routes)
        self.requests: list[str] = []
        self.url = self.url_as("127.0.0.1")

    def url_as(self, host: str) -> str:
        """The rig's browsers take any name that ends in .test for this machine."""
        return f"http://{host}:{self.server_port}"


@contextmanager
def web_site(routes: Mapping[str, Route]) -> Iterator[Site]:
    with Site(routes) as site:
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()
