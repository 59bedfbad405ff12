import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from edge import Result
from harness.videos import frame_of, video
from tests.support.clips import cat, clip, coffee, covers, pdf, sound, zipped
from tests.support.photos import encoded

CAT, COFFEE = encoded(cat(), "JPEG"), encoded(coffee(), "JPEG")


def pages_with_the_cat(place, count, other):
    return [cat() if index == place else other for index in range(count)]


@pytest.mark.parametrize(
    ("count", "places"),
    [(6, [0, 1, 5]), pytest.param(100, [1, 40, 98], marks=pytest.mark.thorough)],
)
def test_a_photo_on_any_page(finder, count, places):
    for place in places:
        first, *others = pages = pages_with_the_cat(place, count, coffee())
        tiff = encoded(first, "TIFF", save_all=True, append_images=others)
        for file in (tiff, pdf(pages)):
            result = finder.classify(file)
            assert (result.status, result.flagged, result.part) == ("ok", True, f"page {place + 1}")


@pytest.mark.parametrize(
    ("rotation", "region"), [(0, (300, 262, 420, 342)), (180, (175, 500, 295, 580))]
)
def test_a_small_photo_on_a_page_is_judged_alone_and_placed_in_points(finder, rotation, region):
    result = finder.classify(pdf([cat().rotate(rotation)], rotation=rotation))
    assert result.region == pytest.approx(region, abs=1)
    assert result.flagged


def test_a_pdfs_attachment(finder):
    result = finder.classify(
        pdf([None], {"notes.txt": b"Dear all", "more.zip": zipped({"a": CAT})})
    )
    assert (result.status, result.part) == ("ok", "more.zip/a")


