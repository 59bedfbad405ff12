"""pipx and uv from a git URL: each command, the hint for an extra, an upgrade and the removal."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from edge.version import VERSION
from tests.support.clips import clip
from tests.support.commands import BIN, run, serving
from tests.support.platforms import check, needs, repository
from tests.support.review import reviewing

pytestmark = [pytest.mark.thorough, needs("git")]
COMMANDS = ("edge-infer", "edge-serve", "edge-review", "edge-export", "edge-train")
PYTHON = "{}.{}".format(*sys.version_info)
TOOLS = {"pipx": ["pipx"], "uv": ["uv", "tool"]}


@pytest.mark.parametrize("tool", TOOLS)
def test_from_a_git_url(tool, tmp_path, classifier, monkeypatch):
    source, commands = repository(tmp_path / "source"), tmp_path / "bin"
    places = {"PIPX_HOME": "pipx", "UV_TOOL_DIR": "uv", "EDGEVEIL_DATA": "data"}
    for name, folder in (places | {"PIPX_BIN_DIR": "bin", "UV_TOOL_BIN_DIR": "bin"}).items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    monkeypatch.setenv("PATH", str(BIN), prepend=":")
    monkeypatch.chdir(tmp_path)
    check(*TOOLS[tool], "install", "--python", PYTHON, f"edgeveil @ git+{source.as_uri()}")
    assert {check(commands / name, "--version") for name in COMMANDS} == {f"EdgeVeil {VERSION}\n"}

    Path("clip.mp4").write_bytes(clip(1))
    scan = ("edge-infer", "clip.mp4", "--resume", "scan.jsonl")
    (hint,) = re.findall("run: (.+)", run(*scan, folder=commands).stderr)
    assert hint.startswith(f"{' '.join(TOOLS[tool])} install --force --python {PYTHON} ")
    assert "'edgeveil[formats] @ git+" in hint
    check(*shlex.split(hint))
    assert "1 passed" in run(*scan, folder=commands).stderr
    assert "[formats,train]" in run("edge-train", "mlff", ".", "-o", "run", folder=commands).stderr
    check(commands / "edge-export", "onnx", "-o", "model.onnx")
    with reviewing("scan.jsonl", folder=commands) as address:
        assert address.startswith("http://127.0.0.1:")

    def extension_says():
        with serving(folder=commands) as server:
            assert f"  {tmp_path / 'data' / 'extension'}\n" in server.banner
        return (tmp_path / "data/extension/shared/text.js").read_text()

    assert "Upgraded" not in extension_says()
    (source / "extension/shared/text.js").write_text("// Upgraded")
    (source / "edge/version.py").write_text('VERSION = "99.0"')
    check(
        "git", "-c", "user.name=a", "-c", "user.email=a@example.test", "commit", "-am.", cwd=source
    )
    check(*TOOLS[tool], "upgrade", "edgeveil")
    assert "Upgraded" in extension_says()
    check(*TOOLS[tool], "uninstall", "edgeveil")
    assert not (commands / "edge-serve").exists()
