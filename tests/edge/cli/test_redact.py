import base64
import csv
import io
import json

import av
import numpy as np
import pytest
from PIL import Image

from edge import Classifier, EdgeVeilError, PictureError, open_image
from edge.media import read_frames
from edge.media.sandbox.decoders.timing import Clock
from edge.redact import Redactor
from tests.support.clips import SIZE, cat, clip, coffee, footage, sound, zipped
from tests.support.commands import run
from tests.support.photos import BETWEEN, encoded


def detail(image):
    """How far neighbouring pixels differ, for the 1% that differ most."""
    return np.percentile(np.abs(np.diff(np.asarray(image.convert("L"), int))), 99)


@pytest.fixture(scope="module")
def finder(cache):
    """It flags the cat, and not a sheet of coffee cups."""
    return Classifier(threshold=0.015, covert=False)


@pytest.fixture
def copy_of(finder, tmp_path):
    (tmp_path / "in").mkdir()
    redactor = Redactor(tmp_path / "out", [tmp_path / "in"], finder)

    def copy(name, content):
        (file := tmp_path / "in" / name).write_bytes(content)
        made = redactor.copy(finder.classify(file))
        assert file.read_bytes() == content
        return made

    return copy


def test_every_flagged_cell_is_blurred_and_the_preview_is_dropped(copy_of):
    sheet, places = (
        Image.new("RGB", (572, 380), "white"),
        [(20, 20), (296, 20), (20, 200), (296, 200)],
    )
    for place, image in zip(places, (cat(), coffee(), coffee(), cat()), strict=True):
        sheet.paste(image, place)
    preview = encoded(cat().resize((80, 50)), "JPEG")
    made = copy_of("a.JPG", encoded(sheet, "JPEG", quality=95, exif=b"Exif\0\0" + preview))
    assert (made.name, made.read_bytes().count(b"\xff\xd8\xff")) == ("a.JPG", 1)
    cells = [open_image(made).crop((x, y, x + SIZE[0], y + SIZE[1])) for x, y in places]
    assert [detail(cell) < 5 for cell in cells] == [True, False, False, True]


def test_a_copy_never_takes_another_files_place(copy_of):
    made = [copy_of("a.bmp", encoded(cat(), "BMP")) for _ in range(2)]
    assert [file.name for file in made] == ["a.bmp.png", "a.bmp (2).png"]
    assert detail(open_image(made[0])) < 5


def test_an_animation_keeps_its_other_frames(copy_of):
    first, *others = (image for _, image in footage(1, (0.4, 0.6), rate=5))
    made = copy_of("a.png", encoded(first, save_all=True, append_images=others, duration=200))
    blurred = [frame.position.span for frame in read_frames(made) if detail(frame.image) < 5]
    assert blurred == [pytest.approx((0.4, 0.6))]


@pytest.mark.parametrize(
    ("name", "format", "codec", "copy"),
    [
        ("a.mp4", "mp4", "libx264", "a.mp4"),
        ("a.webm", "webm", "libvpx-vp9", "a.webm"),
        ("a.mts", "mpegts", "libx264", "a.mts.mkv"),
    ],
)
def test_a_video_keeps_its_sound_and_is_blurred_all_through_the_scene(
    copy_of, name, format, codec, copy
):
    made = copy_of(name, clip(3, (1.23, 1.8), format=format, codec=codec, sound_seconds=3))
    with av.open(made) as container:
        blurred = [detail(frame.to_image()) < 5 for frame in container.decode(video=0)]
    assert (made.name, len(blurred)) == (copy, 90)
    assert (any(blurred[:22]), all(blurred[37:54]), any(blurred[69:])) == (False, True, False)
    with av.open(made) as container:
        sound = np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)])
    assert (sound.shape[1], sound.std() > 0.1) == (pytest.approx(144_000, abs=3000), True)


def test_a_scan_and_a_copy_count_the_same_time_in_joined_recordings():
    def end(stamps):
        clock = Clock(0)
        return [clock(stamp / 60) for _ in range(50) for stamp in stamps][-1]

    assert end(range(0, 121, 6)) == pytest.approx(end(range(121)))


