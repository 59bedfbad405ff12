"""The Containerfile's steps in a debootstrap root, which stands in for the image and its engine."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support.clips import clip
from tests.support.commands import ROOT
from tests.support.platforms import check, needs

pytestmark = [
    pytest.mark.thorough,
    needs("debootstrap", "unshare", "ip"),
]
TOKEN = "5f1c0b7e9a3d4c68b2e07d915a6f3c84"
# A network with only loopback, a root that cannot be written, and no root's rights.
RUN = """
ip link set lo up
mount --bind "$root" "$root"; mount -t proc proc "$root/proc"; mount -o remount,bind,ro "$root"
inside() { env -i $settings "$(which chroot)" --userspec="$user" "$root" "$@"; }
! inside touch /tmp/written || exit 1
inside "$entry" >&2 &
for try in $(seq 60); do inside "$@" 2>/dev/null && break; sleep 1; done
inside "$@"
curl -s --noproxy '*' --oauth2-bearer "$token" -F "a=@$video" http://127.0.0.1:8477/v1/classify
"""


def test_its_steps_and_then_the_server_read_only_and_offline(tmp_path):
    if os.geteuid():
        pytest.skip("needs root")
    root, env, steps = tmp_path / "root", {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}, {}
    check("debootstrap", "--variant=minbase", "--include=python3-venv", "bookworm", root)
    # The machine's own network settings and certificates, for the build.
    for name in ("/etc/resolv.conf", "/etc/hosts"):
        shutil.copy(name, root / name[1:])
    shutil.copy("/etc/ssl/certs/ca-certificates.crt", root / "trusted.crt")
    build = {"PIP_CERT": "/trusted.crt", "NODE_EXTRA_CA_CERTS": "/trusted.crt"}
    check("cp", "-a", root, final := tmp_path / "final")

    for line in (ROOT / "Containerfile").read_text().splitlines():
        step, _, rest = line.partition(" ")
        steps[step] = rest
        if step == "RUN":
            settings = (f"{name}={value}" for name, value in (env | build).items())
            check("chroot", root, "env", "-i", *settings, "sh", "-ec", rest)
        elif step == "ENV":
            env |= dict(pair.split("=") for pair in rest.split())
        elif step == "FROM" and "RUN" in steps:
            env = {}
        elif step == "COPY" and rest.startswith("--from"):
            source, target = rest.split()[1:]
            check("cp", "-a", f"{root}{source}", f"{final}{target}")
        elif step == "COPY":
            (target := Path(f"{root}{rest.split()[1]}")).mkdir()
            ignored = (ROOT / ".dockerignore").read_text().splitlines()
            check("cp", "-r", *(ROOT / one[1:] for one in ignored if one.startswith("!")), target)

    (final / "token").write_text(TOKEN)
    (tmp_path / "clip.mp4").write_bytes(clip(1))
    settings = " ".join(f"{name}={value}" for name, value in env.items())
    variables = {"root": str(final), "settings": f"{settings} EDGEVEIL_TOKEN_FILE=/token"}
    variables |= {"user": steps["USER"], "entry": json.loads(steps["ENTRYPOINT"])[0]}
    variables |= {"token": TOKEN, "video": str(tmp_path / "clip.mp4")}
    health = json.loads(steps["HEALTHCHECK"].removeprefix("CMD"))
    apart = ("unshare", "--net", "--mount", "--pid", "--fork")
    answer = json.loads(check(*apart, "bash", "-ec", RUN, "bash", *health, env=variables))
    assert (answer["verdict"], answer["segments"]) == ("safe", [])
    assert "second_opinion_off" not in answer
