"""A stop on the way to the real server, where a test can see requests and hold their answers."""

import json
import threading
import urllib.request
from contextlib import contextmanager

from harness.site import Reply, web_site


class Relay:
    def __init__(self, site, server):
        self.site, self.url, self._server = site, site.url, server
        self.results, self.bodies = [], []
        self.open = threading.Event()
        self.open.set()
        site.routes |= {"/v1/health": self._forward, "/v1/batch": self._forward}

    def answer_batches_with(self, reply):
        def answer(request):
            request.rfile.read(int(request.headers["Content-Length"]))
            return reply

        self.site.routes["/v1/batch"] = answer if reply else self._forward

    def _forward(self, request):
        body = request.rfile.read(int(request.headers["Content-Length"] or 0)) or None
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(self._server.url + request.path, body) as response:
            answer = response.read()
        if body:
            self.bodies.append(body)
            self.results += json.loads(answer)["results"]
            self.open.wait(30)
        return Reply(answer, "application/json")


@contextmanager
def relaying(server):
    with web_site({}) as site:
        relay = Relay(site, server)
        yield relay
        relay.open.set()
