"""Reading the token, the certificate and its key, with an error that says what is wrong."""

import codecs
import re
import ssl
from pathlib import Path
from typing import NoReturn

from edge import EdgeVeilError

MIN_TOKEN_LENGTH = 16
_MAKE_ONE = "`openssl rand -hex 32` makes one"


def read_token(path: Path) -> str:
    content = _read(path, "token file")
    # Windows PowerShell's `>` writes UTF-16, and Notepad may put a mark before UTF-8.
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    token = content.decode("utf-16" if wide else "utf-8-sig", errors="replace").strip()
    if not token:
        raise EdgeVeilError(f"the token file {path} is empty. {_MAKE_ONE}")
    if not re.fullmatch(r"[!-~]+", token):  # It must be valid in an HTTP header.
        raise EdgeVeilError(f"the token in {path} must be one word in ASCII. {_MAKE_ONE}")
    if len(token) < MIN_TOKEN_LENGTH:
        raise EdgeVeilError(
            f"the token in {path} is shorter than {MIN_TOKEN_LENGTH} characters. {_MAKE_ONE}"
        )
    return token


def check_certificate(certificate: Path, key: Path) -> None:
    """OpenSSL's own errors name no file, and for an encrypted key it would wait at a prompt."""

    def refuse_password() -> NoReturn:
        raise EdgeVeilError(
            f"the key {key} is encrypted. `openssl pkey -in {key} -out plain.key` decrypts it"
        )

    _read(certificate, "certificate")
    _read(key, "key")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_verify_locations(certificate)
    except ssl.SSLError as error:
        raise EdgeVeilError(f"{certificate} is not a certificate in PEM format") from error
    try:
        context.load_cert_chain(certificate, key, refuse_password)
    except ssl.SSLError as error:
        # The second is what a key of another algorithm gives.
        if error.reason in ("KEY_VALUES_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            raise EdgeVeilError(f"{key} is not the key of the certificate {certificate}") from error
        if error.reason in (None, "PEM_LIB"):
            raise EdgeVeilError(f"{key} is not a private key in PEM format") from error
        raise EdgeVeilError(f"cannot use the certificate {certificate}: {error.reason}") from error


def _read(path: Path, what: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise EdgeVeilError(f"cannot read the {what} {path}: {error.strerror}") from error
