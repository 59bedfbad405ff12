import io
import json
import os
import subprocess
import time

import pytest

from edge import EdgeVeilError, Result, Scores
from edge.cli import reports
from edge.scanning.resuming import resumed
from tests.support.commands import BIN, run
from tests.support.photos import BETWEEN, HIGHER, LOWER, SAMPLES

RESULTS = [
    Result('猫, "a".jpg', "safe", False, Scores(0.1, 0.2, 0.3)),
    Result("two\nlines\r\n", error="the file is empty"),
    Result(os.fsdecode(b"caf\xe9"), "explicit", True, Scores(0.9, 1e-06, 0.5)),
    Result("=1+1", "safe", False, Scores(0.0, 0.0, 0.0)),
]


@pytest.fixture(autouse=True)
def where_the_scan_began(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / RESULTS[0].path).touch()


def written(format):
    text = io.StringIO()
    report = getattr(reports, f"{format}_report")(text)
    for result in RESULTS:
        report(result)
    return text.getvalue().encode(errors="surrogateescape")


def finish(file, asked=None):
    earlier = []
    with resumed(file, asked, earlier.append) as scan:
        for result in scan.remaining(RESULTS):
            scan.report(result)
    return earlier


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_cut_at_any_byte_it_ends_as_if_never_stopped(tmp_path, format):
    whole, file = written(format), tmp_path / f"scan.{format}"
    for length in range(len(whole) + 1):
        file.write_bytes(whole[:length] + bytes(9 * (length % 7 == 6)))
        earlier = finish(file)
        assert file.read_bytes() == whole
    assert [(r.flagged, r.scores) for r in earlier] == [(r.flagged, r.scores) for r in RESULTS]


def test_a_mark_other_line_ends_and_empty_lines_change_nothing(tmp_path):
    saved = b"\xef\xbb\xbf" + written("jsonl").replace(b"\n", b"\r\n\r\n")
    (tmp_path / "scan").write_bytes(saved)
    assert finish(tmp_path / "scan") == RESULTS
    assert (tmp_path / "scan").read_bytes() == saved


@pytest.mark.parametrize(
    "content",
    [
        b"My notes",
        b'{"name": "a package"}',
        b'{"path": "a", "size": 3}\n',
        bytes(70) + b"data",
        written("jsonl") + b"a remark",
        written("jsonl").replace(b"}\n", b"\n", 1),
        written("csv").replace(b",", b";"),
        written("csv").replace(b'"ok"', b'"ok"x', 1),
        written("csv").replace(b'"false"', b'"no"', 1),
        written("jsonl").decode().encode("utf-16"),
        (SAMPLES / LOWER).read_bytes(),
    ],
    ids=range(11),
)
def test_another_kind_of_file_is_refused_and_left_whole(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(EdgeVeilError, match=r"line \d+ is not as edge-infer writes it"):
        finish(tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == content


def test_one_file_takes_one_scan_and_one_format(tmp_path):
    file = tmp_path / "scan"
    with resumed(file, "csv", print), pytest.raises(EdgeVeilError, match="another scan"):
        finish(file)
    with pytest.raises(EdgeVeilError, match="is CSV"):
        finish(file, "jsonl")


def test_relative_paths_are_never_taken_for_another_folders(tmp_path, monkeypatch):
    with resumed(tmp_path / "new", None, print) as scan:
        assert scan.spelled(["album"]) == [str(tmp_path / "album")]
    (file := tmp_path / "scan").write_bytes(written("jsonl"))
    with resumed(file, None, print) as scan:
        assert scan.spelled(["album"]) == ["album"]
    monkeypatch.chdir(SAMPLES)
    with pytest.raises(EdgeVeilError, match="from the folder in which the scan began"):
        finish(file)


def test_killed_and_resumed_it_has_each_file_once(tmp_path, classifier):
    (tmp_path / RESULTS[0].path).unlink()
    (tmp_path / "0").symlink_to(SAMPLES / HIGHER)
    for index in range(1, 120):
        (tmp_path / str(index)).symlink_to(SAMPLES / LOWER)
    output, options = tmp_path / "scan.jsonl", ["--threshold", str(BETWEEN), "--fail-on-flagged"]
    with open(output, "w") as file:
        first = subprocess.Popen([BIN / "edge-infer", "--jsonl", tmp_path, *options], stdout=file)
    while output.stat().st_size < 500 and first.poll() is None:
        time.sleep(0.01)
    first.kill()
    first.wait()
    assert 0 < output.read_text().count("\n") < 120
    (tmp_path / "00 new").symlink_to(SAMPLES / LOWER)

    refused = run("edge-infer", ".", "--resume", output, cwd=tmp_path)
    assert (refused.returncode, "another strictness" in refused.stderr) == (2, True)
    done = run("edge-infer", ".", "--resume", output, *options, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (3, "")
    assert done.stderr.endswith("1 flagged, 120 passed, 0 unreadable\n")
    names = [os.path.basename(json.loads(line)["path"]) for line in output.read_text().splitlines()]
    assert sorted(names) == sorted([*map(str, range(120)), "00 new"])
