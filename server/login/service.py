"""What each system's way of starting a program has in common."""

import subprocess
from pathlib import Path
from typing import NamedTuple, Protocol

from edge.errors import EdgeVeilError, one_line


class Start(NamedTuple):
    program: str
    arguments: list[str]
    environment: dict[str, str]


class Service(Protocol):
    file: Path
    """It holds the program and its options."""
    log: str
    """Where the person finds its messages."""

    def install(self, start: Start) -> None:
        """And start it."""

    def enable(self) -> None:
        """Start what `file` holds, now and at every login."""

    def remove(self) -> bool:
        """And stop it. False if there was none."""


def run(*command: str, may_fail: bool = False) -> None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError as error:
        if not may_fail:
            raise EdgeVeilError(f"--at-login needs {command[0]}: {error.strerror}") from error
        return
    if done.returncode and not may_fail:
        raise EdgeVeilError(f"`{' '.join(command)}` failed: {one_line(done.stderr)}")
