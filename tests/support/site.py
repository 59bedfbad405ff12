"""A web site on loopback, made of whatever a test puts in `routes`."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        route = self.server.routes.get(self.path.partition("?")[0], ({}, b"", 404))
        headers, body, *status = route(self) if callable(route) else route
        self.send_response(status[0] if status else 200)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def web_site(routes):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.routes, site.requests = dict(routes), []
        site.url = f"http://127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()
