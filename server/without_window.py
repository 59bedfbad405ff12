"""What Windows starts at login. It serves until its file of options is changed or removed."""

import _thread
import json
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from server.cli import app


def main(file: Path) -> None:
    settings = json.loads(file.read_bytes())
    os.environ.update(settings["environment"])
    sys.argv = [settings["program"], *settings["arguments"]]
    with open(file.with_suffix(".log"), "w", buffering=1, encoding="utf-8") as log:
        sys.stdout = sys.stderr = log
        threading.Thread(target=_stop_on_change, args=(file,), daemon=True).start()
        app()


def _stop_on_change(file: Path) -> None:
    # It is not opened again, since Windows removes no file that is open.
    before = file.stat().st_mtime_ns
    with suppress(OSError):
        while file.stat().st_mtime_ns == before:
            time.sleep(1)
    _thread.interrupt_main()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
