import gc
import io
import json
import os
import subprocess
import sys
import threading
import weakref

import pytest
from PIL import Image

from edge import PictureError, open_image
from edge.media.frames import read_frames
from harness.oversized import oversized, write_too_long
from harness.programs import within_1_gb
from tests.support.formats import in_each_format, svg
from tests.support.photos import encoded, photo

pytestmark = pytest.mark.usefixtures("classifier")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")


@on_linux
def test_within_1_gb_the_oversized_are_refused_and_a_200_megapixel_photo_is_read(tmp_path):
    causes = {"long": "larger than the limit of 512 MiB"}
    write_too_long(tmp_path / "long")
    for name, (content, cause) in oversized().items():
        causes[name] = cause
        (tmp_path / name).write_bytes(content)
    if Image.__version__ < "13":  # It reserves a WebP's memory before it tells the size.
        causes["WebP"] = "could not create decoder"
    photo().convert("L").resize((16320, 12240), Image.Resampling.NEAREST).save(
        tmp_path / "phone", "JPEG"
    )
    command = within_1_gb("edge-infer", "--jsonl", tmp_path)
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    records = {os.path.basename(r["path"]): r for r in map(json.loads, done.stdout.splitlines())}
    assert records.pop("phone")["verdict"] == "safe"
    assert set(records) == set(causes)
    assert [r for name, r in records.items() if causes[name] not in r.get("error", "")] == []
    assert (done.returncode, done.stderr) == (1, "")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", ["JPEG", "MPO"])
def test_pillows_limit_holds_for_the_program_but_not_for_a_jpeg(classifier, monkeypatch, format):
    more = {"save_all": True, "append_images": [photo()]} if format == "MPO" else {}
    file = encoded(photo().resize((2000, 2000)), format, **more)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1_000_000)
    assert classifier.classify(file).status == "ok"
    with pytest.raises(Image.DecompressionBombError):
        Image.open(io.BytesIO(file))


def test_too_many_tiles(classifier, monkeypatch):
    monkeypatch.setattr("edge.media.views.MAX_VIEWS", 5)
    long = Image.linear_gradient("L").resize((200, 2000))
    assert "too long to judge" in classifier.classify(long).error


def test_a_jpeg_of_endless_scans_runs_out_of_time(monkeypatch):
    monkeypatch.setattr("edge.media.limits.MAX_SECONDS", 0.2)
    file = encoded(Image.new("L", (4000, 4000)), "JPEG", progressive=True)
    last_scan = file[file.rindex(b"\xff\xda") : -2]
    with pytest.raises(PictureError, match="takes too long"):
        open_image(file[:-2] + last_scan * 100_000 + file[-2:])


def test_an_svg_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr("edge.media.limits.MAX_SVG_SECONDS", 1)
    slow = '<filter id="f"><feMorphology radius="40"/></filter>'
    with pytest.raises(PictureError, match="takes too long"):
        open_image(svg(slow + '<rect width="96" height="64" filter="url(#f)"/>' * 1000))


def test_pipes_and_devices(tmp_path, classifier):
    os.mkfifo(tmp_path / "pipe")
    assert classifier.classify(tmp_path / "pipe").error == "the file is empty"
    assert classifier.classify("/dev/zero").error == "it is a device, not a file"
    reading, writing = os.pipe()
    file = encoded(photo().resize((50, 50)))
    threading.Timer(0.1, lambda: (os.write(writing, file), os.close(writing))).start()
    assert classifier.classify(f"/dev/fd/{reading}").scores == classifier.classify(file).scores
    os.close(reading)


@pytest.mark.parametrize("format", in_each_format())
def test_no_picture_waits_for_the_garbage_collector(format):
    gc.disable()
    try:
        seen = [weakref.ref(view.image) for view in read_frames(in_each_format()[format])]
        assert [one() for one in seen] == [None] * len(seen)
    finally:
        gc.enable()
