"""Spectral clustering beside scikit-learn's."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import cluster, datasets, metrics

import svdlab
from benchmarks.harness import Row, command, timed


def spectral(points, clusters):
    """The whole estimator, which also suggests counts up to 40 and measures the silhouette."""
    return svdlab.SpectralClustering(clusters, scale=False).fit_predict(points)


def peer_spectral(points, clusters):
    return cluster.SpectralClustering(clusters, affinity="nearest_neighbors", random_state=0).fit_predict(points)


def clustered(task, sets):
    figures = []
    for method in spectral, peer_spectral:
        runs = [(timed(partial(method, points, len(set(truth)))), truth) for points, truth in sets]
        agreement = np.mean([metrics.adjusted_rand_score(truth, found) for (_, found), truth in runs])
        figures += [sum(seconds for (seconds, _), _ in runs), agreement]
    return Row(task, figures[0], "SpectralClustering", figures[2], f"ARI {figures[1]:.3f}, its {figures[3]:.3f}")


def run(data):
    if data:
        shapes = [pd.read_csv(path).to_numpy() for path in sorted(data.glob("shapes/*.csv"))]
        yield clustered(f"Clustering, {len(shapes)} shapes", [(shape[:, :-1], shape[:, -1]) for shape in shapes])
    yield clustered("Clustering, moons of 100,000", [datasets.make_moons(100_000, noise=0.08, random_state=3)])
    for count in 2000, 2001:  # either side of the change from neighbours to landmarks
        blobs = datasets.make_blobs(count, 50, centers=5, cluster_std=12, random_state=5)
        yield clustered(f"Clustering, blobs of {count:,} × 50", [blobs])
    with tempfile.TemporaryDirectory() as scratch:
        for count in 100_000, 1_000_000:
            points, output = Path(scratch, "points.csv"), Path(scratch, "out.csv")
            pd.DataFrame(datasets.make_moons(count, noise=0.08)[0], columns=["x", "y"]).to_csv(points, index=False)
            seconds, peak = command("cluster", points, "--clusters", 2, "-o", output)
            yield Row(f"`svdlab cluster`, {count:,} points", seconds, remark=f"{peak:.0f} MB")
