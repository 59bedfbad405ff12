"""Which extras are installed, and the command that adds one to this install."""

import json
import os
import re
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

_NAME = "edgeveil"
# A module that tells of each.
_EXTRAS = {
    "formats": "av",
    "ray": "ray",
    "train-covert": "sklearn",
    "train": "timm",
    "tensorrt": "tensorrt_bindings",
    "tensorrt-rtx": "tensorrt_rtx",
}


def has_extra(extra: str) -> bool:
    return find_spec(_EXTRAS[extra]) is not None


def formats_advice() -> str:
    return f"For video, PDF, HEIC, JPEG XL and SVG, run: {install_command('formats')}"


def install_command(extra: str) -> str:
    """From where this install came, and with the tool that made it."""
    source, installer, is_editable = _origin()
    # These two make the environment anew, so the extras that it has are named again.
    tools = {"pipx_metadata.json": ["pipx"], "uv-receipt.toml": ["uv", "tool"]}
    tool = next((words for file, words in tools.items() if Path(sys.prefix, file).exists()), None)
    extras = [name for name in _EXTRAS if name == extra or (tool and has_extra(name))]
    if tool:
        words = [*tool, "install", "--force", "--python", "{}.{}".format(*sys.version_info)]
    elif installer == "uv":
        words = ["uv", "pip", "install", "--python", sys.executable]
    else:
        words = [sys.executable, "-m", "pip", "install"]
    chosen = f"[{','.join(extras)}]"
    if source and is_editable:  # A copy would no longer follow the clone.
        from urllib.request import url2pathname  # It is slow to import.

        words += ["--editable", url2pathname(urlsplit(source).path) + chosen]
    else:
        words.append(_NAME + chosen + (f" @ {source}" if source else ""))
    return as_command(words)


def as_command(words: list[str]) -> str:
    """For a person to paste: into PowerShell on Windows, and elsewhere into a POSIX shell."""
    if os.name != "nt":
        return shlex.join(words)
    plain, quotes = re.compile(r"[\w.\\:-]+"), re.compile("['\u2018-\u201b]")
    quoted = (w if plain.fullmatch(w) else "'" + quotes.sub(r"\g<0>\g<0>", w) + "'" for w in words)
    return f"& {line}" if (line := " ".join(quoted)).startswith("'") else line


def _origin() -> tuple[str | None, str, bool]:
    """Its address, unless it came from an index, its installer, and whether it is editable."""
    from importlib import metadata  # It is slow to import.

    try:
        installed = metadata.distribution(_NAME)
    except metadata.PackageNotFoundError:  # It runs from a checkout.
        return Path(__file__).parents[1].as_uri(), "pip", False
    record = json.loads(installed.read_text("direct_url.json") or "{}")
    source = record.get("url")
    if vcs := record.get("vcs_info"):
        revision = vcs.get("requested_revision")
        source = f"{vcs['vcs']}+{source}" + (f"@{revision}" if revision else "")
    if folder := record.get("subdirectory"):
        source = f"{source}#subdirectory={folder}"
    is_editable = bool(record.get("dir_info", {}).get("editable"))
    return source, (installed.read_text("INSTALLER") or "").strip(), is_editable
