"""The Flask app: its checks, its routes and its errors."""

from collections.abc import Callable

from flask import Flask, Response, request

from edge import Classifier, ModelError
from edge.errors import GpuError
from server import auth
from server.app_base import base_app, http_error_as_json
from server.errors import error_response
from server.http.admission import Admission, busy
from server.routes import uploads
from server.routes.status import status_routes
from server.routes.verdicts import verdict_routes


def create_app(
    classifier: Classifier,
    admission: Admission,
    token: str | None = None,
    on_gpu_failure: Callable[[GpuError], None] = lambda error: None,
) -> Flask:
    app = base_app()

    def check_caller() -> None:
        if token is None:
            auth.check_host()
        elif request.endpoint not in ("status.status_page", "static"):
            auth.check_token(token)

    for check in (uploads.check_declared_size, check_caller, auth.check_origin):
        app.before_request(check)
    app.register_blueprint(status_routes(classifier, needs_token=token is not None))
    app.register_blueprint(verdict_routes(classifier, admission))

    @app.errorhandler(ModelError)
    def model_error_as_json(error: ModelError) -> tuple[Response, int]:
        if isinstance(error, GpuError):
            on_gpu_failure(error)
        return error_response(str(error)), 500

    @app.errorhandler(MemoryError)
    def no_memory_as_json(error: MemoryError) -> tuple[Response, int]:
        return http_error_as_json(busy("it has run out of memory"))

    return app
