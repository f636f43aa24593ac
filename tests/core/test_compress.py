import numpy as np
import pytest
from skimage import data, metrics

from svdlab.core import fidelity
from svdlab.core.compress import grey, split_layers, whole_spectrum
from svdlab.formats.images.resizing import shrunk

PHOTO = data.chelsea()[:270, :180]


def best(matrix, rank):
    u, s, vt = np.linalg.svd(matrix.astype(float), full_matrices=False)
    return (u[:, :rank] * s[:rank]) @ vt[:rank]


EXPECTED = {
    "channels": np.dstack([best(PHOTO[..., channel], 12) for channel in range(3)]),
    "side-by-side": np.dstack(np.hsplit(best(np.hstack(PHOTO.transpose(2, 0, 1)), 12), 3)),
    "grey": best(np.rint(PHOTO @ [0.299, 0.587, 0.114]), 12)[..., None],
}


@pytest.mark.parametrize("colour", EXPECTED)
def test_rank_k_and_its_error_are_lapacks(colour):
    layers, spectrum = split_layers(PHOTO, colour, 40)
    original = grey(PHOTO) if colour == "grey" else PHOTO
    assert np.abs(layers.truncated(12).pixels() - EXPECTED[colour].clip(0, 255)).max() < 0.6
    for curve in spectrum.mse, whole_spectrum(PHOTO, colour).mse:
        assert curve[11] == pytest.approx(np.mean((original - EXPECTED[colour]) ** 2), rel=1e-3)


def test_the_plain_sum_runs_over_all_channels():
    values = np.linalg.svd(PHOTO.transpose(2, 0, 1).astype(float), compute_uv=False)
    assert whole_spectrum(PHOTO, "channels").plain_shares[9] == pytest.approx(values[:, :10].sum() / values.sum())


def test_shrinking_the_vectors_shrinks_the_picture():
    small = split_layers(PHOTO, "channels", 180)[0].shrunk(100, 67).pixels()
    assert np.abs(small.astype(int) - shrunk(PHOTO, 100)).mean() < 0.6


def test_the_first_layer_is_rank_one_and_later_ones_swing_about_grey():
    layers = split_layers(PHOTO, "grey", 3)[0]
    assert fidelity.difference(layers.layer(0), layers.truncated(1).pixels()).max() <= 1
    assert layers.layer(1).min() < 100 < 155 < layers.layer(1).max()


def test_fidelity_in_bands_equals_scikit_images_on_the_whole():
    other = PHOTO[::-1]
    assert fidelity.psnr(PHOTO, other) == pytest.approx(metrics.peak_signal_noise_ratio(PHOTO, other))
    assert fidelity.ssim(PHOTO, other) == pytest.approx(
        metrics.structural_similarity(PHOTO, other, channel_axis=2), abs=1e-4
    )
    assert fidelity.psnr(PHOTO, PHOTO) == np.inf
    assert fidelity.ssim(PHOTO[:3], PHOTO[:3]) is None


def test_the_error_of_floats_is_that_of_bytes():
    assert fidelity.mse(PHOTO / 2, PHOTO[::-1] / 2) == pytest.approx(metrics.mean_squared_error(PHOTO, PHOTO[::-1]) / 4)
