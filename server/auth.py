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


def is_public(host: str) -> bool:
    """Whether it is an IP address that the internet can reach."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_global


def check_private_peer() -> None:
    if is_public(request.remote_addr or ""):
        raise Forbidden("without TLS, this server answers only its private network")


def is_from_elsewhere(behind_proxy: bool = False) -> bool:
    """Browsers name the calling page in Origin, and a page cannot change that."""
    schemes = ("http", "https") if behind_proxy else (request.scheme,)
    own = [f"{scheme}://{request.headers.get('Host')}" for scheme in schemes]
    return request.headers.get("Origin", own[0]) not in own


def check_origin(behind_proxy: bool) -> None:
    is_extension = _EXTENSION_ORIGIN.fullmatch(request.headers.get("Origin", ""))
    if is_from_elsewhere(behind_proxy) and not is_extension:
        raise Forbidden("web pages may not use this server")


def check_token(token: str) -> None:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthorized("this server needs its token, as `Authorization: Bearer TOKEN`")
    if not hmac.compare_digest(given.strip().encode(), token.encode()):
        raise Unauthorized("the token is wrong")
