import csv
import hashlib
import io
import json
import os
import pty
import shutil
import subprocess
from contextlib import suppress

import pytest

from tests.support.commands import BIN, run
from tests.support.models import suggestive_model
from tests.support.photos import BETWEEN, HIGHER, LOWER, SAMPLES

pytestmark = pytest.mark.usefixtures("classifier")
BUFFERED = {"PYTHONUNBUFFERED": ""}


@pytest.fixture
def album(tmp_path):
    (tmp_path / "b").mkdir()
    shutil.copy(SAMPLES / HIGHER, tmp_path / "a 猫.png")
    (tmp_path / "b" / "cut.jpg").write_bytes((SAMPLES / "rocket.jpg").read_bytes()[:30_000])
    shutil.copy(SAMPLES / LOWER, tmp_path / "c.misnamed")
    return tmp_path


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_folder_is_walked_in_order_past_an_unreadable_file(album):
    done = run("edge-infer", album, "--jsonl", "--threshold", BETWEEN)
    cat, cut, coffee = records(done)
    assert (done.returncode, done.stderr) == (1, "")
    assert list(cat) == [
        "path",
        "status",
        "verdict",
        "flagged",
        "decided_by",
        "scores",
        "classes",
        "format_version",
        "provenance",
        "fingerprint",
    ]
    assert (
        cat["provenance"]["sha256"] == hashlib.sha256((SAMPLES / HIGHER).read_bytes()).hexdigest()
    )
    assert (cat["path"], cat["verdict"], cat["flagged"]) == (f"{album}/a 猫.png", "explicit", True)
    error = "the file ends early: it is truncated"
    assert cut == {"path": f"{album}/b/cut.jpg", "status": "error", "flagged": True, "error": error}
    assert (coffee["verdict"], coffee["flagged"]) == ("safe", False)


def test_the_table(album):
    done = run("edge-infer", album, "--threshold", BETWEEN)
    starts = [line.split()[:2] for line in done.stdout.splitlines()]
    assert starts == [["VERDICT", "FLAGGED"], ["explicit", "yes"], ["error", "yes"], ["safe", "no"]]
    assert done.stderr == "1 flagged, 1 passed, 1 unreadable\n"


def test_whoever_lets_suggestive_pictures_pass_is_told(tmp_path):
    options = ["--model", suggestive_model(tmp_path / "a.onnx"), "--threshold", BETWEEN]
    options += [SAMPLES / HIGHER, "--fail-on-flagged"]
    assert run("edge-infer", *options).returncode == 3
    done = run("edge-infer", *options, "--allow-suggestive")
    assert (done.returncode, "lets nudity through" in done.stderr) == (0, True)


def test_csv_has_what_jsonl_has(album):
    rows = list(csv.DictReader(io.StringIO(run("edge-infer", album, "--csv").stdout)))
    for row, record in zip(rows, records(run("edge-infer", album, "--jsonl")), strict=True):
        assert (row["path"], row["error"]) == (record["path"], record.get("error", ""))
        assert row["flagged"] == json.dumps(record["flagged"])
        for name in ("nsfw", "explicit", "suggestive", "covert"):
            assert float(row[name] or -1) == record.get("scores", {}).get(name, -1)
        assert json.loads(row["classes"] or "null") == record.get("classes")
    assert ",".join(rows[0]).startswith(
        "path,status,verdict,flagged,explicit,suggestive,error,covert,"
    )


def test_standard_input(classifier):
    content = (SAMPLES / HIGHER).read_bytes()
    done = run("edge-infer", "-", "--jsonl", input=content)
    assert records(done) == [{"path": "-", **classifier.classify(content).to_dict()}]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([HIGHER, "--threshold", BETWEEN], 0),
        ([HIGHER, "--threshold", BETWEEN, "--fail-on-flagged"], 3),
        ([LOWER, "--threshold", BETWEEN, "--fail-on-flagged"], 0),
        (["missing.jpg", "--fail-on-flagged"], 1),
        ([], 2),
        ([LOWER, "--csv", "--jsonl"], 2),
        ([LOWER, "--threshold", "nan"], 2),
        ([LOWER, "--csv", "--explain"], 2),
        ([LOWER, "--threads", "0"], 2),
        ([LOWER, "--model", "missing.onnx"], 2),
        ([LOWER, "--model", LOWER], 2),
    ],
)
def test_exit_status(arguments, status):
    done = run("edge-infer", *arguments, cwd=SAMPLES)
    assert done.returncode == status
    assert "Traceback" not in done.stderr


