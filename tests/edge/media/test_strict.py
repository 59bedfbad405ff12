"""A host program that has told Pillow to fill in truncated pictures."""

import io
import sys
from unittest import mock

import pytest
from PIL import Image, ImageFile
from ray import cloudpickle

from tests.support.commands import run
from tests.support.formats import in_each_format
from tests.support.photos import SAMPLES, encoded, photo

QUARTER = (SAMPLES / "rocket.jpg").read_bytes()[:28_000]


@pytest.mark.parametrize("format", [name for name in in_each_format() if name != "SVG"])
def test_a_cut_or_damaged_file_gets_the_same_result(classifier, monkeypatch, format):
    whole = in_each_format()[format]
    middle = len(whole) // 2
    files = [
        whole[: middle // 2],
        whole[:-40],
        whole[:middle] + b"\xff" * 50 + whole[middle + 50 :],
    ]
    expected = list(classifier.classify_many(files))
    assert expected[0].status == "error"
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    assert list(classifier.classify_many(files)) == expected


def test_the_hosts_own_pictures_load_as_it_asked(classifier):
    with mock.patch("PIL.ImageFile.LOAD_TRUNCATED_IMAGES", True):
        assert classifier.classify(Image.open(io.BytesIO(QUARTER))).status == "error"
        for result in classifier.classify_many([QUARTER] * 30):
            assert "truncated" in result.error
            assert ImageFile.LOAD_TRUNCATED_IMAGES is True
            Image.open(io.BytesIO(QUARTER)).load()
    assert ImageFile.LOAD_TRUNCATED_IMAGES is False


@pytest.mark.usefixtures("classifier")
def test_it_may_have_been_set_before_edgeveil_was_imported():
    code = """if True:
        import sys, PIL.ImageFile
        PIL.ImageFile.LOAD_TRUNCATED_IMAGES = True
        import edge
        print(edge.Classifier().classify(sys.stdin.buffer.read()).error)
    """
    assert b"truncated" in run(sys.executable, "-c", code, input=QUARTER).stdout


@pytest.mark.parametrize("format", ["PNG", "GIF"])
def test_a_damaged_image_does_not_pass_on_a_second_try(classifier, format):
    whole = encoded(photo(), format)
    image = Image.open(io.BytesIO(whole[:5000] + b"\xff" * 300 + whole[5300:]))
    assert [classifier.classify(image).status for _ in range(2)] == ["error"] * 2


def test_pillows_module_can_still_be_sent_to_a_worker():
    assert cloudpickle.loads(cloudpickle.dumps(lambda: ImageFile))() is ImageFile
