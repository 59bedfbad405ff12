"""The WSGI app: its checks, its routes and its errors."""

from collections.abc import Callable

from flask import Flask, Response, request

from edge import Classifier, ModelError
from edge.errors import GpuError
from server import auth
from server.admission import DEFAULT_QUEUE, DEFAULT_SECONDS, Admission, busy
from server.app_base import base_app, http_error_as_json
from server.errors import error_response
from server.metrics import Metrics
from server.routes import uploads
from server.routes.status import status_routes
from server.routes.verdicts import verdict_routes

# Every other route needs the token, if there is one. These tell nothing of the machine then.
_OPEN_ROUTES = ("static", "status.status_page", "status.alive")


def create_app(
    classifier: Classifier,
    token: str | None = None,
    *,
    behind_proxy: bool = False,
    log_requests: bool = False,
    admission: Admission | None = None,
    on_gpu_failure: Callable[[GpuError], None] = lambda error: None,
) -> Flask:
    """Without a token it answers only requests for a loopback name."""
    admission = admission or Admission(classifier.threads + DEFAULT_QUEUE, DEFAULT_SECONDS)
    app, metrics = base_app(), Metrics(admission, log_requests)
    metrics.watch(app)

    @app.before_request
    def check_request() -> None:
        uploads.check_declared_size()
        if behind_proxy:
            auth.check_private_peer()
        if token is None:
            auth.check_host()
        elif request.endpoint not in _OPEN_ROUTES:
            auth.check_token(token)
        auth.check_origin(behind_proxy)

    app.register_blueprint(status_routes(classifier, needs_token=token is not None))
    app.register_blueprint(verdict_routes(classifier, admission, metrics))

    @app.errorhandler(ModelError)
    def model_error_as_json(error: ModelError) -> tuple[Response, int]:
        if isinstance(error, GpuError):
            on_gpu_failure(error)
        return error_response(str(error)), 500

    @app.errorhandler(MemoryError)
    def no_memory_as_json(error: MemoryError) -> tuple[Response, int]:
        return http_error_as_json(busy("it has run out of memory"))

    return app
