"""What `edge-serve` prints once it is ready."""

from edge import Classifier
from edge.policy import NUDITY_WARNING
from server.auth import is_loopback
from server.extension_folder import EXTENSION_FOLDER

DEFAULT_PORT = 8477
DEFAULT_ADDRESS = f"http://127.0.0.1:{DEFAULT_PORT}"


def banner(classifier: Classifier, scheme: str, host: str, port: int, needs_token: bool) -> str:
    description, policy = classifier.description, classifier.policy
    address = f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"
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
        "",
        "To blur pictures in your browser, load the extension from this folder:",
        f"  {EXTENSION_FOLDER}",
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
    return "\n".join([*lines, "", "Press Ctrl-C to stop."])
