"""What `edge-serve` prints once it is ready."""

from edge import Classifier
from edge.installation import formats_advice, has_extra
from edge.policy import NUDITY_WARNING
from server.auth import is_loopback
from server.extension_folder import extension_folder

DEFAULT_PORT = 8477
DEFAULT_ADDRESS = f"http://127.0.0.1:{DEFAULT_PORT}"


def address_of(scheme: str, host: str, port: int) -> str:
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"


def banner(classifier: Classifier, scheme: str, host: str, port: int, needs_token: bool) -> str:
    description, policy = classifier.description, classifier.policy
    address = address_of(scheme, host, port)
    missing = {
        "covert score": classifier.covert_off,
        "second opinion": classifier.second_opinion_off,
    }
    lines = [
        f"EdgeVeil is ready at {address}/",
        f"  {description.name}, {description.precision} on {classifier.backend.name}, "
        f"{policy.strictness} (flagged above {policy.threshold})",
        *([] if policy.flags_suggestive else [f"  {NUDITY_WARNING}"]),
        *(f"  There is no {what}: {why}." for what, why in missing.items() if why),
        *([] if has_extra("formats") else [f"  {formats_advice()}"]),
    ]
    if scheme == "http" and not is_loopback(host):
        return "\n".join([*lines, "  It has no TLS, and answers only private addresses."])
    lines += [
        "",
        "To blur pictures in your browser, load the extension from this folder:",
        f"  {extension_folder()}",
        "  Chrome, Chromium or Edge: chrome://extensions, Developer mode, Load unpacked.",
        "  Firefox: about:debugging, This Firefox, Load Temporary Add-on, manifest.json.",
    ]
    if not is_loopback(host):
        lines.append(f'On its options page, enter https://NAME:{port} under "Address",')
        lines.append("where NAME is a name or an IP address that the certificate lists.")
    elif address != DEFAULT_ADDRESS:
        lines.append(f'On its options page, enter {address} under "Address".')
    if needs_token:
        lines.append('Its options page also needs the token, under "Token".')
    return "\n".join(lines)
