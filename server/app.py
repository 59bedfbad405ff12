"""The Flask app: its checks, its routes and its errors."""

from collections.abc import Callable
from functools import partial

from flask import Flask, Response
from werkzeug.exceptions import HTTPException, MethodNotAllowed, ServiceUnavailable, Unauthorized

from edge import Classifier, ModelError
from edge.errors import GpuError
from server import auth
from server.errors import error_body
from server.http.admission import Admission, busy
from server.routes import uploads
from server.routes.status import status_routes
from server.routes.verdicts import verdict_routes

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(
    classifier: Classifier,
    admission: Admission,
    token: str | None = None,
    on_gpu_failure: Callable[[GpuError], None] = lambda error: None,
) -> Flask:
    app = Flask(__name__)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    check_caller = auth.check_host if token is None else partial(auth.check_token, token)
    for check in (uploads.check_declared_size, check_caller, auth.check_origin):
        app.before_request(check)
    app.register_blueprint(status_routes(classifier, needs_token=token is not None))
    app.register_blueprint(verdict_routes(classifier, admission))

    @app.errorhandler(ModelError)
    def model_error_as_json(error: ModelError) -> tuple[Response, int]:
        if isinstance(error, GpuError):
            on_gpu_failure(error)
        return Response(error_body(str(error)), mimetype="application/json"), 500

    @app.errorhandler(MemoryError)
    def no_memory_as_json(error: MemoryError) -> tuple[Response, int]:
        return error_as_json(busy("it has run out of memory"))

    @app.errorhandler(HTTPException)
    def error_as_json(error: HTTPException) -> tuple[Response, int]:
        response = Response(error_body(str(error.description)), mimetype="application/json")
        if isinstance(error, MethodNotAllowed):
            response.allow.update(error.valid_methods or ())
        if isinstance(error, Unauthorized):
            response.headers["WWW-Authenticate"] = "Bearer"
        if isinstance(error, ServiceUnavailable):
            response.retry_after = error.retry_after
        return response, error.code or 500

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app
