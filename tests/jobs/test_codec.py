import io
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from skimage import data
from skimage.metrics import peak_signal_noise_ratio

from svdlab.core.codec import tiles
from svdlab.errors import InputError
from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.formats.svdz import read_svdz
from svdlab.jobs.codec import Target, compress, format_comparison, usual_formats

pytestmark = pytest.mark.filterwarnings("ignore:divide by zero encountered in scalar divide")


def screenshot():
    image = Image.new("RGB", (200, 120), "white")
    ImageDraw.Draw(image).multiline_text((4, 4), "A = U S V', the layers in order\n" * 7, "navy")
    return np.asarray(image)


CAT = data.chelsea()[60:200, 120:311]
KINDS = {
    "photo": CAT,
    "grey": data.camera()[100:230, 180:301, None],
    "screenshot": screenshot(),
    "noise": np.random.default_rng(0).integers(0, 256, (70, 90, 3), np.uint8),
    "row": CAT.reshape(1, -1, 3)[:, :3000],
    "column": CAT.reshape(-1, 2, 3)[:1500],
}


def decoded(result):
    picture = read_svdz(Source("a.svdz", result.svdz))
    assert np.array_equal(picture.pixels, result.picture.pixels)
    return picture


@pytest.mark.parametrize("psnr", [27, 40, 65])
@pytest.mark.parametrize("kind", KINDS)
def test_the_decoded_picture_just_reaches_the_psnr(kind, psnr):
    result = compress(Picture(KINDS[kind]), Target(psnr))
    reached = peak_signal_noise_ratio(KINDS[kind], decoded(result).pixels)
    assert psnr <= reached < psnr + 0.5
    assert result.psnr == pytest.approx(reached)


@pytest.mark.parametrize("kind", KINDS)
def test_the_file_just_fits_the_budget(kind):
    result = compress(Picture(KINDS[kind]), Target(bytes=2000))
    assert 1950 <= len(result.svdz) <= 2000
    decoded(result)


@pytest.mark.parametrize("kind", KINDS)
def test_an_infinite_psnr_is_exact_and_a_vast_budget_is_not_filled(kind):
    exact, vast = (compress(Picture(KINDS[kind]), target) for target in (Target(np.inf), Target(bytes=10**30)))
    assert np.array_equal(decoded(exact).pixels, KINDS[kind])
    assert (vast.mse, len(vast.svdz)) == (0, len(exact.svdz))


@settings(max_examples=25)
@given(st.integers(1, 30), st.integers(1, 30), st.sampled_from([1, 3]), st.floats(1, 90), st.integers(60, 900))
def test_any_small_picture_keeps_both_promises(height, width, channels, psnr, budget):
    picture = Picture(CAT[:height, :width, :channels])
    assert peak_signal_noise_ratio(picture.pixels, decoded(compress(picture, Target(psnr))).pixels) >= psnr
    assert len(compress(picture, Target(bytes=budget)).svdz) <= budget


def test_a_flat_picture_is_exact_and_tiny():
    result = compress(Picture(np.full((300, 200, 3), (10, 200, 77), np.uint8)), Target(20))
    assert result.mse == 0
    assert len(result.svdz) < 60


@pytest.mark.parametrize("target", [Target(36), Target(bytes=90_000)])
def test_several_tiles_meet_the_target_with_little_recoding(target, monkeypatch):
    pixels, codings, quantise = np.tile(data.camera(), (3, 5))[:1100, :2100, None], [], tiles.quantise
    pixels[:600, :750] = 255
    monkeypatch.setattr(tiles, "quantise", lambda *arguments: codings.append(1) or quantise(*arguments))
    result = compress(Picture(pixels), target)
    psnr = peak_signal_noise_ratio(pixels, decoded(result).pixels)
    assert 36 <= psnr < 36.1 if target.psnr else 87_000 < len(result.svdz) <= 90_000
    assert result.tiles == 6
    assert len(codings) < 3 * 6


def test_transparency_is_exact_and_an_impossible_budget_names_one_that_works():
    picture = Picture(CAT, CAT[..., 0])
    with pytest.raises(InputError, match="transparency") as refusal:
        compress(picture, Target(bytes=500))
    least = int(re.search(r"at least ([\d,]+)", str(refusal.value))[1].replace(",", ""))
    result = compress(picture, Target(bytes=least))
    assert len(result.svdz) == least
    assert np.array_equal(decoded(result).alpha, picture.alpha)


@pytest.mark.parametrize("target", [{}, {"psnr": 30, "bytes": 9}, {"psnr": np.nan}, {"psnr": -3}, {"bytes": 0}])
def test_a_senseless_target_is_refused(target):
    with pytest.raises(InputError):
        Target(**target)


