"""A launch agent."""

import os
import plistlib
from pathlib import Path

from edge.files import write_whole
from server.login.service import Start, run

_LABEL = "local.edgeveil"


class Launchd:
    def __init__(self) -> None:
        self.file = Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"
        self.log = str(Path.home() / "Library" / "Logs" / "edgeveil.log")

    def install(self, start: Start) -> None:
        agent = {
            "Label": _LABEL,
            "ProgramArguments": [start.program, *start.arguments],
            "EnvironmentVariables": start.environment,
            "KeepAlive": True,
            "ProcessType": "Interactive",  # Otherwise it is slowed down to save energy.
            "StandardErrorPath": self.log,
        }
        write_whole(self.file, plistlib.dumps(agent))
        self.enable()

    def enable(self) -> None:
        run("launchctl", "bootstrap", self._domain, str(self.file))

    def remove(self) -> bool:
        if not self.file.exists():
            return False
        run("launchctl", "bootout", f"{self._domain}/{_LABEL}", may_fail=True)
        self.file.unlink()
        return True
