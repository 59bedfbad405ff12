"""A user unit."""

import json

import platformdirs

from edge.files import write_whole
from server.login.service import Start, run

_NAME = "edgeveil.service"
_UNIT = """\
[Unit]
Description=EdgeVeil

[Service]
ExecStart={command}
{environment}Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
"""


class Systemd:
    log = "`journalctl --user -u edgeveil`"

    def __init__(self) -> None:
        self.file = platformdirs.user_config_path() / "systemd" / "user" / _NAME

    def install(self, start: Start) -> None:
        write_whole(self.file, unit_for(start).encode(errors="surrogateescape"))
        self.enable()

    def enable(self) -> None:
        run("systemctl", "--user", "daemon-reload")
        run("systemctl", "--user", "enable", "--now", _NAME)

    def remove(self) -> bool:
        if not self.file.exists():
            return False
        run("systemctl", "--user", "disable", "--now", _NAME, may_fail=True)
        self.file.unlink()
        run("systemctl", "--user", "daemon-reload", may_fail=True)
        return True


def unit_for(start: Start) -> str:
    # systemd refuses some characters in a program's own path, but not in an argument.
    words = ["/bin/sh", "-c", 'exec "$0" "$@"', start.program, *start.arguments]
    command = " ".join(_quoted(word).replace("$", "$$") for word in words)
    lines = (f"Environment={_quoted('='.join(pair))}\n" for pair in start.environment.items())
    return _UNIT.format(command=command, environment="".join(lines))


def _quoted(word: str) -> str:
    """systemd reads JSON's escapes, and expands what follows a percent sign."""
    return json.dumps(word, ensure_ascii=False).replace("%", "%%")
