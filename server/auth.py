"""Who may talk to the server: programs, extensions and its own page, here or with the token."""

import hmac
import ipaddress
import re

from flask import request
from werkzeug.exceptions import Forbidden, Unauthorized

_HOST_AND_PORT = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::\d+)?")
_EXTENSION_ORIGIN = re.compile(r"(chrome|moz)-extension://[\w-]+")


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_host() -> None:
    """A site whose name has been pointed at 127.0.0.1 still sends its own name as the Host."""
    match = _HOST_AND_PORT.fullmatch(request.headers.get("Host", ""))
    if match is None or not is_loopback(match[1] or match[2]):
        raise Forbidden("the Host header must be localhost or a loopback address")


def is_from_elsewhere() -> bool:
    """Browsers name the calling page in Origin, and a page cannot change that."""
    own = f"{request.scheme}://{request.headers.get('Host')}"
    return request.headers.get("Origin", own) != own


def check_origin() -> None:
    if is_from_elsewhere() and not _EXTENSION_ORIGIN.fullmatch(request.headers["Origin"]):
        raise Forbidden("web pages may not use this server")


def check_token(token: str) -> None:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthorized("this server needs its token, as `Authorization: Bearer TOKEN`")
    if not hmac.compare_digest(given.strip().encode(), token.encode()):
        raise Unauthorized("the token is wrong")
