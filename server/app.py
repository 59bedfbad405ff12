"""The HTTP API and the status page. See docs/server.md."""

import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from functools import partial

from flask import Flask, Response, jsonify, render_template, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, ServiceUnavailable, Unauthorized

from edge import Classifier, ModelError
from edge.classifier import Judgement
from edge.errors import GpuError
from edge.pipeline.fingerprint import MATCH_BITS
from edge.policy import Policy
from server import auth
from server.banner import DEFAULT_ADDRESS
from server.errors import error_body
from server.extension_folder import EXTENSION_FOLDER
from server.http.admission import Admission, busy
from server.routes import batches, uploads
from server.routes.query import chosen_policy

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
    # The allocator keeps memory for each thread that has decoded a large picture, so few do.
    # They never wait for a GPU: the requests' own threads do, so its batches can outnumber them.
    judges = futures.ThreadPoolExecutor(classifier.threads)
    network = classifier.fingerprinter.network
    health = {
        "status": "ok",
        "model": classifier.description.name,
        "backend": classifier.backend.name,
        "precision": classifier.description.precision,
        "strictness": classifier.policy.strictness,
        "threshold": classifier.policy.threshold,
        "allow_suggestive": not classifier.policy.flags_suggestive,
        "network": network,
        "width": classifier.description.width,
        "height": classifier.description.height,
        "sizes": [size._asdict() for size in classifier.description.sizes],
        "covert_model": classifier.covert and classifier.covert.model.name,
        "covert_threshold": classifier.covert and classifier.policy.covert_threshold,
        "covert_off": classifier.covert_off,
    }

    @contextmanager
    def judged(start: Callable[..., Judgement], pictures: list[bytes]) -> Iterator[list[Judgement]]:
        """The place in the queue is kept while the caller waits for a GPU."""
        with admission.queue_place() as ticket:
            left = ticket.since + admission.seconds - time.monotonic()
            start = partial(start, wanted=ticket.is_waiting)
            try:
                judgements = list(judges.map(start, pictures, timeout=left))
            except futures.TimeoutError:
                raise busy(f"no verdict came within the limit of {admission.seconds} s") from None
            if ticket.abandoned:
                raise busy("it gave up, since the connection was closed")
            yield judgements

    @app.get("/")
    def status_page() -> str:
        # With a token, anyone on the network may ask, so the page tells nothing of this machine.
        facts = {"health": health, "extension": EXTENSION_FOLDER} if token is None else {}
        return render_template(
            "status.html",
            needs_token=token is not None,
            address=request.host_url.rstrip("/"),
            default_address=DEFAULT_ADDRESS,
            **facts,
        )

    @app.get("/v1/health")
    def get_health() -> Response:
        return jsonify(health)

    @app.post("/v1/classify")
    def classify() -> tuple[Response, int]:
        start = partial(classifier.start, policy=chosen_policy(classifier))
        with judged(start, [uploads.read_body(admission)]) as judgements:
            result = judgements[0].result()
        return jsonify(result.to_dict()), 200 if result.status == "ok" else 422

    @app.post("/v1/batch")
    def classify_batch() -> Response:
        policy = chosen_policy(classifier, ["lengths"])
        pictures = batches.split(uploads.read_body(admission))
        start = partial(classifier.start, policy=policy, fingerprint=True)
        with judged(start, pictures) as judgements:
            records = [_record(judgement, policy) for judgement in judgements]
        return jsonify(
            status="ok",
            network=network,
            match_bits=MATCH_BITS,
            threshold=policy.threshold,
            results=records,
        )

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


def _record(judgement: Judgement, policy: Policy) -> dict[str, object]:
    result = judgement.result()
    if result.scores is None:
        return result.to_dict()
    categories = policy.categories(result.scores)
    return result.to_dict() | {"categories": categories, "fingerprint": judgement.fingerprint()}
