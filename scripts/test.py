"""Installs what the tests need into .venv and node_modules, then runs them.

python3 scripts/test.py [PYTEST ARGUMENTS]
"""

import os
import platform
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# By command. One test runs the INT8 model on an emulated CPU without VNNI, and one
# opens the browser's real menu on a virtual screen.
DEBIAN = {
    "chromium": "chromium",
    "firefox-esr": "firefox-esr",
    "openssl": "openssl",
    "qemu-x86_64": "qemu-user",
    "xdotool": "xdotool",
    "Xvfb": "xvfb",
}


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(status)


def is_root_on_debian() -> bool:
    if sys.platform != "linux":
        return False
    return os.geteuid() == 0 and platform.freedesktop_os_release()["ID"] == "debian"


def install_debian_packages() -> None:
    missing = [package for command, package in DEBIAN.items() if not shutil.which(command)]
    if missing and is_root_on_debian():
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing)


def main() -> None:
    npm = shutil.which("npm") or sys.exit("The tests need npm, which is part of Node.js.")
    if not PYTHON.exists():
        version = (ROOT / ".python-version").read_text().strip()
        python = shutil.which(f"python{version}") or sys.exit(f"The tests need Python {version}.")
        run(python, "-m", "venv", ROOT / ".venv")
    print("Installing what the tests need. PyTorch makes the first time slow.", flush=True)
    with ThreadPoolExecutor() as beside:
        packages = beside.submit(install_debian_packages)
        run(PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", "--editable", ".[dev]")
        run(npm, "install", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error")
        packages.result()
    if not shutil.which("chromium"):
        run(PYTHON, "-m", "playwright", "install", "--no-shell", "chromium")
    # pip compiled nothing, so without cached bytecode every command under test would start slowly.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # The tests fill the cores, so PyTorch's and BLAS's own threads would only wait for each other.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    run(PYTHON, "-m", "pytest", "-n", "2", "--dist", "worksteal", *sys.argv[1:])


if __name__ == "__main__":
    main()