def test_link_loops_broken_links_and_pipes_do_not_stop_a_scan(tmp_path):
    os.mkfifo(tmp_path / "a")
    (tmp_path / "b").symlink_to(tmp_path)
    (tmp_path / "c").symlink_to("nowhere")
    (tmp_path / "d").symlink_to(SAMPLES / LOWER)
    found = records(run("edge-infer", ".", "--jsonl", cwd=tmp_path))
    statuses = [(record["path"], record["status"]) for record in found]
    assert statuses == [("./a", "error"), ("./c", "error"), ("./d", "ok")]


def test_file_names_stay_text(tmp_path):
    names = ["=1+1", "a\x1b[2Jb\nsafe", os.fsdecode(b"caf\xe9")]
    for name in names:
        shutil.copy(SAMPLES / LOWER, tmp_path / name)
    table = run("edge-infer", *names, cwd=tmp_path).stdout.splitlines()[1:]
    assert [line.split()[-1] for line in table] == ["=1+1", r"a\x1b[2Jb\nsafe", r"caf\udce9"]
    sheet = run("edge-infer", *names, "--csv", cwd=tmp_path, errors="surrogateescape").stdout
    assert [row["path"] for row in csv.DictReader(io.StringIO(sheet))] == [
        "./=1+1",
        names[1],
        "caf\\udce9",
    ]


def test_a_closed_pipe_is_quiet():
    arguments = [BIN / "edge-infer", "--jsonl", *[SAMPLES / LOWER] * 500]
    process = subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=os.environ | BUFFERED
    )
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 2)


def test_a_terminal_gets_a_progress_bar_and_the_results_stay_clean(album):
    screen, terminal = pty.openpty()
    arguments = [BIN / "edge-infer", album, "--jsonl"]
    env = os.environ | {"TERM": "xterm"}
    process = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=terminal, env=env)
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while block := os.read(screen, 4096):
            shown += block
    assert b"3/3" in shown
    assert len([json.loads(line) for line in process.communicate()[0].splitlines()]) == 3


FULL = "error: [Errno 28] No space left on device\n"
CLOSED = "error: standard output is closed, so the results would be lost\n"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("command", "status", "lines", "errors"),
    [
        ("edge-infer --jsonl a >/dev/full", 2, 0, FULL),
        ("edge-infer a >/dev/full", 2, 0, FULL),
        ("edge-infer --help >/dev/full", 2, 0, FULL),
        ("edge-export onnx --precision int8 -o m.onnx >/dev/full", 2, 0, FULL),
        ("edge-serve --port 0 >/dev/full", 2, 0, FULL),
        ("edge-infer a a 2>/dev/full", 0, 3, ""),
        ("edge-infer --threads 0 a 2>/dev/full", 2, 0, ""),
        ("edge-infer a >&-", 2, 0, CLOSED),
        ("edge-infer a a 2>&-", 0, 3, ""),
        ("edge-infer --jsonl - <&-", 1, 1, ""),
        ("edge-infer --jsonl - 0>/dev/null", 1, 1, ""),
        ("edge-infer a --resume scan <&- >&- 2>&- && cat scan", 0, 1, ""),
    ],
    ids=lambda value: value if "edge-" in str(value) else "",
)
def test_streams_that_are_full_or_closed(tmp_path, command, status, lines, errors):
    shutil.copy(SAMPLES / LOWER, tmp_path / "a")
    done = run("/bin/sh", "-c", f'"$0"/{command}', BIN, cwd=tmp_path, env=BUFFERED)
    assert (done.returncode, len(done.stdout.splitlines()), done.stderr) == (status, lines, errors)


def test_a_scan_that_fills_its_disk_goes_on_later(tmp_path):
    for index in range(9):
        (tmp_path / f"{index}.png").symlink_to(SAMPLES / LOWER)
    command = '"$0" *.png --resume scan'
    cut = run("/bin/sh", "-c", f"ulimit -f 2; {command}", BIN / "edge-infer", cwd=tmp_path)
    assert (cut.returncode, cut.stderr) == (2, "error: [Errno 27] File too large\n")
    done = run("/bin/sh", "-c", command, BIN / "edge-infer", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "scan").read_text().count("\n")) == (0, 9)
