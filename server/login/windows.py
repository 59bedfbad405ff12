"""A value under the user's Run key, which needs no administrator and opens no window.

Such a value is short, so the options are in a file. See `server.without_window`.
"""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from edge.files import data_folder, write_whole
from server.login.service import Start

assert sys.platform == "win32"
import winreg  # noqa: E402

_RUN_KEY, _NAME = r"Software\Microsoft\Windows\CurrentVersion\Run", "EdgeVeil"


class RunKey:
    def __init__(self) -> None:
        self.file = data_folder() / "at-login.json"
        self.log = str(self.file.with_suffix(".log"))

    def install(self, start: Start) -> None:
        settings = {"format_version": 1, **start._asdict()}
        write_whole(self.file, json.dumps(settings).encode())
        self.enable()

    def enable(self) -> None:
        python = str(Path(sys.executable).with_name("pythonw.exe"))
        command = [python, "-m", "server.without_window", str(self.file)]
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            winreg.SetValueEx(key, _NAME, 0, winreg.REG_SZ, subprocess.list2cmdline(command))
        nowhere = subprocess.DEVNULL
        subprocess.Popen(
            command,
            cwd=Path(sys.executable).anchor,
            stdin=nowhere,
            stdout=nowhere,
            stderr=nowhere,
            creationflags=subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP,
        )

    def remove(self) -> bool:
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key, suppress(OSError):
            winreg.DeleteValue(key, _NAME)
        was_there = self.file.exists()
        self.file.unlink(missing_ok=True)
        return was_there
