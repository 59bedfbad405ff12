"""Where the browser extension lies: beside this package, in a checkout and when installed."""

from pathlib import Path

EXTENSION_FOLDER = Path(__file__).resolve().parent.with_name("extension")
