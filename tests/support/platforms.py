"""Other Pythons and other systems, for the `thorough` tests in tests/platforms."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.commands import ROOT


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {' and '.join(missing)}")


def check(*command, env=None, timeout=1800, **options):
    """Gives standard output."""
    done = subprocess.run(
        list(map(str, command)),
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        **options,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout


def conda(folder, platform, *packages):
    create = ("micromamba", "create", "-qy", "-p", folder, "--platform", platform)
    check(*create, "-c", "conda-forge", *packages, env={"CONDA_OVERRIDE_GLIBC": "2.36"})
    return folder


def wheel(folder):
    check(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def repository(folder):
    """A new git repository of the checkout as it is now."""
    names = check("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.test")
    for command in (("init", "-q"), ("add", "-f", "."), (*author, "commit", "-qm", "Test")):
        check("git", *command, cwd=folder)
    return folder


def documented(page, language, containing):
    blocks = re.findall(rf"```{language}\n(.+?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    (block,) = (one for one in blocks if containing in one)
    return block


def records(lines):
    return [json.loads(line) for line in lines.splitlines()]
