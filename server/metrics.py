"""Counts and times, for Prometheus and the request log. Nothing of a picture or its verdict."""

import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timezone

from flask import Flask, Response, g, request
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
)

from edge import Result
from server.admission import Admission

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_METHODS = ("GET", "HEAD", "POST")


class Metrics:
    def __init__(self, admission: Admission, logs_requests: bool) -> None:
        self._logs_requests = logs_requests
        self._registry = registry = CollectorRegistry()
        self._requests = Counter(
            "edgeveil_requests", "Answers given.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "edgeveil_request_seconds",
            "From a request's headers to its answer.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._files = Counter(
            "edgeveil_files", "Files judged (ok) or not (error).", ["status"], registry=registry
        )
        queued = Gauge("edgeveil_queued", "Requests waiting or being judged.", registry=registry)
        queued.set_function(lambda: admission.queued)

    def watch(self, app: Flask) -> None:
        """Call this before adding any check, so that a refused request is timed too."""
        app.before_request(lambda: setattr(g, "began", time.perf_counter()))
        app.after_request(self._note)
        app.add_url_rule("/metrics", "metrics", self._page)

    def count_files(self, results: Iterable[Result]) -> None:
        for result in results:
            self._files.labels(result.status).inc()

    def _page(self) -> Response:
        return Response(generate_latest(self._registry), content_type=CONTENT_TYPE_LATEST)

    def _note(self, response: Response) -> Response:
        # The route's pattern, since a path, a query or a method is the client's own text.
        route = request.url_rule.rule if request.url_rule else "other"
        seconds = time.perf_counter() - g.began
        self._requests.labels(route, response.status_code).inc()
        self._seconds.labels(route).observe(seconds)
        if self._logs_requests:
            now = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
            method = request.method if request.method in _METHODS else "other"
            facts = f"{request.remote_addr} {method} {route} {response.status_code}"
            with suppress(OSError):
                sys.stderr.write(f"{now} {facts} {1000 * seconds:.1f} ms\n")
        return response