def test_a_small_picture_inside_an_svg_is_blurred_too(copy_of):
    address = "data:image/png;base64," + base64.b64encode(encoded(cat())).decode()
    small = "data:image/png;base64," + base64.b64encode(encoded(cat().resize((128, 80)))).decode()
    drawing = f"""<svg xmlns="http://www.w3.org/2000/svg" width="896" height="600">
        <rect width="896" height="600" fill="white"/>
        <image x="40" y="40" width="256" height="160" href="{address}"/>
        <image x="700" y="500" width="64" height="40" href="{small}"/></svg>"""
    assert detail(open_image(copy_of("a.svg", drawing.encode())).crop((704, 504, 760, 536))) < 5


def test_a_video_in_rgb_keeps_its_colours(copy_of):
    file = clip(0.5, (0, 0.5), format="mov", codec="png", pix_fmt="rgb24", colorspace=0)
    with av.open(copy_of("a.mov", file)) as container:
        colour = next(container.decode(video=0)).to_ndarray(format="rgb24").mean(axis=(0, 1))
    with av.open(io.BytesIO(file)) as container:
        before = next(container.decode(video=0)).to_ndarray(format="rgb24").mean(axis=(0, 1))
    assert colour == pytest.approx(before, abs=2.5)


def test_a_sound_file_whose_cover_is_flagged_keeps_its_sound(copy_of):
    with av.open(copy_of("a.m4a", sound(cover=cat()))) as container:
        assert sum(frame.samples for frame in container.decode(audio=0)) >= 48_000


def test_a_copy_that_cannot_be_written_costs_only_itself(copy_of, tmp_path):
    with pytest.raises(PictureError, match="cannot be written"):
        copy_of("a" * 254, encoded(cat()))
    assert not list(tmp_path.glob("out/in/*"))


def test_a_short_gap_between_two_segments_is_blurred_too(copy_of):
    with av.open(copy_of("a.mp4", clip(3, (0, 0.6), (2.2, 3), rate=5))) as container:
        assert [detail(frame.to_image()) < 5 for frame in container.decode(video=0)] == [True] * 15


def test_documents_and_partly_judged_files_get_no_copy(copy_of):
    for content in (zipped({"a": encoded(cat())}), clip(3, (0, 1), format="matroska")[:-3000]):
        with pytest.raises(PictureError, match=r"document|not all"):
            copy_of("a", content)


def test_the_folder_must_be_apart_from_the_originals(finder, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "in")
    for folder in (tmp_path, tmp_path / "in", tmp_path / "link" / "out"):
        with pytest.raises(EdgeVeilError, match="apart"):
            Redactor(folder, [tmp_path / "in"], finder)


def test_the_command_and_its_records(tmp_path, classifier):
    (folder := tmp_path / "in" / "sub").mkdir(parents=True)
    (folder / "a.mp4").write_bytes(clip(2, (1, 1.5)))
    (folder / "b.png").write_bytes(encoded(coffee()))
    (folder / "c.zip").write_bytes(zipped({"=1+1": encoded(cat()), "cut": encoded(cat())[:99]}))
    command = ("edge-infer", "in", f"--threshold={BETWEEN}", "--resume", "scan.csv")
    assert run(*command, cwd=tmp_path).returncode == 1
    first = (tmp_path / "scan.csv").read_text()
    video, _, document = csv.DictReader(io.StringIO(first))
    assert json.loads(video["segments"])[0]["end"] == pytest.approx(1.5, abs=0.2)
    assert (document["status"], document["verdict"], document["part"]) == (
        "error",
        "explicit",
        "./=1+1",
    )

    done = run(*command, "--redact", "out", "--fail-on-flagged", cwd=tmp_path)
    assert (done.returncode, "2 flagged, 1 passed" in done.stderr) == (3, True)
    assert "no blurred copy of" in done.stderr
    assert [file.relative_to(tmp_path).as_posix() for file in tmp_path.glob("out/**/*.*")] == [
        "out/in/sub/a.mp4"
    ]
