"""The routes that describe the server."""

import hashlib

from flask import Blueprint, Response, jsonify, render_template, request

from edge import Classifier
from edge.version import VERSION
from server.banner import DEFAULT_ADDRESS
from server.extension_folder import extension_folder
from server.routes.openapi import DOCUMENT
from server.start_command import start_command


def status_routes(classifier: Classifier, needs_token: bool) -> Blueprint:
    routes = Blueprint("status", __name__)
    health = {
        "status": "ok",
        "version": VERSION,
        "model": classifier.description.name,
        # A model that is taught again keeps its name and its network.
        "model_digest": hashlib.sha256(classifier.backend.content).hexdigest()[:16],
        "backend": classifier.backend.name,
        "precision": classifier.description.precision,
        "strictness": classifier.policy.strictness,
        "threshold": classifier.policy.threshold,
        "thresholds": dict(classifier.description.thresholds),
        "allow_suggestive": not classifier.policy.flags_suggestive,
        "flag_covert": classifier.options.flag_covert,
        "network": classifier.fingerprinter().network,
        "width": classifier.description.width,
        "height": classifier.description.height,
        "sizes": [size._asdict() for size in classifier.description.sizes],
        "covert_model": classifier.covert and classifier.covert.model.name,
        "covert_threshold": classifier.covert and classifier.policy.covert_threshold,
        "covert_off": classifier.covert_off,
        "second_opinion": classifier.second and classifier.second.description.name,
        "second_opinion_off": classifier.second_opinion_off,
        # Without a token it listens only on loopback, so no other machine learns these paths.
        "command": None if needs_token else start_command(classifier.options),
    }

    @routes.get("/")
    def status_page() -> str:
        # With a token, anyone on the network may ask, so the page tells nothing of this machine.
        facts = {} if needs_token else {"health": health, "extension": extension_folder()}
        return render_template(
            "status.html",
            needs_token=needs_token,
            address=request.host_url.rstrip("/"),
            default_address=DEFAULT_ADDRESS,
            **facts,
        )

    @routes.get("/v1/health")
    def get_health() -> Response:
        if corrections := classifier.corrections:
            corrections.current()
        return jsonify(health | {"corrections": corrections and corrections.revision})

    @routes.get("/healthz")
    def alive() -> Response:
        return jsonify(status="ok")

    @routes.get("/openapi.json")
    def openapi() -> Response:
        return jsonify(DOCUMENT)

    return routes
