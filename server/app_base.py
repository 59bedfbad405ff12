"""What both Flask apps share: the pages' files, the headers, and errors in JSON."""

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, ServiceUnavailable, Unauthorized

from server.errors import error_response

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# Windows's registry may give others, and a browser would then refuse the file.
_STATIC_TYPES = {"js": "text/javascript", "css": "text/css", "png": "image/png"}


def base_app() -> Flask:
    app = Flask(__name__)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.register_error_handler(HTTPException, http_error_as_json)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.endpoint == "static" and response.status_code == 200:
            response.mimetype = _STATIC_TYPES.get(request.path.rpartition(".")[2], "text/plain")
        return response

    return app


def http_error_as_json(error: HTTPException) -> tuple[Response, int]:
    response = error_response(str(error.description))
    if isinstance(error, MethodNotAllowed):
        response.allow.update(error.valid_methods or ())
    if isinstance(error, Unauthorized):
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, ServiceUnavailable):
        response.retry_after = error.retry_after
    return response, error.code or 500
