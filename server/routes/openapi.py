"""The API as OpenAPI describes it. The tests hold the real server to this."""

from typing import get_args

from edge.options import Strictness
from edge.result import SCORE_NAMES, Category, DecidedBy, Verdict
from edge.version import VERSION
from server.routes.bodies import MAX_FILES

Schema = dict[str, object]

_TEXT: Schema = {"type": "string"}
_SWITCH: Schema = {"type": "boolean"}
_WHOLE: Schema = {"type": "integer"}
_NUMBER: Schema = {"type": "number"}
_SCORE: Schema = {"type": "number", "minimum": 0, "maximum": 1}
_FILE: Schema = {"type": "string", "format": "binary"}
_BASE64: Schema = {"type": "string", "format": "byte"}
_ERRORS = {
    "400": "A wrong request.",
    "401": "The token is missing or wrong.",
    "403": "The Host, the Origin or the client's address is refused.",
    "408": "The request came too slowly.",
    "413": "The request is too large.",
    "500": "The model failed.",
    "503": "The server is busy. See Retry-After.",
}


def _object(required: Schema, **optional: object) -> Schema:
    return {"type": "object", "required": list(required), "properties": required | optional}


def _list(items: Schema, **limits: int) -> Schema:
    return {"type": "array", "items": items, **limits}


def _one_of(names: object) -> Schema:
    return {"type": "string", "enum": list(get_args(names))}


def _or_null(schema: Schema) -> Schema:
    return schema | {"type": [schema["type"], "null"]}


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _answer(description: str, schema: Schema, type: str = "application/json") -> Schema:
    return {"description": description, "content": {type: {"schema": schema}}}


def _operation(summary: str, answers: Schema, **rest: object) -> Schema:
    errors = {status: _answer(cause, _named("Error")) for status, cause in _ERRORS.items()}
    return {"summary": summary, **rest, "responses": answers | errors}


def _query(**schemas: Schema) -> list[Schema]:
    return [{"name": name, "in": "query", "schema": one} for name, one in schemas.items()]


def _body(in_form: Schema, in_json: Schema) -> Schema:
    schemas = {
        "application/octet-stream": _FILE,
        "multipart/form-data": _object({"file": in_form}) | {"description": "Any name will do."},
        "application/json": _object({"image": in_json}) | {"additionalProperties": False},
    }
    return {"required": True, "content": {type: {"schema": one} for type, one in schemas.items()}}


_SEGMENT = _object(
    {"start": _NUMBER, "end": _NUMBER, "verdict": _one_of(Category), "score": _SCORE}
)
_SCORES: Schema = {name: _or_null(_SCORE) if name == "covert" else _SCORE for name in SCORE_NAMES}
_JUDGED: Schema = {"verdict": _one_of(Verdict), "decided_by": _one_of(DecidedBy)}
_JUDGED |= {"scores": _object(_SCORES)}
_DETAILS: Schema = {
    "classes": {"type": "object", "additionalProperties": _SCORE},
    "region": _list(_WHOLE, minItems=4, maxItems=4),
    "part": _TEXT,
    "time": _NUMBER,
    "segments": _list(_SEGMENT),
    "covert_off": _TEXT,
    "second_opinion_off": _TEXT,
}
_ONLY_IN_A_BATCH: Schema = {
    "categories": _list(_one_of(Category)),
    "fingerprint": _or_null(_TEXT),
    "needed_to_clear": {"type": "object", "additionalProperties": _SCORE},
}
_OK: Schema = {"status": {"const": "ok"}}
_SCHEMAS = {
    "Result": _object(_OK | {"flagged": _SWITCH} | _JUDGED, **_DETAILS, **_ONLY_IN_A_BATCH),
    "Error": _object(
        {"status": {"const": "error"}, "flagged": {"const": True}, "error": _TEXT},
        **_JUDGED,
        **_DETAILS,
    ),
    "Batch": _object(
        _OK
        | {"network": _TEXT, "match_bits": _WHOLE, "sure_bits": _WHOLE, "threshold": _SCORE}
        | {"results": _list({"oneOf": [_named("Result"), _named("Error")]})}
    ),
    "Health": _object(
        _OK
        | dict.fromkeys(("version", "model", "model_digest", "backend", "precision"), _TEXT)
        | {"strictness": _one_of(Strictness), "threshold": _SCORE, "network": _TEXT}
        | {"thresholds": {"type": "object", "additionalProperties": _SCORE}}
        | {"allow_suggestive": _SWITCH, "flag_covert": _SWITCH, "width": _WHOLE, "height": _WHOLE}
        | {"sizes": _list(_object({"height": _WHOLE, "width": _WHOLE}))}
        | dict.fromkeys(("covert_model", "covert_off", "corrections"), _or_null(_TEXT))
        | dict.fromkeys(("second_opinion", "second_opinion_off"), _or_null(_TEXT))
        | {"covert_threshold": _or_null(_SCORE), "command": _or_null(_list(_TEXT))}
    ),
}
_POLICY = _query(
    strictness=_one_of(Strictness), threshold=_SCORE, allow_suggestive=_SWITCH, flag_covert=_SWITCH
)
_LENGTHS: Schema = _TEXT | {"description": "For raw bytes, each file's size, as in 123,456."}
_CLASSIFY = _operation(
    "Judge a picture, a video or a document",
    {
        "200": _answer("Decide by `flagged`.", _named("Result")),
        "422": _answer("The file is unreadable, in whole or in part.", _named("Error")),
    },
    parameters=_POLICY,
    requestBody=_body(_FILE, _BASE64),
)
_BATCH = _operation(
    "Judge several files",
    {"200": _answer("A result for each, in order.", _named("Batch"))},
    parameters=_POLICY + _query(lengths=_LENGTHS),
    requestBody=_body(*(_list(one, minItems=1, maxItems=MAX_FILES) for one in (_FILE, _BASE64))),
)
_DESCRIBING = {
    "/v1/health": _operation("The model and policy", {"200": _answer("OK", _named("Health"))}),
    "/healthz": _operation("Whether it answers", {"200": _answer("OK", _object(_OK))}, security=[]),
    "/metrics": _operation("For Prometheus", {"200": _answer("OK", _TEXT, "text/plain")}),
}

DOCUMENT = {
    "openapi": "3.1.0",
    "info": {"title": "EdgeVeil", "version": VERSION},
    "security": [{"token": []}, {}],
    "paths": {"/v1/classify": {"post": _CLASSIFY}, "/v1/batch": {"post": _BATCH}}
    | {path: {"get": operation} for path, operation in _DESCRIBING.items()},
    "components": {
        "schemas": _SCHEMAS,
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    },
}
