import base64
import json

import pytest

from edge.scan.exclusions import Exclusions
from edge.scan.inputs import Listing
from tests.support.clips import cat, coffee, sound
from tests.support.commands import run
from tests.support.photos import BETWEEN, encoded

CAT = encoded(cat(), "JPEG")
BASE64 = base64.b64encode(CAT).decode()
APPLE_DOUBLE = b"\0\x05\x16\x07\0\x02\0\0Mac OS X        " + bytes(60)
COMPOUND = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)
XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><xmpGImg:image>%s' % base64.b64encode(CAT)
FILES = {
    "skipped": {
        "._IMG_1.jpg": APPLE_DOUBLE,
        ".DS_Store": b"\0\0\0\x01Bud1" + bytes(99),
        "Thumbs.db": COMPOUND,
        "@eaDir/IMG_1.jpg@SynoEAStream": APPLE_DOUBLE,
        "@eaDir/IMG_1.jpg/SYNOINDEX_MEDIA_INFO": b"22 serialization::archive 17 0 0",
        "IMG_1.jpg.xmp": XMP,
        "IMG_1.jpg.json": b'{"title": "IMG_1.jpg"}',
        "IMG_1.AAE": b'<?xml version="1.0"?><plist/>',
        "desktop.ini": "[.ShellClassInfo]\r\n".encode("utf-16"),
        "notes.txt": "Café\r\n".encode("cp1252"),
        ".nomedia": b"",
    },
    "ok": {"._cat": CAT, "a/.DS_Store": CAT, "a/Thumbs.db": CAT, "@eaDir/a.xmp": CAT, "a.txt": CAT},
    "error": {
        "cut.json": CAT[:900],
        "empty.JPG": b"",
        "refused.mp4": b"<html>403 Forbidden</html>",
        "zeros.bin": bytes(900),
        "raw.CR2": b"II*\0\x10\0\0\0CR\x02\0" + bytes(99),
        "letter.doc": COMPOUND,
        "saved.html": b'<img src="data:image/jpeg;base64,%s">' % base64.b64encode(CAT),
        "wide.html": f'<img src="data:image/jpeg;base64,{BASE64}">'.encode("utf-16"),
        "escaped.json": json.dumps({"photo": BASE64}).replace("/", "\\/").encode(),
        "webp.json": b'{"photo": "%s"}' % base64.b64encode(encoded(cat(), "WEBP")),
        "response.txt": b"Header: value\r\n" * 300 + CAT,
        "long.html": b" " * (16 << 20) + BASE64.encode(),
        "mail.eml": b"Content-Transfer-Encoding: base64\r\n\r\nAAAA",
        "plain.ppm.txt": b"P3\n1 1\n255\n0 0 0\n",
        "song.m4a": sound(),
    },
}


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.mark.parametrize("status", FILES)
def test_content_decides_what_is_skipped(tmp_path, finder, status):
    fill(tmp_path, FILES[status])
    found = {one.path: one.status for one in finder.classify_many(Listing([str(tmp_path)]))}
    assert found == {str(tmp_path / name): status for name in FILES[status]}


def test_a_file_that_is_named_is_never_skipped(tmp_path, finder):
    fill(tmp_path, FILES["skipped"])
    named = Listing([str(tmp_path / name) for name in FILES["skipped"]])
    assert {one.status for one in finder.classify_many(named)} == {"error"}


@pytest.mark.parametrize(
    ("glob", "left"),
    [
        ("*.mov", "a/b.jpg a/old/c.jpg old.jpg"),
        ("old", "a/b.jpg d.mov old.jpg"),
        ("old/", "a/b.jpg d.mov old.jpg"),
        ("a/old", "a/b.jpg d.mov old.jpg"),
        ("./a/old/*", "a/b.jpg d.mov old.jpg"),
        ("**/old/**", "a/b.jpg d.mov old.jpg"),
        ("top/a", "d.mov old.jpg"),
        ("{top}/a/*.jpg", "d.mov old.jpg"),
        ("top", "a/b.jpg a/old/c.jpg d.mov old.jpg"),
    ],
)
def test_exclusions_as_people_type_them(tmp_path, glob, left):
    fill(
        top := tmp_path / "top", dict.fromkeys(["a/b.jpg", "a/old/c.jpg", "d.mov", "old.jpg"], b"")
    )
    listing = Listing([str(top)], Exclusions([glob.format(top=top)]))
    assert [one.path for one in listing] == [str(top / name) for name in left.split()]


def test_the_command_counts_them_and_does_not_fail(tmp_path, classifier):
    files = {"cat.jpg": CAT, "cup.png": encoded(coffee()), "x.part": b"\0", **FILES["skipped"]}
    fill(tmp_path, files)
    options = (".", "--exclude", "*.part", "--threshold", BETWEEN)
    table = run("edge-infer", *options, "--only-flagged", cwd=tmp_path)
    assert [line.split()[-1] for line in table.stdout.splitlines()] == ["PATH", "./cat.jpg"]
    assert (table.returncode, table.stderr) == (
        0,
        "1 flagged, 1 passed, 0 unreadable, 11 skipped\n",
    )
    lines = run("edge-infer", *options, "--jsonl", cwd=tmp_path).stdout.splitlines()
    assert json.loads(lines[0]) == {"path": "./.DS_Store", "status": "skipped", "flagged": False}
