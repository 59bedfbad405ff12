"""Certificates, made as docs/server.md makes them."""

import base64
import hashlib
import ipaddress
import shlex
import subprocess

COMMAND = """\
openssl req -x509 -newkey rsa:2048 -nodes -days 825 -subj "/CN=EdgeVeil" \\
  -addext "subjectAltName={names}" \\
  -addext "basicConstraints=critical,CA:FALSE" \\
  -addext "extendedKeyUsage=serverAuth" \\
  -keyout edgeveil.key -out edgeveil.crt
"""


def make_certificate(folder, *names):
    """The paths of a new certificate for these host names and IP addresses, and of its key."""
    command = COMMAND.format(names=",".join(map(_entry, names))).replace("\\\n", "")
    subprocess.run(shlex.split(command), cwd=folder, check=True, capture_output=True)
    return folder / "edgeveil.crt", folder / "edgeveil.key"


def trusting(cert):
    """The flag by which Chromium accepts this certificate's key, and no other."""
    pem = subprocess.check_output(["openssl", "x509", "-in", cert, "-pubkey", "-noout"])
    digest = hashlib.sha256(base64.b64decode(pem.split(b"-----")[2])).digest()
    return f"--ignore-certificate-errors-spki-list={base64.b64encode(digest).decode()}"


def _entry(name):
    try:
        return f"IP:{ipaddress.ip_address(name)}"
    except ValueError:
        return f"DNS:{name}"
