"""The review page's routes. Files are named by number, so only those of the scan can be had."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, jsonify, render_template, request
from werkzeug.exceptions import BadRequest, Forbidden

from edge import EdgeVeilError
from server import auth
from server.app_base import base_app
from server.errors import error_response
from server.review import labels, overview, pictures
from server.review.session import Item, Refusals, Session

_MOST_REQUEST_BYTES = 8 << 20


def create_app(session: Session, scan_file: Path, token: str) -> Flask:
    app = base_app()
    app.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES

    @app.before_request
    def check_caller() -> None:
        auth.check_host()
        if auth.is_from_elsewhere():
            raise Forbidden("only the review page may use this server")
        if request.endpoint not in ("page", "static"):  # These hold nothing of the scan.
            auth.check_token(token)

    def item_at(number: object) -> Item:
        if type(number) is not int or not 0 <= number < len(session.items):
            abort(404, "the scan has no such file")
        return session.items[number]

    def chosen() -> dict[int, Any]:
        """The body is a list of an item's number and a value."""
        try:
            values = dict(request.get_json())
        except (TypeError, ValueError) as error:
            raise BadRequest("the body must be a list of pairs") from error
        for number in values:
            item_at(number)
        return values

    def outcome(refusals: Refusals) -> Response:
        return jsonify(refusals=list(refusals.items()), **overview.states(session))

    @app.get("/")
    def page() -> str:
        return render_template("review.html")

    @app.get("/api/scan")
    def scan() -> Response:
        return jsonify(overview.overview(session, scan_file))

    @app.get("/api/items/<int:number>/<any(blurred, clear):how>")
    def picture(number: int, how: str) -> Response:
        item = item_at(number)
        time = request.args.get("time", pictures.shown_time(item.record), float)
        if not (math.isfinite(time) and time >= 0):
            raise BadRequest("the time must be in seconds")
        path = session.checked_path(item)
        content, (width, height) = pictures.picture(path, item.record, time, how == "clear")
        return Response(content, mimetype="image/jpeg", headers={"Frame-Size": f"{width} {height}"})

    @app.get("/api/items/<int:number>/covert")
    def covert(number: int) -> Response:
        item = item_at(number)
        result = pictures.explained(session.checked_path(item), item.record)
        assert result.scores
        assert result.explanation
        return jsonify(score=result.scores.covert, **asdict(result.explanation))

    @app.post("/api/decisions")
    def decide() -> Response:
        decisions = chosen()
        if any(one not in ("fine", "flag", None) for one in decisions.values()):
            raise BadRequest("a decision is fine, flag or null")
        return outcome(session.decide(decisions))

    @app.post("/api/held")
    def hold() -> Response:
        wanted = chosen()
        taken = session.move_to_quarantine([number for number in wanted if wanted[number]])
        return outcome(taken | session.restore([number for number in wanted if not wanted[number]]))

    @app.get("/api/decisions.csv")
    def sheet() -> Response:
        text, left_out = labels.training_sheet(session)
        return Response(text, mimetype="text/csv", headers={"Left-Out": str(left_out)})

    @app.errorhandler(EdgeVeilError)
    @app.errorhandler(OSError)
    def refusal(error: Exception) -> tuple[Response, int]:
        return error_response(str(error)), 422

    return app
