"""The install and the commands on conda-forge's Windows Python, under Wine. Wine is not Windows."""

import os
import socket
import subprocess
from threading import Thread

import pytest
import requests

from tests.support.clips import clip
from tests.support.extension import free_port
from tests.support.looks import eventually
from tests.support.photos import BETWEEN, HIGHER, SAMPLES
from tests.support.platforms import check, conda, needs, records, wheel
from tests.support.review import MARKUP, archive

LINKER = "x86_64-w64-mingw32-ld"
pytestmark = [pytest.mark.thorough, needs("wine", "micromamba", LINKER)]


def on_z(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    home = tmp_path_factory.mktemp("windows")
    # Wine 8 lacks parts of the C runtime, and of what Python 3.12 asks about the system.
    python = conda(home / "python", "win-64", "python=3.11", "ucrt")
    env = os.environ | {"WINEPREFIX": str(home / "prefix"), "WINEDEBUG": "-all"}
    env |= {"WINEPATH": f"{on_z(python)};{on_z(python / 'Library/bin')}"}
    env |= {"EDGEVEIL_CACHE": on_z(home / "cache"), "EDGEVEIL_DATA": on_z(home / "data")}
    env |= {"PIP_CONFIG_FILE": "nul", "PIP_FIND_LINKS": ""}
    # It also lacks the library from which Rust takes random numbers, but has the older function.
    (home / "random.def").write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    check(LINKER, "--shared", "-e", "0", "-o", python / "bcryptprimitives.dll", home / "random.def")

    def run(program, *arguments, without="", **options):
        dlls = f"ucrtbase,msvcp140,vcruntime140,vcruntime140_1=n,b;winedbg.exe{without}=d"
        command = ["wine", str(home / program), *map(str, arguments)]
        options |= {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        process, lines = (
            subprocess.Popen(command, env=env | {"WINEDLLOVERRIDES": dlls}, **options),
            [],
        )
        # Under Wine, a program that it has left running holds the pipe open.
        (reader := Thread(target=lines.extend, args=[process.stdout], daemon=True)).start()
        status = process.wait(300)
        reader.join(2)
        own = (line for line in lines if b"DXGI" not in line)  # ONNX Runtime misses it in Wine.
        return status, b"".join(own).decode(errors="replace")

    # Wine's own services start here and stay, so that they hold no later command's pipe open.
    quiet = {"env": env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    (home / "prefix").mkdir()
    for command in (["wineserver", "-p"], ["wine", "winecfg", "-v", "win10"]):
        subprocess.run(command, check=True, **quiet)
    yield home, run
    subprocess.run(["wineserver", "-k"], **quiet)


@pytest.fixture(scope="module")
def windows(wine, package_file):
    """Runs a command of an install that has had its first run."""
    home, run = wine

    def installed(command, *arguments, **options):
        return run(f"venv/Scripts/{command}.exe", *arguments, **options)

    assert run("python/python.exe", "-m", "venv", on_z(home / "venv")) == (0, "")
    status, output = installed("pip", "install", "--no-compile", f"{on_z(wheel(home))}[formats]")
    assert status == 0, output
    weights = ("--weights", on_z(package_file))
    status, output = installed("edge-infer", *weights, on_z(SAMPLES / HIGHER))
    assert (status, "Building the default model" in output) == (0, True), output
    return installed


def test_without_the_visual_cpp_runtime(windows):
    status, output = windows("edge-infer", on_z(SAMPLES / HIGHER), without=",msvcp140")
    assert (status, output.count("\n"), "VCRedist" in output) == (2, 1, True), output


QUARANTINE = """
from pathlib import Path
from edge.corrections import CorrectionsFile
from server.review.quarantine import Quarantine
from server.review.scanned import read_scan
from server.review.session import Session
corrections = CorrectionsFile("scan.corrections.json", may_be_new=True)
session = Session(read_scan(Path("scan.csv")), corrections, Quarantine(Path("scan.quarantine")))
every = range(len(session.items))
print(session.move_to_quarantine(every), len(list(Path("album").rglob("*.*"))))
print(session.restore(every), session.decide({0: "fine"}))
"""


def test_a_scan_its_review_and_the_next(windows, tmp_path):
    album = archive(tmp_path / "album")
    (album / "2020" / MARKUP).rename(album / "2020" / "café 猫.png")
    command = ("edge-infer", "album", "--resume", "scan.csv", "--threshold", BETWEEN)
    assert "5 flagged, 1 passed, 1 unreadable, 1 skipped" in windows(*command, cwd=tmp_path)[1]
    (tmp_path / "review.py").write_text(QUARANTINE)
    assert windows("python", "review.py", cwd=tmp_path)[1].split() == ["{}", "2", "{}", "{}"]
    (album / "2019").rename(album / "holiday")
    assert "2 moved, 1 no longer flagged" in windows(*command, cwd=tmp_path)[1]
    # No shell expands wildcards here, so the command does, but not those of --exclude.
    _, output = windows("edge-infer", "--jsonl", "--exclude", "*.jpg", "20*", cwd=album)
    assert [one["path"] for one in records(output)] == ["2020\\café 猫.png", "2020\\clip.mp4"]


def test_the_server_at_login(windows):
    url = f"http://127.0.0.1:{(port := free_port())}"
    status, output = windows("edge-serve", "--at-login", "on", "--port", port)
    assert (status, "It answers" in output, "data\\extension" in output) == (0, True, True), output
    key = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run"
    query = f"import os; os.system(r'reg query {key} /v EdgeVeil')"
    assert "pythonw.exe" in windows("python", "-c", query)[1]
    assert "already in use" in windows("edge-serve", "--port", port)[1]
    with requests.Session() as session:
        answer = session.post(f"{url}/v1/classify", files={"a": clip(1, (0, 1))})
        assert answer.json()["segments"] == []
        assert (
            session.get(f"{url}/static/status.js").headers["Content-Type"].startswith("text/java")
        )
    assert "no longer" in windows("edge-serve", "--at-login", "off")[1]
    assert "pythonw.exe" not in windows("python", "-c", query)[1]
    eventually(lambda: socket.socket().connect_ex(("127.0.0.1", port)) != 0, True)
