"""Varimax (Kaiser, 1958): the rotation that makes each variable load on few components."""

from dataclasses import replace

import numpy as np

from svdlab.core.arrays import Array, signs
from svdlab.core.pca.components import PcaModel

MOST_ROUNDS, SETTLED = 1000, 1e-10


def varimax(model: PcaModel, rank: int) -> PcaModel:
    """Rotate the first components. Their scores stay uncorrelated, and together they explain as much as before."""
    rank = min(rank, model.spectrum.numerical_rank)
    vectors, deviations = model.loadings[:, :rank], np.sqrt(model.eigenvalues[:rank])
    rotation = _rotation(vectors * deviations)
    rotation = rotation[:, np.argsort(-np.linalg.norm(deviations[:, None] * rotation, axis=0), kind="stable")]
    rotation *= signs((vectors * deviations @ rotation).T).T
    loadings = vectors * deviations @ rotation
    lengths = np.linalg.norm(loadings, axis=0)
    return replace(
        model,
        spectrum=replace(model.spectrum, values=lengths * np.sqrt(model.count - 1)),
        loadings=loadings / lengths,
        projection=vectors / deviations @ rotation * lengths,
    )


def _rotation(loadings: Array) -> Array:
    rows = loadings / np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1e-300)  # Kaiser's normalisation
    rotation, criterion = np.eye(rows.shape[1]), 0.0
    for _ in range(MOST_ROUNDS):
        turned = rows @ rotation
        squares = turned * turned
        u, s, vt = np.linalg.svd(rows.T @ (turned * (squares - squares.mean(axis=0))))
        rotation, before, criterion = u @ vt, criterion, s.sum()
        if criterion <= before * (1 + SETTLED):
            break
    return rotation
