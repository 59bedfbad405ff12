import csv
import io
import json
import os
import shutil
import subprocess
import time

import pytest

from edge import EdgeVeilError, PictureError, Result, Scores
from edge.pipeline.provenance import content_of, watch
from edge.result import Provenance
from edge.scan.records import record_writer
from edge.scan.scan_file import opened
from tests.support.commands import BIN, STORED, run
from tests.support.looks import eventually
from tests.support.models import suggestive_model
from tests.support.photos import BETWEEN, HIGHER, LOWER, SAMPLES, encoded, photo
from tests.support.scans import read

MADE = {
    "classes": {"a, b": 1.0},
    "provenance": Provenance("m", "0f", "", {"threshold": 0.5}, 0.5, "f1"),
}
MADE |= {"decided_by": "second_opinion", "region": (0, 10, 200, 300), "fingerprint": "ab"}
RESULTS = [
    Result('猫, "a".jpg', "safe", False, Scores(0.1, 0.2, 0.3), **MADE),
    Result("two\nlines\r\n", error="the file is empty"),
    Result(os.fsdecode(b"caf\xe9"), "explicit", True, Scores(0.9, 1e-06, None), **MADE),
    Result("./=1+1", "safe", False, Scores(0.0, 0.0, 0.0), decided_by="model"),
    Result(".DS_Store", flagged=False),
]
CAT, COFFEE = (encoded(photo(name).resize((224, 224)), "BMP") for name in (HIGHER, LOWER))


