import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from skimage import data
from skimage.metrics import peak_signal_noise_ratio
from skimage.restoration import denoise_nl_means

from svdlab.core import denoise as core
from svdlab.core.denoise.local_shrinkage import shrinkage
from svdlab.core.denoise.model import Noise
from svdlab.errors import InputError
from svdlab.formats.images import Picture
from svdlab.jobs.denoise import add_noise, denoise, denoise_crop, estimate_noise

GREY, COLOUR = Picture(data.camera()[60:380, 150:400, None]), Picture(data.chelsea()[:250, 100:380])


def test_shrinkage_is_gavish_and_donohos_for_a_square_matrix():
    values = np.array([0, 1, 2, 2.5, 10])
    np.testing.assert_allclose(values * shrinkage(values**2, 1), [0, 0, 0, 1.5, 96**0.5])


def test_shrinkage_is_the_signal_times_both_cosines_for_an_oblong_matrix():
    signal, beta = np.array([0.8, 1, 3]), 0.25
    energies = (signal + 1 / signal) * (signal + beta / signal)
    left, right = ((signal**4 - beta) / (signal**4 + ratio * signal**2) for ratio in (beta, 1))
    np.testing.assert_allclose(energies**0.5 * shrinkage(energies, beta), signal * np.sqrt(left * right))


def test_the_gain_at_a_pictures_brightness_multiplies_the_deviation():
    dark = (add_noise(GREY, 40).pixels[:64, :64] / 4).astype(np.float32)
    by_gain = core.denoise(dark, Noise(5, 1, np.eye(36), brightness=(100, 150), gains=(2, 1)))
    assert np.abs(by_gain - core.denoise(dark, Noise(10, 1, np.eye(36)))).mean() < 0.02


def test_the_figures_are_in_levels_even_where_floats_overshoot_white():
    noisy = 0.95 + np.random.default_rng(0).normal(0, 15 / 255, (64, 64, 1))
    assert denoise(Picture(noisy), 15).noise == pytest.approx(15)
    assert denoise(add_noise(Picture(np.full((64, 64, 1), 128, np.uint8)), 15)).removed == pytest.approx(15, rel=0.1)


@pytest.mark.parametrize("noise", [8, 20, 40])
@pytest.mark.parametrize("clean", [GREY, COLOUR], ids=["grey", "colour"])
def test_the_noise_is_estimated(clean, noise):
    assert estimate_noise(add_noise(clean, noise)) == pytest.approx(noise, rel=0.1)


@pytest.mark.parametrize("clean", [GREY, COLOUR], ids=["grey", "colour"])
def test_it_beats_non_local_means_that_is_told_the_noise(clean):
    noisy = add_noise(clean, 25)
    axis = 2 if clean is COLOUR else None
    peer = denoise_nl_means(noisy.pixels.squeeze().astype(float), 5, 6, h=18, sigma=25, channel_axis=axis)
    theirs = peak_signal_noise_ratio(clean.pixels.squeeze(), peer, data_range=255)
    assert peak_signal_noise_ratio(clean.pixels, denoise(noisy).picture.pixels) > theirs + 0.5


@pytest.mark.parametrize("level", [0, 128, 250])
@pytest.mark.parametrize("shape", [(8, 300, 3), (300, 540, 1)])
def test_a_flat_picture_comes_back_flat_up_to_its_edges_and_at_its_own_level(shape, level):
    errors = denoise(add_noise(Picture(np.full(shape, level, np.uint8)), 20), 20).picture.pixels - float(level)
    assert abs(errors.mean()) < 1.5
    assert max(np.abs(errors).mean(axis=axes).max() for axes in [(0, 2), (1, 2)]) < 12


def test_a_gentle_gradient_comes_back_without_steps():
    ramp = np.broadcast_to(np.linspace(100, 130, 300)[:, None], (120, 300, 3))
    noisy = ramp + np.random.default_rng(0).normal(0, 12, ramp.shape)
    errors = denoise(Picture(noisy / 255)).picture.pixels * 255 - ramp
    assert errors.mean(axis=(0, 2))[10:-10].std() < 0.3


def test_a_clean_photo_is_hardly_touched_and_keeps_its_transparency():
    picture = Picture(COLOUR.pixels, COLOUR.pixels[..., 0])
    result = denoise(picture).picture
    assert peak_signal_noise_ratio(picture.pixels, result.pixels) > 40
    assert result.alpha is picture.alpha


@pytest.mark.parametrize(
    ("pixels", "reason"),
    [(COLOUR.pixels[:1, :1], "under 8"), (GREY.pixels[:3], "under 8"), (data.checkerboard()[..., None], "no noise")],
)
def test_strips_and_drawings_are_left_alone_with_a_note(pixels, reason):
    result = denoise(Picture(pixels))
    assert np.array_equal(result.picture.pixels, pixels)
    assert reason in result.notes[0]


def smeared(shape):
    noise = gaussian_filter(np.random.default_rng(0).normal(size=shape), (0.8, 0.8, 0.5))
    return noise / noise.std()


def shot(pixels):
    return Picture(pixels.round().clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize("channels", [1, 3])
def test_smeared_noise_is_measured_and_removed_at_each_brightness(channels):
    clean = np.broadcast_to(np.linspace(60, 200, 320)[:, None], (200, 320, channels))
    noisy = shot(clean + smeared(clean.shape) * clean / 16)
    result = denoise(noisy)
    assert not result.is_white and result.noise == pytest.approx(8, rel=0.25)
    for part in np.s_[:, :80], np.s_[:, -80:]:
        assert np.std((result.picture.pixels - clean)[part]) < 0.7 * np.std((noisy.pixels - clean)[part])


def test_white_noise_is_taken_as_white():
    assert denoise(add_noise(COLOUR, 15)).is_white
    assert denoise(add_noise(Picture(data.gravel()[:200, :200, None]), 15)).is_white


@pytest.mark.parametrize("texture", [data.grass, data.gravel])
def test_texture_all_over_is_not_taken_for_noise(texture):
    picture = Picture(texture()[:200, :200, None])
    assert peak_signal_noise_ratio(picture.pixels, denoise(picture).picture.pixels) > 32


def test_a_crop_has_the_pixels_of_the_whole():
    noisy = shot(data.chelsea() + 5 * smeared((300, 451, 3)))
    whole = denoise(noisy, 5).picture.pixels
    for left, top in (200, 120), (400, 260):
        assert np.array_equal(denoise_crop(noisy, 5, left, top, 60).pixels, whole[top : top + 60, left : left + 60])


def test_pure_noise_lies_just_below_the_floor():
    spectrum = denoise(add_noise(Picture(np.full((64, 64, 1), 128, np.uint8)), 10), 10).spectrum
    assert spectrum.values[0] == pytest.approx(spectrum.floor, rel=0.1)


@pytest.mark.parametrize("noise", [-1, 1000, np.nan])
def test_a_senseless_noise_is_refused(noise):
    with pytest.raises(InputError, match="from 0 to"):
        denoise(GREY, noise)
