"""Each feature and measure, against another implementation or a case worked by hand."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import ndimage, stats
from scipy.spatial.distance import cdist
from skimage import color, feature, measure

from edge.covert import measures
from edge.covert.attributes import ATTRIBUTES
from edge.covert.features import FEATURES, SIDE, gist, sift
from edge.covert.features.grid import to_grey
from edge.covert.features.texture import lbp_codes
from tests.support.photos import pixels

PHOTO = pixels("astronaut.png")
GREY = to_grey(PHOTO)
Y, X = np.indices((SIDE, SIDE))
SIZES = {"c-g": 1152, "c-m": 225, "e-hist": 250, "g-hist": 256, "glcm": 256, "hue": 36}
SIZES |= {"lbp": 944, "phog": 840, "spg": 2000}


def rgb(grey):
    return np.dstack([grey] * 3).astype(np.uint8)


@pytest.mark.parametrize("picture", [PHOTO, rgb(X * 0), rgb(X * 0 + 255)])
def test_sizes_and_blank_pictures(picture):
    found = {name: compute(picture) for name, compute in FEATURES.items()}
    assert {name: len(vector) for name, vector in found.items()} == SIZES
    assert all(v.dtype == np.float32 and np.isfinite(v).all() for v in found.values())
    assert all(0 <= compute(picture) <= 1 for compute in measures.MEASURES.values())


def test_table_1_has_31_attributes_that_can_all_be_computed():
    assert len(set(ATTRIBUTES)) == 31
    assert {a.name for a in ATTRIBUTES if not a.feature} == measures.MEASURES.keys()
    assert {a.feature for a in ATTRIBUTES if a.feature} == FEATURES.keys()


def test_grey_histogram():
    expected = np.histogram(GREY, 256, (0, 256))[0] / SIDE**2
    np.testing.assert_allclose(FEATURES["g-hist"](PHOTO), expected, atol=1e-7)


def test_co_occurrence():
    counts = feature.graycomatrix(GREY // 16, [1], [0, np.pi / 2], 16, symmetric=True).sum((2, 3))
    np.testing.assert_allclose(FEATURES["glcm"](PHOTO), counts.ravel() / counts.sum(), atol=1e-7)


def test_hue():
    hue, saturation, _ = color.rgb2hsv(PHOTO).reshape(-1, 3).T
    # OpenCV rounds a hue to two degrees before it is put in a bin.
    expected = np.histogram((hue * 360 + 1.001) % 360, 36, (0, 360), weights=saturation)[0]
    np.testing.assert_allclose(FEATURES["hue"](PHOTO), expected / expected.sum(), atol=0.004)
    assert not FEATURES["hue"](rgb(X)).any()


def test_colour_moments():
    blocks = np.random.default_rng(0).random((110, 110, 3)) ** 3 * 255
    blocks[:22, 22:40] = (200, 30, 30)
    small = blocks.astype(np.uint8)
    lab = color.rgb2lab(small) * (2.55, 1, 1) + (0, 128, 128)
    cells = lab.reshape(5, 22, 5, 22, 3).transpose(0, 2, 4, 1, 3).reshape(75, -1)
    expected = [cells.mean(1), cells.std(1), np.cbrt(stats.moment(cells, 3, axis=1))]
    found = FEATURES["c-m"](small.repeat(2, 0).repeat(2, 1)).reshape(75, 3).T
    np.testing.assert_allclose(found[:2], expected[:2], atol=0.8)
    skewed = np.abs(expected[2]) > 10  # A cube root magnifies rounding near zero.
    assert skewed.sum() > 40
    np.testing.assert_allclose(found[2][skewed], expected[2][skewed], atol=1.5)


def test_lbp():
    theirs = feature.local_binary_pattern(GREY, 8, 1)[1:-1, 1:-1]
    # Where an interpolated neighbour equals the pixel, floating point decides theirs.
    assert np.mean(lbp_codes(GREY) == theirs) > 0.99
    noise = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE), np.uint8)
    uniform = feature.local_binary_pattern(noise, 8, 1, "nri_uniform")[1:-1, 1:-1].astype(int)
    last_of_top_row = np.bincount(uniform[:56, -55:].ravel(), minlength=59)
    found = FEATURES["lbp"](rgb(noise)).reshape(16, 59)[3] * 222**2
    # The two number the uniform patterns differently.
    np.testing.assert_allclose(np.sort(found), np.sort(last_of_top_row), atol=2.1)


@pytest.mark.parametrize(
    ("bright", "direction", "degrees"),
    [
        (X > 100, 0, 0),
        (X + Y > 200, 1, 45),
        (Y > 100, 2, 90),
        (Y - X > 0, 3, 135),
        (X < 100, 0, 180),
    ],
)
def test_a_straight_edge_has_one_direction(bright, direction, degrees):
    by_direction = FEATURES["e-hist"](rgb(bright * 200)).reshape(50, 5).sum(0)
    assert by_direction[direction] > 0.98
    whole = FEATURES["phog"](rgb(bright * 200))[:40]
    assert whole[degrees // 9] == pytest.approx(1 / 3, abs=0.01)


def test_a_dot_is_an_edge_without_direction():
    dots = (X % 16 == 8) & (Y % 16 == 8)
    assert FEATURES["e-hist"](rgb(dots * 255)).reshape(50, 5).sum(0)[4] > 0.4


def test_edges_count_in_their_own_cells_and_for_phog_by_strength():
    strong = (abs(X - 200) < 12) & (abs(Y - 20) < 12)
    by_cell = FEATURES["e-hist"](rgb(strong * 240)).reshape(50, 5).sum(1)
    assert np.flatnonzero(by_cell).tolist() == [2, 9 + 3, 25 + 4]
    both = rgb(strong * 240 + strong.T * 80)
    quarters = FEATURES["phog"](both).reshape(21, 40).sum(1)[1:5]
    np.testing.assert_allclose(quarters * 3, [0, 0.75, 0.25, 0], atol=0.01)


def test_spatiogram():
    small = np.zeros((120, 120))
    small[:10, 20:40] = 255  # In the first of 3 x 3 cells: its top quarter's right half.
    cells = FEATURES["spg"](rgb(small.repeat(2, 0).repeat(2, 1))).reshape(50, 8, 5)
    bright = [1 / 8, 0.25, -0.375, 0.5 / 12**0.5, 0.25 / 12**0.5]
    np.testing.assert_allclose(cells[0, 7], bright, atol=0.001)
    np.testing.assert_allclose(cells[1, 0], [1, 0, 0, 12**-0.5, 12**-0.5], atol=0.001)
    assert not cells[:, 1:7].any()


@pytest.mark.parametrize(("scale", "turn"), [(0, 0), (1, 3), (2, 6)])
def test_gist_is_gabor_filtering(scale, turn):
    small = pixels("astronaut.png", gist.SIDE, gist.SIDE)
    value = np.pad(small.max(axis=2) / 255, gist.MARGIN, "reflect")
    frequency, angle = gist.FREQUENCIES[scale], np.pi * turn / 8
    sigma = 1 / (2 * np.pi * gist.BANDWIDTH * frequency)
    y, x = np.mgrid[-31:32, -31:32]
    wave = np.exp(2j * np.pi * frequency * (x * np.cos(angle) + y * np.sin(angle)))
    gabor = wave * np.exp(-(x**2 + y**2) / (2 * sigma**2)) / (2 * np.pi * sigma**2)
    response = np.abs(ndimage.convolve(value - value.mean(), gabor, mode="wrap"))[4:-4, 4:-4]
    found = FEATURES["c-g"](small.repeat(4, 0).repeat(4, 1)).reshape(3, 3, 8, 4, 4)
    expected = response.reshape(4, 14, 4, 14).mean((1, 3))
    np.testing.assert_allclose(found[2, scale, turn], expected, rtol=0.02)


def test_bag_of_features():
    found, words = sift.sift_descriptors(PHOTO), sift.sift_descriptors(pixels("camera.png"))[:40]
    assert found.shape == (sift.MOST_KEYPOINTS, 128)
    expected = np.bincount(cdist(found, words).argmin(1), minlength=40) / len(found)
    bag = sift.bag_of_features(found, words)
    np.testing.assert_allclose(bag, expected, atol=1e-6)

    def distance(picture):
        return np.abs(sift.bag_of_features(sift.sift_descriptors(picture), words) - bag).sum()

    assert distance(np.rot90(PHOTO).copy()) < distance(pixels("coffee.png")) / 2
    assert not sift.bag_of_features(sift.sift_descriptors(rgb(X * 0)), words).any()


def test_blur_and_noise():
    blurred = [ndimage.gaussian_filter(GREY, sigma) for sigma in (0, 1, 3)]
    ours = [measures.blur(one) for one in blurred]
    assert ours == sorted(ours)
    # Theirs takes Sobel's gradients, which blur a little themselves.
    np.testing.assert_allclose(ours, [measure.blur_effect(one, 9) for one in blurred], atol=0.13)
    noise = np.random.default_rng(0).normal(0, 8, GREY.shape)
    assert measures.noise((X / 2 + 60 + noise).astype(np.uint8)) == pytest.approx(8, rel=0.03)
    noisy = np.clip(GREY + 2 * noise, 0, 255)
    clean, *worse = (measures.blur_and_noise(rgb(one)) for one in (GREY, blurred[2], noisy))
    assert min(worse) > clean + 0.15


def test_faces_from_several_threads():
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(measures.face_presence, [PHOTO, pixels("rocket.jpg")] * 3))
    assert found[0] > 0.5
    assert found == [found[0], 0] * 3


def test_depth_of_field():
    detail, middle = (X + Y) % 2 * 200, (abs(X - 111.5) < 56) & (abs(Y - 111.5) < 56)
    found = [measures.depth_of_field(rgb(detail * where)) for where in (1, middle, ~middle)]
    assert found == [0.25, 1, 0]