@pytest.fixture(autouse=True)
def where_the_scan_began(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for result in RESULTS[:2]:
        (tmp_path / result.path).touch()


def written(format):
    write = record_writer(format, text := io.StringIO())
    for result in RESULTS:
        write(result.to_dict())
    return text.getvalue().encode()


def finish(file, asked=None):
    with opened(file, asked) as scan:
        for result in RESULTS[scan.store.outcomes().total() :]:
            scan.append(result)
    return read(file)


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_cut_at_any_byte_it_ends_as_if_never_stopped(tmp_path, format):
    whole, file = written(format), tmp_path / f"scan.{format}"
    for length in range(len(whole) + 1):
        file.write_bytes(whole[:length] + bytes(9 * (length % 7 == 6)))
        earlier = finish(file)
        assert file.read_bytes() == whole
    assert earlier == RESULTS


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


@pytest.mark.parametrize(
    "content",
    [
        written("jsonl").replace(b'"format_version": 2', b'"format_version": 3'),
        written("csv").replace(b",exact_path\n", b",of_a_later_release\n"),
    ],
    ids=["jsonl", "csv"],
)
def test_a_later_format_is_refused_and_left_whole(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(EdgeVeilError, match="upgrade EdgeVeil"):
        finish(tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == content


def test_one_file_takes_one_scan_and_one_format(tmp_path):
    file = tmp_path / "scan"
    with opened(file, "csv"), pytest.raises(EdgeVeilError, match="another scan"):
        finish(file)
    with pytest.raises(EdgeVeilError, match="is CSV"):
        finish(file, "jsonl")


def test_relative_paths_are_never_taken_for_another_folders(tmp_path, monkeypatch):
    (file := tmp_path / "scan").write_bytes(written("jsonl"))
    monkeypatch.chdir(SAMPLES)
    with pytest.raises(EdgeVeilError, match="from the folder in which the scan began"):
        finish(file)


def test_killed_and_resumed_it_has_each_file_once(tmp_path, classifier):
    for result in RESULTS[:2]:
        (tmp_path / result.path).unlink()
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

    done = run("edge-infer", ".", "--resume", output, *options, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (3, "")
    assert done.stderr.endswith("1 flagged, 120 passed, 0 unreadable\n")
    names = [os.path.basename(json.loads(line)["path"]) for line in output.read_text().splitlines()]
    assert sorted(names) == sorted([*map(str, range(120)), "00 new"])


@pytest.fixture
def album(tmp_path, classifier):
    (folder := tmp_path / "album").mkdir()
    for name in "abc":
        (folder / name).write_bytes(COFFEE)
    return folder


def scan(file, *options, folder="album", **how):
    """Each record's file name and verdict, afterwards."""
    done = run("edge-infer", folder, "--resume", file, "--threshold", BETWEEN, *options, **how)
    assert done.returncode < 2, done.stderr
    return sorted(f"{os.path.basename(r.path)} {r.verdict}" for r in read(file))


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_changed_file_and_an_error_are_judged_again(album, format):
    file = album / f"scan.{format}"
    for name in ("d", "e.part"):
        (album / name).write_bytes(CAT[:9000])
    assert scan(file) == ["a safe", "b safe", "c safe", "d None", "e.part None"]
    (album / "e.part").unlink()
    file.chmod(0o600)
    first, before = read(file), (album / "a").stat()
    (album / "a").write_bytes(CAT)  # It keeps its size and its date.
    os.utime(album / "a", ns=(before.st_atime_ns, before.st_mtime_ns))
    (album / "b").touch()
    (album / "d").write_bytes(CAT)
    assert scan(file) == ["a explicit", "b safe", "c safe", "d explicit"]
    assert first[2] in read(file)
    assert (file.stat().st_mode & 0o777, len(list(album.iterdir()))) == (0o600, 5)


def test_a_folder_that_dropped_out_is_judged_when_it_is_back(album, tmp_path):
    (tmp_path / "top").mkdir()
    (tmp_path / "top" / "drive").symlink_to(tmp_path / "mounted")
    assert scan(tmp_path / "scan", folder="top") == ["drive None"]
    album.rename(tmp_path / "mounted")
    assert scan(tmp_path / "scan", folder="top") == ["a safe", "b safe", "c safe"]


def test_another_folder_with_the_same_names(album, tmp_path):
    first = run("edge-infer", "album", "--jsonl", "--threshold", BETWEEN)
    (file := tmp_path / "scan").write_text(first.stdout)
    (shutil.copytree(album, tmp_path / "other" / "album") / "b").write_bytes(CAT)
    assert scan(file, cwd=tmp_path / "other") == ["a safe", "b explicit", "c safe"]


def test_another_model_judges_all_again(album, tmp_path):
    (album / "a").write_bytes(CAT)
    file = tmp_path / "scan"
    assert scan(file)[0] == "a explicit"
    models = {read(file)[0].provenance.model}
    for options in (["--no-covert"], ["--model", suggestive_model(tmp_path / "model.onnx")]):
        verdicts = scan(file, *options)
        (model,) = {result.provenance.model for result in read(file)}
        models.add(model)
    assert (verdicts, len(models)) == (["a suggestive", "b safe", "c safe"], 3)


def test_a_path_through_a_link_and_back_is_another_file(album, tmp_path):
    (tmp_path / "other" / "inner").mkdir(parents=True)
    (tmp_path / "other" / "a").write_bytes(CAT)
    (album / "link").symlink_to(tmp_path / "other" / "inner")
    assert scan(tmp_path / "scan", "album/link/../a", folder="album/a") == ["a explicit", "a safe"]


def test_after_a_kill_the_last_record_of_a_file_counts(tmp_path):
    later = Result(RESULTS[0].path, error="the file is empty")
    (file := tmp_path / "scan").write_bytes(
        written("jsonl") + b"%s\n" % json.dumps(later.to_dict()).encode()
    )
    assert finish(file) == [*RESULTS[1:], later]


def test_a_file_that_changes_as_it_is_read_gets_no_verdict(album):
    provenance = watch(str(album / "a"))
    (album / "a").write_bytes(CAT + b"more")
    with pytest.raises(PictureError, match="changed while it was being read"):
        provenance()


def test_a_time_stamp_that_may_not_change_with_the_file_is_not_trusted(album):
    whole_seconds = int(time.time())  # As FAT has them.
    os.utime(path := str(album / "a"), (whole_seconds, whole_seconds))
    content = watch(path)()
    assert content.stat.startswith(f"{len(COFFEE)}:::")
    (album / "a").write_bytes(CAT)
    os.utime(path, (whole_seconds, whole_seconds))
    assert content_of(path, Provenance("model", *content)).sha256 != content.sha256


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_scan_from_0_6_0_opens_and_its_verdicts_are_made_again(album, tmp_path, format):
    file = shutil.copy(STORED / f"scan.{format}", tmp_path)
    earlier = read(STORED / f"scan.{format}")
    assert [result.verdict for result in earlier] == ["safe", "safe", None, "safe"]
    assert earlier[0].scores == Scores(0.00018, 5e-06, 0.000259)
    shutil.copy(SAMPLES / HIGHER, album / "cat.png")
    (album / "empty.jpg").touch()
    done = run("edge-infer", "album", "--resume", file, "--threshold", BETWEEN)
    assert "2 removed" in done.stderr
    assert done.stderr.endswith("1 flagged, 3 passed, 1 unreadable\n")
    with open(file, encoding="utf-8") as lines:
        records = list(csv.DictReader(lines) if format == "csv" else map(json.loads, lines))
    assert len(records) == 5
    assert (records[-1]["path"], records[-1]["verdict"]) == ("album/cat.png", "explicit")


def test_a_name_that_is_not_utf8_is_spelled_out_in_csv():
    rows = list(csv.DictReader(io.StringIO(written("csv").decode())))
    assert (rows[2]["path"], rows[2]["exact_path"]) == ("caf\\udce9", "caf%E9")


def test_what_another_writer_does_to_the_file_is_undone(tmp_path, classifier):
    (file := tmp_path / "scan").write_bytes(written("jsonl"))
    with opened(file, None) as scan, open(file, "w") as truncated:
        command = [BIN / "edge-infer", "--jsonl", SAMPLES / LOWER]
        other = subprocess.run(command, stdout=truncated, stderr=subprocess.PIPE, text=True)
        print("a remark", file=truncated, flush=True)
        scan.append(last := Result("last", error="the file is empty"))
    assert (other.returncode, "another scan is resuming" in other.stderr) == (2, True)
    assert read(file) == [*RESULTS, last]


def test_a_file_that_a_plain_scan_is_writing_is_not_resumed(tmp_path, classifier):
    command = [BIN / "edge-infer", "--jsonl", SAMPLES / LOWER, "-"]
    with (
        open(file := tmp_path / "scan", "w") as output,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output),
    ):
        eventually(lambda: file.stat().st_size > 0, True)
        with pytest.raises(EdgeVeilError, match="another scan"):
            finish(file)
