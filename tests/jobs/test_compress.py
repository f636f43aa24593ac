import numpy as np
import pytest
from skimage import data

from svdlab.core.ranks import RankRule
from svdlab.formats.images import Picture
from svdlab.jobs.compress import compress, decompose, preview_factors
from svdlab.jobs.pictures import error_map

PHOTO = Picture(data.chelsea()[100:130, 100:150])


@pytest.mark.parametrize(
    ("colour", "numbers"), [("channels", 3 * (30 + 50 + 1)), ("side-by-side", 30 + 150 + 1), ("grey", 30 + 50 + 1)]
)
def test_a_layer_takes_two_vectors_and_a_value_for_each_matrix(colour, numbers):
    assert compress(PHOTO, RankRule("fixed", 4), colour).numbers == 4 * numbers


def test_the_factors_for_the_browser_add_up_to_the_picture():
    packed = preview_factors(decompose(PHOTO, "channels", 30))
    height, width, channels, rank = np.frombuffer(packed, "<i4", 4)
    weights = np.frombuffer(packed, "<f4", channels * rank, 16).reshape(channels, rank)
    vectors = np.split(np.frombuffer(packed, "<i2", offset=16 + weights.nbytes), [weights.size * height])
    columns, rows = vectors[0].reshape(channels, rank, height), vectors[1].reshape(channels, rank, width)
    assert np.abs(np.einsum("ck,ckh,ckw->hwc", weights, columns, rows) - PHOTO.pixels).max() < 0.5


def test_the_error_map_shows_the_worst_channel():
    original = np.zeros((10, 10, 3), np.uint8)
    changed = original.copy()
    changed[:5, :, 0], changed[5:, :, 2] = 40, 8
    found = error_map(Picture(original), Picture(changed))
    assert (found.white, found.pixels[0, 0, 0], found.pixels[9, 0, 0]) == (40, 255, 51)
