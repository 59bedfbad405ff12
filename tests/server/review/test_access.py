import json
import shutil
import sys

import pytest

from edge.corrections import CorrectionsFile
from server.review.app import create_app
from server.review.copies import group_numbers
from server.review.quarantine import Quarantine
from server.review.scanned import read_scan
from server.review.session import Session
from tests.support.commands import STORED
from tests.support.corrections import inset_pair
from tests.support.looks import eventually
from tests.support.photos import HIGHER, SAMPLES
from tests.support.review import reviewing
from tests.support.scans import rescan

BEARER = {"Authorization": "Bearer secret"}


def client_for(scan):
    corrections = CorrectionsFile(scan.with_name("corrections.json"), may_be_new=True)
    session = Session(read_scan(scan), corrections, Quarantine(scan.with_name("quarantine")))
    return create_app(session, scan, "secret").test_client()


@pytest.fixture
def scan(tmp_path, finder):
    (tmp_path / "album").mkdir()
    shutil.copy(SAMPLES / HIGHER, tmp_path / "album" / "private name")
    rescan(finder, tmp_path / "scan", tmp_path / "album")
    return tmp_path / "scan"


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Authorization": "Bearer wrong"},
        BEARER | {"Origin": "https://example.test"},
        BEARER | {"Origin": "chrome-extension://abc"},
        BEARER | {"Host": "rebound.test"},
    ],
)
def test_nobody_else_gets_anything_of_the_scan(scan, headers):
    client = client_for(scan)
    rules = [one for one in client.application.url_map.iter_rules() if "/api/" in one.rule]
    assert len(rules) == 6
    for rule in rules:
        path = rule.build({"number": 0, "how": "clear"}, append_unknown=False)[1]
        method = "POST" if "POST" in rule.methods else "GET"
        answer = client.open(path, method=method, headers=headers, json=[[0, "fine"]])
        assert answer.status_code in (401, 403)
    assert "private" not in client.get("/", headers=headers).text


def test_it_serves_only_what_was_scanned_and_writes_nothing(scan, tmp_path):
    client, before = client_for(scan), set(tmp_path.rglob("*"))
    assert client.get("/api/items/0/clear", headers=BEARER).mimetype == "image/jpeg"
    assert set(tmp_path.rglob("*")) == before
    assert client.get("/api/items/1/clear", headers=BEARER).status_code == 404
    for body in ([[-1, True]], [["0", True]], "text", [[0]]):
        assert client.post("/api/held", headers=BEARER, json=body).status_code in (400, 404)
    (photo := tmp_path / "album" / "private name").unlink()
    photo.symlink_to(SAMPLES / "astronaut.png")
    assert "changed" in client.get("/api/items/0/clear", headers=BEARER).json["error"]


def test_the_token_is_not_on_the_browsers_command_line(scan, tmp_path):
    (browser := tmp_path / "browser").write_text(
        f"#!{sys.executable}\nimport sys, shutil\n"
        f"shutil.copy(sys.argv[1].removeprefix('file://'), {str(tmp_path / 'seen')!r})"
    )
    browser.chmod(0o700)
    with reviewing(scan, env={"BROWSER": str(browser), "HOME": str(tmp_path)}) as address:
        seen = tmp_path / "seen"
        eventually(lambda: seen.exists() and address in seen.read_text(), True)
        assert next(tmp_path.glob("*.html")).stat().st_mode & 0o777 == 0o600
    assert not list(tmp_path.glob("*.html"))


def test_a_near_copy_with_an_inset_is_not_hidden_in_a_group(tmp_path, finder):
    plain, with_inset = inset_pair(finder)
    for name, content in zip("abc", (with_inset, plain, plain), strict=True):
        (tmp_path / name).write_bytes(content)
    records = rescan(finder, tmp_path / "scan", *(tmp_path / name for name in "abc")).records
    assert group_numbers(list(records.values())) == [0, 1, 1]


def test_a_scan_from_0_6_0_can_be_reviewed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, *others = map(json.loads, (STORED / "scan.jsonl").read_text().splitlines())
    first |= {"verdict": "explicit", "flagged": True}
    (scan := tmp_path / "scan").write_text("".join(f"{json.dumps(r)}\n" for r in [first, *others]))
    (tmp_path / "album").mkdir()
    shutil.copy(SAMPLES / HIGHER, first["path"])
    answer = client_for(scan).post(
        "/api/decisions", headers=BEARER, json=[[0, "fine"], [1, "fine"]]
    )
    assert answer.json["decisions"] == ["fine", None]
