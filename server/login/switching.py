"""Switching the service on and off, and checking that it answers."""

import http.client
import os
import socket
import ssl
import sys
import time
from collections.abc import Callable
from contextlib import closing

from edge.errors import EdgeVeilError
from edge.files import write_whole
from edge.installation import as_command
from edge.terminal import say
from server.endpoint import Endpoint
from server.login.launchd import Launchd
from server.login.service import Service, Start
from server.login.systemd import Systemd
from server.start_command import installed_program

_SECONDS_TO_STOP, _SECONDS_TO_ANSWER = 10, 90
_FOLDERS = ("EDGEVEIL_CACHE", "EDGEVEIL_DATA", "XDG_CACHE_HOME", "XDG_DATA_HOME")
_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}


def switch_on(endpoint: Endpoint, arguments: list[str]) -> str:
    if not endpoint.port:
        raise EdgeVeilError("--at-login needs a port that stays the same, not 0")
    if not (program := installed_program()):
        raise EdgeVeilError("--at-login needs edge-serve to be installed")
    environment = {name: os.path.abspath(os.environ[name]) for name in _FOLDERS if os.getenv(name)}
    service = _service()
    earlier = service.file.read_bytes() if service.file.exists() else None
    try:
        _replace(service, Start(program, arguments, environment), endpoint)
    except BaseException:
        service.remove()
        if earlier is not None:
            _put_back(service, earlier)
        raise
    lines = [f"It answers, and will start at every login. Its messages are in {service.log}."]
    if earlier not in (None, service.file.read_bytes()):
        options = as_command(arguments) or "the defaults"
        lines.append(f"Its earlier options are not kept. It now has {options}.")
    return "\n".join([*lines, "`edge-serve --at-login off` stops that."])


def _replace(service: Service, start: Start, endpoint: Endpoint) -> None:
    host, port = endpoint.address
    address = _ANY_ADDRESS.get(host, host), port
    was_on = service.remove()
    # Another server's answer must not be taken for this one's.
    if not _comes_true(lambda: not _is_taken(address), _SECONDS_TO_STOP if was_on else 0):
        raise endpoint.in_use()
    service.install(start)
    if not _comes_true(lambda: _answers(endpoint.scheme, address), _SECONDS_TO_ANSWER):
        raise EdgeVeilError(f"the new service did not answer, and was removed; see {service.log}")


def _put_back(service: Service, earlier: bytes) -> None:
    write_whole(service.file, earlier)
    try:
        service.enable()
    except EdgeVeilError as error:
        say(f"The earlier service is kept in {service.file}, but {error}")
    else:
        say("The earlier service was started again.")


def switch_off() -> str:
    if _service().remove():
        return "EdgeVeil is stopping, and will no longer start at login."
    return "EdgeVeil was not set to start at login."


def _service() -> Service:
    if sys.platform == "win32":
        from server.login.windows import RunKey

        return RunKey()
    return Launchd() if sys.platform == "darwin" else Systemd()


def _comes_true(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (is_true := condition()) and time.monotonic() < deadline:
        time.sleep(0.2)
    return is_true


def _is_taken(address: tuple[str, int]) -> bool:
    try:
        socket.create_connection(address, timeout=5).close()
    except OSError:
        return False
    return True


def _answers(scheme: str, address: tuple[str, int]) -> bool:
    connection = http.client.HTTPConnection(*address, timeout=5)
    if scheme == "https":  # Its certificate names it as others know it. No secret is sent.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        connection = http.client.HTTPSConnection(*address, timeout=5, context=context)
    try:
        with closing(connection):
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
    except (OSError, http.client.HTTPException):
        return False