def test_a_pdf_that_is_cut_off_is_never_safe(classifier):
    file = pdf([coffee()] * 2)
    for end in (len(file) // 2, len(file) - 30):
        assert "ends early" in classifier.classify(file[:end]).error


def test_a_pdf_whose_last_edit_is_cut_off(classifier):
    edited = pdf([coffee()]) + b"9 0 obj\n<</Subtype/Image/Length 999>>stream\n" + CAT[:99]
    assert "ends early" in classifier.classify(edited).error


def annotated(kind):
    """One page, with the cat as an annotation's appearance."""
    return b"""%%PDF-1.7
1 0 obj <</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[4 0 R]>>>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Annots[4 0 R]>> endobj
4 0 obj <</Subtype/%s/Rect[300 500 345 530]/F 4/AP<</N 5 0 R>>>> endobj
5 0 obj <</Subtype/Form/BBox[0 0 1 1]/Resources<</XObject<</I 6 0 R>>>>/Length 5>>
stream\n/I Do\nendstream endobj
6 0 obj <</Subtype/Image/Width 256/Height 160/ColorSpace/DeviceRGB/BitsPerComponent 8
/Filter/DCTDecode/Length %d>> stream\n%s\nendstream endobj
trailer <</Root 1 0 R>>
%%%%EOF""" % (kind, len(CAT), CAT)


@pytest.mark.parametrize("kind", [b"Stamp", b"Widget/FT/Btn/Ff 65536/T(photo)"])
def test_a_photo_in_a_stamp_or_a_forms_field(finder, kind):
    result = finder.classify(annotated(kind))
    assert (result.flagged, result.region) == (True, pytest.approx((300, 312, 345, 342), abs=1))


def test_a_page_that_plays_a_video_is_an_error(classifier):
    assert (
        "page 1 was not judged: it plays a video" in classifier.classify(annotated(b"Screen")).error
    )


def test_an_encrypted_pdf(classifier):
    keys = b"/O<%s>/U<%s>" % (b"1" * 64, b"2" * 64)
    locked = pdf([None]).replace(
        b"/Root", b"/Encrypt<</Filter/Standard/V 1/R 2/P -4%s>>/Root" % keys
    )
    assert classifier.classify(locked).error == "it is encrypted"


@pytest.mark.parametrize("format", ["JPEG", "PNG", "BMP", "WEBP", "GIF"])
def test_pictures_piped_one_after_another(finder, format):
    frames = pages_with_the_cat(3, 6, coffee())
    result = finder.classify(b"".join(encoded(frame, format) for frame in frames))
    assert (result.flagged, result.part) == (True, "picture 4")


def test_tiff_files_as_ffmpeg_pipes_them(finder):
    frames = [(0, frame_of(coffee())), (1, frame_of(cat()))]
    result = finder.classify(video(frames, "image2pipe", "tiff", pix_fmt="rgb24"))
    assert (result.flagged, result.part) == (True, "picture 2")


def test_a_gif_that_has_an_end_after_each_frame(finder):
    whole = encoded(coffee(), "GIF", save_all=True, append_images=[cat()], duration=100)
    first, start, second = whole.rpartition(b"!\xf9\x04")
    assert covers(finder.classify(first + b";" + start + second), (0.1, 0.2))


def test_each_picture_of_a_saved_camera_stream(finder):
    head = b"--frame\r\nContent-Type: image/jpeg\r\n\r\n"
    result = finder.classify(b"".join(head + one + b"\r\n" for one in (COFFEE, CAT, COFFEE)))
    assert (result.status, result.flagged, result.part) == ("ok", True, "picture 2")
    assert "ends early" in finder.classify(head).error


def test_a_sound_files_cover_is_judged(finder):
    result = finder.classify(zipped({"a.m4a": sound(cover=cat())}))
    assert (result.status, result.flagged, result.part) == ("ok", True, "a.m4a")
    assert finder.classify(sound()).error == "it holds no video"


def test_a_thumbnail_or_a_cameras_second_picture_is_no_sequence(finder):
    with_thumbnail = encoded(coffee(), "JPEG", comment=encoded(cat().resize((64, 40)), "JPEG") * 2)
    for file in (with_thumbnail, encoded(coffee(), "MPO", save_all=True, append_images=[cat()])):
        assert finder.classify(file) == finder.classify(COFFEE)


def test_a_photo_in_a_nested_zip(finder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inner = zipped({"a.jpg": COFFEE, "../猫 1.txt": CAT, "b.jpg": COFFEE})
    result = finder.classify(zipped({"readme": b"Photos", "dir/": b"", "dir/inner.cbz": inner}))
    assert (result.status, result.part) == ("ok", "dir/inner.cbz/../猫 1.txt")
    assert result.scores == finder.classify(CAT).scores
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("held", [0, 1 << 25])
def test_a_video_and_a_pdf_in_a_zip(finder, monkeypatch, held):
    monkeypatch.setattr("edge.media.documents.zips._LARGEST_HELD", held)
    result = finder.classify(
        zipped({"a.jpg": COFFEE, "b.mp4": clip(2, (1, 1.5)), "c.mp4": clip(1)})
    )
    assert (result.status, result.part, covers(result, (1, 1.5))) == ("ok", "b.mp4", True)
    result = finder.classify(zipped({"b.mp4": clip(1), "a.pdf": pdf([None, cat()])}))
    assert (result.part, result.segments) == ("a.pdf/page 2", None)


def test_an_office_file_without_pictures_passes(classifier):
    members = {
        "word/document.xml": "<document>Dear all</document>".encode("utf-16"),
        "word/fonts/font1.odttf": np.random.default_rng(0).bytes(99),
        "ppt/media/media1.m4a": sound(),
        "__MACOSX/._a": b"\0\5\x16\7" + bytes(99),
    }
    result = classifier.classify(zipped(members))
    assert (result.verdict, result.scores.nsfw, result.part) == ("safe", 0, None)
    assert Result.from_dict(result.to_dict()) == result


def encrypted(content):
    """Only its flag says so."""
    file = bytearray(zipped({"secret.jpg": content}))
    file[file.index(b"PK\1\2") + 8] |= 1
    return bytes(file)


@pytest.mark.parametrize(
    ("content", "part", "cause"),
    [
        (encrypted(COFFEE), "x/secret.jpg", "encrypted"),
        (zipped({"a.jpg": COFFEE}, zipfile.ZIP_BZIP2), "x/a.jpg", "another method"),
        (zipped({"a.jpg": COFFEE})[:-30], "x", "ends early"),
        (COFFEE[:900], "x", "ends early"),
        (b"8BPS\0\1" + bytes(99), "x", "not a picture"),
        (encoded(Image.new("L", (9, 9), 99), "PPM"), "x", "not a picture"),
    ],
    ids=["encrypted", "bzip2", "cut zip", "cut photo", "Photoshop", "PGM"],
)
def test_a_part_that_is_not_judged_is_an_error_and_the_rest_goes_on(finder, content, part, cause):
    harmless = finder.classify(zipped({"x": content, "y": COFFEE}))
    assert (harmless.status, harmless.verdict, harmless.part) == ("error", None, part)
    assert cause in harmless.error
    flagged = finder.classify(zipped({"x": content, "y": CAT}))
    assert (flagged.error, flagged.verdict, flagged.part) == (harmless.error, "explicit", "y")


def test_an_open_file_is_read_in_place_and_left_where_it_was(finder):
    file = io.BytesIO(zipped({"a": CAT}))
    file.seek(7)
    assert (finder.classify(file).part, file.tell()) == ("a", 7)
