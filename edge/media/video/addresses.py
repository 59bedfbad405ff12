"""What a live source is, and what it may be called where others can read it."""

import os
import re
import sys
from typing import IO, NamedTuple
from urllib.parse import quote

LiveSource = str | os.PathLike[str] | int | IO[bytes]

_ADDRESS = re.compile(r"\s*([a-z][a-z0-9+]+)://(.*?)\s*", re.IGNORECASE | re.DOTALL)
_HOST = r"(?:[\w.-]+|\[[\w:.%]+\])(?::\d+)?"
_PLAIN = re.compile(rf"{_HOST}(?:[/?#].*)?", re.DOTALL)
_WITH_PASSWORD = re.compile(rf"(.*)@({_HOST}(?:[/?#].*)?)", re.DOTALL)
_PROTOCOLS = {"rtsp": "tcp,tls,rtp", "http": "http,https,tcp,tls,httpproxy"}


class Opening(NamedTuple):
    name: str
    """An address's scheme and host alone, since cameras also take passwords in the path."""
    address: str | None = None
    format: str | None = None
    options: dict[str, str] = {"protocol_whitelist": "none"}  # noqa: RUF012
    file: IO[bytes] | None = None


def is_address(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text))


def opening_of(source: LiveSource) -> Opening:
    """Raises `ValueError` for what is no live source."""
    if not isinstance(source, str | os.PathLike | int):
        return Opening("-", file=source)
    text = str(source) if isinstance(source, int) else os.fspath(source)
    if found := _ADDRESS.fullmatch(text):
        return _of_address(found[1].lower(), found[2])
    if sys.platform == "darwin" and text.isdigit():
        return Opening(text, text, "avfoundation", {"framerate": "30"})
    if sys.platform == "win32" and text.startswith("video="):
        return Opening(text, text, "dshow")
    if sys.platform == "linux" and (text.isdigit() or text.startswith(("/dev/video", "/dev/v4l/"))):
        device = f"/dev/video{text}" if text.isdigit() else text
        return Opening(device, device, "v4l2")
    raise ValueError(
        "a live source is an rtsp:// or http:// address, a camera, or - for standard input"
    )


def _of_address(scheme: str, rest: str) -> Opening:
    if (family := scheme.removesuffix("s")) not in _PROTOCOLS:
        raise ValueError("a live address begins with rtsp://, rtsps://, http:// or https://")
    # A password is taken as it was typed, unless it could go to the wrong host.
    if re.search(r"@.*[/?#].*@", rest, re.DOTALL):
        raise ValueError(
            "the live address can be read in two ways: write an @ in a password as %40"
        )
    if not _PLAIN.fullmatch(rest) and (found := _WITH_PASSWORD.fullmatch(rest)):
        login = re.sub(r"%(?![0-9a-fA-F]{2})", "%25", found[1])
        login, rest = f"{quote(login, safe=':%')}@", found[2]
    elif _PLAIN.fullmatch(rest):
        login = ""
    else:
        raise ValueError("the live address has no host")
    host = re.split(r"[/?#]", rest)[0]
    # With another @ further on, what looks like the host may be a part of the password.
    name = f"{scheme}://{'…' if '@' in rest else host}"
    format = "rtsp" if family == "rtsp" else None
    return Opening(
        name, f"{scheme}://{login}{rest}", format, {"protocol_whitelist": _PROTOCOLS[family]}
    )
