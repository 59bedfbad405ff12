"""`--at-login`, with a fake systemctl that starts the unit's command as systemd would."""

import json
import os
import plistlib
import shutil
import socket
import subprocess
import sys
from importlib import metadata

import pytest
import requests
import typer

from edge import EdgeVeilError
from edge.installation import install_command
from server import cli
from server.endpoint import Endpoint
from server.extension_folder import EXTENSION_FOLDER, copy_extension
from server.login import launchd, switching, systemd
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


@pytest.fixture
def fake_systemd(tmp_path, monkeypatch):
    """Its unit's file, and the commands that it was given."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    commands = []
    monkeypatch.setattr(systemd, "run", lambda *words, **options: commands.append(words[2]))
    service = systemd.Systemd()
    service.file = tmp_path / "edgeveil.service"
    fakes = {"_service": lambda: service, "installed_program": lambda: "/edge-serve"}
    fakes |= {"_is_taken": lambda address: False, "_answers": lambda *where: True}
    for name, fake in (fakes | {"_SECONDS_TO_STOP": 0, "_SECONDS_TO_ANSWER": 0}).items():
        monkeypatch.setattr(switching, name, fake)
    return service.file, commands


HERE = Endpoint("127.0.0.1", 1, None, None, None, False)


@pytest.mark.parametrize(("check", "says"), [("_is_taken", True), ("_answers", False)])
def test_a_failed_change_puts_the_earlier_service_back(fake_systemd, monkeypatch, check, says):
    unit, commands = fake_systemd
    switching.switch_on(HERE, ["--strictness=strict"])
    monkeypatch.setattr(switching, check, lambda *where: says)
    with pytest.raises(EdgeVeilError):
        switching.switch_on(HERE, [])
    assert ("--strictness=strict" in unit.read_text(), commands[-1]) == (True, "enable")


def test_it_says_when_earlier_options_are_dropped(fake_systemd):
    news = [switching.switch_on(HERE, words) for words in (["--flag-covert"],) * 2 + ([],)]
    assert ["earlier options are not kept" in one for one in news] == [False, False, True]


def test_the_service_does_not_need_the_weights_file():
    command = typer.main.get_command(cli.app)
    context = command.make_context("edge-serve", ["--weights", "a.tgz", "--threshold", "0"])
    assert cli._given_options(context) == ["--threshold=0.0"]


def test_the_extensions_copy_follows_an_upgrade_in_place(tmp_path, monkeypatch):
    source = shutil.copytree(EXTENSION_FOLDER, tmp_path / "source")
    monkeypatch.setattr("server.extension_folder.EXTENSION_FOLDER", source)
    copy = copy_extension(tmp_path / "extension")
    untouched = (copy / "ui/popup.js").stat().st_ino
    (copy / "my-notes.txt").touch()
    (source / "manifest.json").write_text('{"name": "EdgeVeil"}')
    (source / "shared/text.js").unlink()
    assert copy_extension(copy) == copy
    assert (copy / "manifest.json").read_text() == '{"name": "EdgeVeil"}'
    assert not (copy / "shared/text.js").exists()
    assert (copy / "my-notes.txt").exists()
    assert (copy / "ui/popup.js").stat().st_ino == untouched


@pytest.mark.parametrize("name", ["manifest.json", "plans.pdf"])
def test_the_users_own_folder_named_extension_is_left_alone(tmp_path, name):
    (own := tmp_path / "extension").mkdir()
    (own / name).write_text("mine")
    assert {copy_extension(own), copy_extension(own)} == {tmp_path / "edgeveil-extension"}
    assert [file.read_text() for file in own.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("record", "ending"),
    [
        ({"url": "file:///a%20b", "dir_info": {"editable": True}}, "--editable '/a b[ray]'"),
        ({"url": "file:///a", "vcs_info": {"vcs": "git"}, "subdirectory": "b"}, "#subdirectory=b'"),
    ],
)
def test_a_hint_keeps_the_kind_of_install(tmp_path, monkeypatch, record, ending):
    (tmp_path / "direct_url.json").write_text(json.dumps(record))
    monkeypatch.setattr(metadata, "distribution", lambda name: metadata.PathDistribution(tmp_path))
    assert install_command("ray").endswith(ending)
