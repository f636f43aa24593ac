"""The second pass: group the patches that look alike after the first, and filter each group in its own basis."""

from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from svdlab.core.arrays import Array
from svdlab.core.denoise.model import Noise

ROW_STEP = 2  # patches of every other row do nearly as well, in half the time
MOST_GROUPS, GROUP_SIZE = 32, 600
FEATURES = 12  # leading singular vectors by which patches are grouped
NOISE_WEIGHT = 1.3  # the first pass leaves some noise, which would pass for detail


def group_wiener(noisy: Array, pilot: Array, noise: Noise) -> Array:
    """Filter c × h × w planes by Wiener's rule, with the pilot standing in for the truth."""
    (channels, height, width), side = noisy.shape, noise.side
    rows, columns = (height - side) // ROW_STEP + 1, width - side + 1
    patches, guides = (
        sliding_window_view(planes, (side, side), axis=(1, 2))[:, ::ROW_STEP].transpose(1, 2, 0, 3, 4)
        for planes in (noisy, pilot)
    )
    patches, guides = np.array(patches, order="C").reshape(rows * columns, -1), guides.reshape(rows * columns, -1)
    weights = np.empty(len(patches), np.float32)
    for group in _groups(guides):
        patches[group], weights[group] = _filtered(patches.take(group, axis=0), guides.take(group, axis=0), noise)

    estimates = patches.reshape(rows, columns, channels, side, side).transpose(0, 2, 3, 4, 1).copy()
    total, weight_sums = np.zeros_like(noisy), np.full((height, width), 1e-9, np.float32)
    for down, across in product(range(side), repeat=2):
        covered = np.s_[..., down : down + rows * ROW_STEP : ROW_STEP, across : across + columns]
        total[covered] += estimates[:, :, down, across].swapaxes(0, 1)
        weight_sums[covered] += weights.reshape(rows, columns)
    return total / weight_sums


def _filtered(patches: Array, guides: Array, noise: Noise) -> tuple[Array, Array]:
    """Return one group's estimates, each times its weight, and the weights. The arguments are overwritten."""
    patches -= (mean := _mean(patches))
    guides -= _mean(guides)
    vectors = np.linalg.eigh(noise.whitening @ (guides.T @ guides) @ noise.whitening)[1]
    analysis, synthesis = noise.whitening @ vectors, noise.colouring @ vectors
    signal = guides @ analysis
    kept = np.square(signal) + 1e-6
    kept /= kept + NOISE_WEIGHT * noise.gain_at(mean.mean()) ** 2
    # A patch that keeps few components keeps little noise, and counts for more.
    weights = 1 / (1 + np.einsum("ij,ij->i", kept, kept))
    # What the filter takes from a patch's mean colour is put back from the pilot, or gradients would turn into bands.
    flat = np.repeat(np.eye(noise.channels, dtype=np.float32), noise.side**2, axis=1) / noise.side
    signal -= kept * signal
    estimates = signal @ (synthesis.T @ flat.T) @ flat
    kept *= patches @ analysis
    estimates += kept @ synthesis.T
    estimates += mean
    estimates *= weights[:, None]
    return estimates, weights


def _groups(patches: Array) -> list[Array]:
    """Two rounds of k-means on a sample. Seeds favour contrast, since edges are few and need groups of their own."""
    mean = _mean(patches[::7])
    sample = patches[::7] - mean
    vectors = np.linalg.eigh(sample.T @ sample)[1][:, -FEATURES:]
    features, count = sample @ vectors, min(len(patches) // GROUP_SIZE + 1, MOST_GROUPS)
    contrast = np.linalg.norm(features[:, :-1], axis=1).astype(float) + 1e-6
    centres = features[np.random.default_rng(0).choice(len(features), count, False, contrast / contrast.sum())]
    for _ in range(2):
        members = (_nearest(features, centres) == np.arange(count)[:, None]).astype(np.float32)
        centres = members @ features / members.sum(axis=1, keepdims=True).clip(1)
    labels = _nearest(patches @ vectors - mean @ vectors, centres).astype(np.uint8)
    groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels)))
    return [group for group in groups if len(group)]


def _nearest(points: Array, centres: Array) -> Array:
    closeness = points @ centres.T
    closeness -= np.square(centres).sum(axis=1) / 2
    return np.asarray(closeness.argmax(axis=1))


def _mean(rows: Array) -> Array:
    """Average rows, several times as fast as `mean(axis=0)` if they are short."""
    mean: Array = np.full(len(rows), 1 / len(rows), np.float32) @ rows
    return mean
