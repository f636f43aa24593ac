import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from svdlab.errors import InputError, LimitError
from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.formats.svdz import read_svdz
from svdlab.formats.svdz.entropy import TOKENS, Decoder, Encoder, ProbabilityModel
from svdlab.jobs.codec import at_step
from tests.formats.svdz import plain_decoder

FOLDER = Path(__file__).parent
SAVED = sorted(path.stem for path in FOLDER.glob("*.svdz"))
SMALL = [name for name in SAVED if "tiles" not in name]


def saved(name):
    return (FOLDER / f"{name}.svdz").read_bytes()


def opened(data):
    return read_svdz(Source("a.svdz", bytes(data))).with_alpha()


def sealed(body):
    return bytes(body) + struct.pack("<I", zlib.crc32(body))


def assert_same(pixels, expected):
    assert pixels.shape == expected.shape
    difference = np.abs(pixels.astype(int) - expected)
    assert difference.max() <= 1
    assert np.count_nonzero(difference) <= 1 + difference.size // 200


def test_both_methods_have_saved_files():
    assert {saved(name)[5] for name in SAVED} == {1, 2}


@pytest.mark.parametrize("decode", [opened, plain_decoder.decode], ids=["svdlab", "the specification"])
@pytest.mark.parametrize("name", SAVED)
def test_saved_files_decode_to_their_pixels(name, decode):
    assert_same(decode(saved(name)), np.atleast_3d(Image.open(FOLDER / f"{name}.png")))


@given(st.integers(1, 20), st.integers(1, 70), st.sampled_from([1, 3]), st.sampled_from([0.0625, 3, 40, 900]))
def test_new_files_follow_the_specification(height, width, channels, step):
    scan = np.random.default_rng(height * width).normal(0, 25, (height, width, channels)).cumsum(axis=1)
    result = at_step(Picture((128 + scan).clip(0, 255).astype(np.uint8)), step)
    assert np.abs(plain_decoder.decode(result.svdz) - result.picture.pixels).max() <= 1


def test_every_magnitude_survives_the_entropy_coder():
    edges = [sign * (2**bits + off) for bits in range(23) for off in (-1, 0, 1) for sign in (1, -1)]
    values = np.array([*edges, *range(-70, 70), 2**23 - 1], np.int32)
    contexts, encoder = (np.arange(len(values)) % 31).astype(np.uint8), Encoder()
    ProbabilityModel().code(encoder, TOKENS - 1, values, contexts)
    read = ProbabilityModel().code(Decoder(memoryview(encoder.finish())), TOKENS - 1, np.zeros_like(values), contexts)
    assert read.tolist() == values.tolist()


@pytest.mark.parametrize("name", SMALL)
def test_a_changed_cut_or_lengthened_file_is_refused(name):
    data, rng = saved(name), np.random.default_rng(0)
    for place in rng.integers(len(data), size=60):
        changed = bytearray(data)
        changed[place] ^= int(rng.integers(1, 256))
        for damaged in changed, data[:place], data[:place] + data[place + 1 :], data + data[place:]:
            with pytest.raises(InputError, match=r"a\.svdz"):
                opened(damaged)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["patches-alpha", "patches-strip", "rank-k-channels"])
def test_nonsense_under_a_right_checksum_is_refused_or_keeps_its_shape(name):
    body, rng, shape = saved(name)[:-4], np.random.default_rng(1), opened(saved(name)).shape
    refused = 0
    for place in rng.integers(15, len(body), size=40):
        changed = bytearray(body)
        changed[place] ^= int(rng.integers(1, 256))
        try:
            assert opened(sealed(changed)).shape == shape
        except InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize("place", [4, 5], ids=["version", "method"])
def test_a_newer_file_asks_for_an_upgrade(place):
    body = bytearray(saved("patches-dot")[:-4])
    body[place] = 9
    with pytest.raises(InputError, match="newer svdlab"):
        opened(sealed(body))


@pytest.mark.parametrize(("side", "error"), [(100_000, LimitError), (10_000, InputError)])
def test_a_small_file_that_declares_a_vast_picture_is_refused(side, error):
    body = bytearray(saved("patches-dot")[:-4])
    body[7:15] = struct.pack("<II", side, side)
    with pytest.raises(error):
        opened(sealed(body))