def test_a_photo_takes_far_fewer_bytes_than_jpeg_and_the_same_each_time():
    photo, jpeg = data.coffee(), io.BytesIO()
    Image.fromarray(photo).save(jpeg, "JPEG", quality=50, optimize=True)
    target = Target(peak_signal_noise_ratio(photo, np.asarray(Image.open(jpeg))))
    file = compress(Picture(photo), target).svdz
    assert len(file) < 0.6 * len(jpeg.getvalue())
    assert file == compress(Picture(photo), target).svdz


def opened(file):
    return Image.open(io.BytesIO(file.content))


@pytest.mark.parametrize("name", usual_formats.LOSSY)
def test_a_usual_format_is_the_smallest_real_file_of_the_quality(name):
    picture = Picture(CAT[:80, :96])
    file = usual_formats.export(picture, name, Target(34))
    lower = Image.open(io.BytesIO(usual_formats.encode(picture, name, file.quality - 4)))
    reached, short = (peak_signal_noise_ratio(picture.pixels, np.asarray(image)) for image in (opened(file), lower))
    assert short < 34 <= reached == pytest.approx(file.psnr)


@pytest.mark.parametrize("name", usual_formats.LOSSY)
@pytest.mark.parametrize("limit", [2500, 7000])
def test_a_usual_format_keeps_a_size_and_uses_it(name, limit):
    file = usual_formats.export(Picture(CAT), name, Target(bytes=limit))
    assert 0.85 * limit < len(file.content) <= limit
    assert opened(file).size == CAT.shape[1::-1]


def test_a_large_picture_keeps_its_size_whatever_its_sample_suggests():
    pixels = np.tile(CAT, (8, 6, 1))
    pixels[150:-150] = 128
    assert 50_000 < usual_formats.export(Picture(pixels), "JPEG", Target(bytes=60_000)).size <= 60_000


def test_fewer_pixels_are_offered_where_they_are_better_and_never_taken_silently():
    picture, target = Picture(data.chelsea()), Target(bytes=2500)
    whole, smaller = usual_formats.candidates(picture, "JPEG", target)
    enlarged = opened(smaller).resize((451, 300), Image.Resampling.LANCZOS)
    assert whole.psnr < smaller.psnr == pytest.approx(peak_signal_noise_ratio(picture.pixels, np.asarray(enlarged)))
    assert smaller.size <= 2500 and "in place of 451 × 300" in smaller.notes[0]
    assert usual_formats.export(picture, "JPEG", target).content == whole.content
    assert len(usual_formats.candidates(picture, "JPEG", Target(bytes=30_000))) == 1


def test_a_lossless_format_wins_on_a_screenshot():
    picture = Picture(screenshot()[:60])
    files = [file for name in usual_formats.FORMATS for file in usual_formats.candidates(picture, name, Target(45))]
    assert usual_formats.ranked(files, Target(45))[0].name in ("PNG", "Lossless WebP")


def test_a_format_that_cannot_hold_the_picture_makes_no_file():
    strip = Picture(CAT.reshape(1, -1, 3)[:, :17_000] // 128)
    assert not usual_formats.candidates(strip, "WebP", Target(30))
    assert usual_formats.candidates(strip, "PNG", Target(30))


def test_a_jpeg_says_that_transparency_became_white():
    file = usual_formats.export(Picture(CAT[:9, :9], np.zeros((9, 9), np.uint8)), "JPEG", Target(40))
    assert np.asarray(opened(file)).min() > 250 and "on white" in file.notes[0]


@pytest.mark.parametrize("shape", [(3000, 4000), (150, 20_000), (2_000_000, 1)])
def test_a_large_picture_is_charted_on_a_sample(shape):
    sample = usual_formats.sample(Picture(np.zeros((*shape, 1), np.uint8)))
    assert 4000 < sample.width * sample.height <= usual_formats.SAMPLE_PIXELS


def test_the_jpeg_of_a_size_is_the_best_that_fits():
    entry = format_comparison.jpeg_within(Picture(CAT), 4000)[0]
    assert entry.size <= 4000 < len(usual_formats.encode(Picture(CAT), "JPEG", entry.setting + 1))
    assert format_comparison.jpeg_within(Picture(CAT), 10)[0].setting == 1


def test_a_grainy_picture_still_makes_a_jpeg_of_the_highest_quality():
    grain = Picture(np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8))
    entry, _ = format_comparison.jpeg_within(grain, 10**6)
    assert entry.setting == 100
    assert entry.psnr > 45
