"""`POST /v1/classify` and `POST /v1/batch`."""

import time
from collections.abc import Callable
from concurrent import futures
from contextlib import nullcontext

from flask import Blueprint, Response, jsonify, request

from edge import Classifier, Result
from edge.corrections import MATCH_BITS, SURE_BITS, scores_needed_to_clear
from edge.policy import Policy
from server.admission import TICKET_KEY, Admission, Ticket, busy
from server.metrics import Metrics
from server.routes import bodies, uploads
from server.routes.query import chosen_policy


def verdict_routes(classifier: Classifier, admission: Admission, metrics: Metrics) -> Blueprint:
    routes = Blueprint("verdicts", __name__)

    def classify_all(
        files_in: Callable[[bytes], list[bytes]], policy: Policy, fingerprint: bool
    ) -> list[Result]:
        admitted = request.environ.get(TICKET_KEY)
        with nullcontext(admitted) if admitted else admission.admit(Ticket()) as ticket:
            files = files_in(uploads.read_body(admission, ticket))
            results = wait_for(files, ticket, policy, fingerprint)
        metrics.count_files(results)
        return results

    def wait_for(
        pictures: list[bytes], ticket: Ticket, policy: Policy, fingerprint: bool
    ) -> list[Result]:
        with admission.queue_place(ticket):
            submitted = [
                classifier.submit(one, policy, fingerprint=fingerprint, wanted=ticket.is_waiting)
                for one in pictures
            ]
            left = ticket.since + admission.seconds - time.monotonic()
            if futures.wait(submitted, left).not_done:
                raise busy(f"no verdict came within the limit of {admission.seconds} s")
            if ticket.abandoned:
                raise busy("it gave up, since the connection was closed")
            # The request's own thread waits for a GPU, so a batch can outnumber the cores.
            return [future.result()() for future in submitted]

    @routes.post("/v1/classify")
    def classify() -> tuple[Response, int]:
        policy = chosen_policy(classifier)
        (result,) = classify_all(lambda body: [bodies.one_file(body)], policy, fingerprint=False)
        return jsonify(result.to_dict()), 200 if result.status == "ok" else 422

    @routes.post("/v1/batch")
    def classify_batch() -> Response:
        policy = chosen_policy(classifier, ["lengths"])
        results = classify_all(bodies.several_files, policy, fingerprint=True)
        return jsonify(
            status="ok",
            network=classifier.fingerprinter().network,
            match_bits=MATCH_BITS,
            sure_bits=SURE_BITS,
            threshold=policy.threshold,
            results=[_record(result, policy) for result in results],
        )

    return routes


def _record(result: Result, policy: Policy) -> dict[str, object]:
    if result.scores is None or result.error:
        return result.to_dict()
    return result.to_dict() | {
        "categories": policy.categories(result.scores),
        "fingerprint": result.fingerprint,
        "needed_to_clear": scores_needed_to_clear(result.scores, policy),
    }
