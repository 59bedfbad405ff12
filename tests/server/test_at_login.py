"""`--at-login`, with a fake systemctl that starts the unit's command as systemd would."""

import os
import plistlib
import shutil
import socket
import subprocess
import sys

import pytest
import requests

from server.extension_folder import EXTENSION_FOLDER, copy_extension
from server.login import launchd
from server.login.service import Start
from server.login.systemd import unit_for
from tests.support.commands import run
from tests.support.extension import free_port

FAKE_SYSTEMCTL = """
import os, pathlib, re, shlex, signal, subprocess, sys
home = pathlib.Path(os.environ["XDG_CONFIG_HOME"])
if "enable" in sys.argv:
    unit = (home / "systemd/user/edgeveil.service").read_text().replace("%%", "%")
    command = shlex.split(re.search("ExecStart=(.*)", unit)[1].replace("$$", "$"))
    env = dict(shlex.split(one)[0].split("=", 1) for one in re.findall("Environment=(.*)", unit))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    (home / "pid").write_text(str(subprocess.Popen(command, env=env, cwd="/", **quiet).pid))
elif "disable" in sys.argv:
    os.kill(int((home / "pid").read_text()), signal.SIGTERM)
"""
ODD = Start('/opt/a "b" %h $HOME/edge-serve', ["--model=/a\nb;", "--port=1"], {"A": "%u $b"})


@pytest.mark.skipif(sys.platform != "linux", reason="it is systemd's")
def test_on_and_off(tmp_path, classifier):
    (fake := tmp_path / "systemctl").write_text(f"#!{sys.executable}{FAKE_SYSTEMCTL}")
    fake.chmod(0o700)
    (tmp_path / "100% $fine.json").write_text('{"format": "edgeveil-corrections", "version": 1}')
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "XDG_CONFIG_HOME": str(tmp_path)}
    env |= {"EDGEVEIL_STRICTNESS": "strict"}
    port, unit = free_port(), tmp_path / "systemd/user/edgeveil.service"
    options = ("--port", port, "--corrections", "100% $fine.json", "--no-covert")

    def switch(how):
        return run("edge-serve", "--at-login", how, *options, env=env, cwd=tmp_path)

    with socket.create_server(("127.0.0.1", port)):
        assert "already in use" in switch("on").stderr
    assert not unit.exists()
    try:
        assert "It answers, and will start at every login" in switch("on").stdout
        health = requests.get(f"http://127.0.0.1:{port}/v1/health").json()
        assert (health["strictness"], health["covert_model"]) == ("strict", None)
        assert health["corrections"]
    finally:
        assert "no longer" in switch("off").stdout
    assert not unit.exists()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_reads_odd_names_as_text(tmp_path):
    (unit := tmp_path / "edgeveil.service").write_text(unit_for(ODD))
    env = os.environ | {"SYSTEMD_LOG_LEVEL": "debug"}
    done = subprocess.run(
        ["systemd-analyze", "verify", unit], env=env, capture_output=True, text=True
    )
    assert done.returncode == 0
    assert "Environment: A=%u $b" in done.stdout
    assert '%h \\$\\$HOME/edge-serve" "--model=/a\\nb;" --port=1' in done.stdout


def test_the_launch_agent(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    commands = []
    monkeypatch.setattr(launchd, "run", lambda *words, **options: commands.append(words[1]))
    launchd.Launchd().install(ODD)
    (file,) = tmp_path.glob("Library/LaunchAgents/*.plist")
    assert plistlib.loads(file.read_bytes())["ProgramArguments"] == [ODD.program, *ODD.arguments]
    assert [launchd.Launchd().remove() for _ in range(2)] == [True, False]
    assert commands == ["bootstrap", "bootout"]


def test_the_extensions_copy_follows_an_upgrade_in_place(tmp_path):
    copy_extension(tmp_path)
    untouched = (tmp_path / "ui/popup.js").stat().st_ino
    (tmp_path / "manifest.json").write_text("older")
    (tmp_path / "ui/removed.js").touch()
    copy_extension(tmp_path)
    assert (tmp_path / "manifest.json").read_text() == (
        EXTENSION_FOLDER / "manifest.json"
    ).read_text()
    assert not (tmp_path / "ui/removed.js").exists()
    assert (tmp_path / "ui/popup.js").stat().st_ino == untouched
