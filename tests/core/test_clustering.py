import numpy as np
import pytest
from scipy.sparse.csgraph import laplacian
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score, silhouette_score

from svdlab.core.clustering.graphs import default_graph, textbook_graph
from svdlab.core.clustering.labels import kmeans_labels, silhouette, spectral_labels
from svdlab.core.clustering.modes import lowest_modes

MOONS, SIDES = datasets.make_moons(500, noise=0.06, random_state=1)


def agreement(points, truth):
    """Points beyond the truth's length are outliers, which may go anywhere."""
    clusters = len(set(truth))
    labels = spectral_labels(lowest_modes(default_graph(points), 20), clusters)
    assert labels[0] == 1
    assert set(labels) == set(range(1, clusters + 1))
    return adjusted_rand_score(truth, labels[: len(truth)])


@pytest.mark.parametrize(
    ("points", "truth"),
    [
        (MOONS, SIDES),
        (np.repeat(MOONS, 60, axis=0), np.repeat(SIDES, 60)),
        (np.vstack([MOONS, [[9, 9], [9.1, 9], [-20, 3], [1e6, 0]]]), SIDES),
        datasets.make_circles(8000, noise=0.06, factor=0.5, random_state=1),
        datasets.make_blobs(6000, 30, centers=5, cluster_std=5, random_state=1),
        datasets.make_blobs(600, 8, centers=4, cluster_std=2.5, random_state=1),
        datasets.make_blobs(600, centers=[[x, y] for x in (0, 6, 12) for y in (0, 6)], cluster_std=0.9, random_state=1),
        datasets.make_blobs([300, 300, 6], centers=[[0, 0], [10, 0], [0, 30]], random_state=1),
        datasets.make_blobs(12, centers=3, cluster_std=0.3, random_state=1),
        (np.array([[0.0], [0], [1], [1]]), np.array([0, 0, 1, 1])),
    ],
    ids=[
        "moons",
        "duplicates",
        "outliers",
        "landmarks",
        "30 columns",
        "8 columns",
        "6 blobs",
        "small group",
        "12",
        "4",
    ],
)
def test_the_true_clusters_are_found(points, truth):
    assert agreement(points, truth) > 0.97


@pytest.mark.parametrize("count", [60, 400, 30_000])
@pytest.mark.parametrize("seed", range(3))
def test_one_column_is_cut_between_its_groups(count, seed):
    assert agreement(*datasets.make_blobs(count, centers=[[0], [7], [14]], random_state=seed)) > 0.9


def test_of_too_many_parts_the_near_ones_join():
    points, component = datasets.make_blobs(
        [90, 90, 40, 40], centers=[[0, 0], [20, 0], [200, 0], [220, 0]], random_state=0
    )
    assert agreement(points, component // 2) == 1


def test_the_modes_are_those_of_scipys_normalised_laplacian():
    graph = default_graph(np.vstack([MOONS, np.random.default_rng(0).random((450, 2)) + 9]))
    modes, exact = lowest_modes(graph, 8), laplacian(graph.affinity.toarray(), normed=True)
    assert np.allclose(modes.eigenvalues, np.linalg.eigvalsh(exact)[:8], atol=1e-9)
    assert np.allclose(exact @ modes.vectors, modes.vectors * modes.eigenvalues, atol=1e-7)
    assert modes.suggested_counts[0] == 3


def test_the_textbook_takes_eigenvectors_two_to_k_plus_one_of_d_minus_s():
    points, truth = datasets.make_blobs(90, centers=[[0, 0], [4, 0], [0, 5]], cluster_std=0.4, random_state=0)
    values, vectors = np.linalg.eigh(laplacian(np.exp(-cdist(points, points, "sqeuclidean") / (2 * 1.5**2))))
    modes = lowest_modes(textbook_graph(points, 1.5), 6)
    assert np.allclose(modes.eigenvalues, values[:6])
    assert np.allclose(np.abs(modes.embedding(3)), np.abs(vectors[:, 1:4]))
    assert adjusted_rand_score(truth, spectral_labels(modes, 3)) > 0.9


def test_plain_kmeans_cuts_the_moons_across():
    assert 0.1 < adjusted_rand_score(SIDES, kmeans_labels(MOONS, 2)) < 0.5


def test_one_part_too_many_is_a_small_one_that_joins_its_neighbour():
    """It lies farther from the others than they do from each other, but is too small to be a cluster."""
    points, component = datasets.make_blobs([400, 400, 20], centers=[[0, 0], [20, 0], [45, 0]], random_state=0)
    assert agreement(points, component.clip(max=1)) == 1


@pytest.mark.parametrize("columns", [1, 2, 20])
@pytest.mark.parametrize("sizes", [(300, 5), (300, 300, 4, 3), (3500, 2000, 6)], ids=str)
def test_a_small_distant_group_is_a_cluster(sizes, columns):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    points = np.random.default_rng(0).standard_normal((len(truth), columns))
    points[:, 0] += np.array([0, 25, -30, 60])[truth]
    assert agreement(points, truth) == 1


def test_a_distant_group_takes_no_cluster_that_the_rest_needs():
    assert agreement(np.vstack([MOONS, [[9, 9], [9.1, 9], [9, 9.1]]]), SIDES) > 0.97


@pytest.mark.parametrize("count", [1500, 5001])
def test_equal_clouds_give_equal_clusters_and_report_progress_throughout(count):
    rng, calls = np.random.default_rng(0), []
    points = rng.standard_normal((count, 50)) + 0.5 * rng.standard_normal((4, 50))[np.arange(count) % 4]
    modes = lowest_modes(default_graph(points), 10, progress=lambda *done: calls.append(done))
    assert np.bincount(spectral_labels(modes, 4))[1:].min() > 0.2 * count
    assert len(calls) > 10


@pytest.mark.parametrize("sigma", [0.03, 0.2], ids=["sparse", "dense"])
def test_a_large_textbook_graph_has_lapacks_eigenvalues(monkeypatch, sigma):
    points = np.vstack([MOONS, MOONS[:100] + 50])
    exact = np.linalg.eigvalsh(laplacian(np.exp(-cdist(points, points, "sqeuclidean") / (2 * sigma**2))))
    monkeypatch.setattr("svdlab.core.clustering.eigensolvers.DENSE_TEXTBOOK_NODES", 100)
    assert np.allclose(lowest_modes(textbook_graph(points, sigma), 41).eigenvalues, exact[:41], atol=1e-7)


def test_the_silhouette_is_scikit_learns():
    labels = np.append(SIDES[:-1], 2)
    assert silhouette(MOONS, labels) == pytest.approx(silhouette_score(MOONS, labels))


def test_neighbours_are_weighted_by_both_ends_local_scales():
    graph = default_graph(MOONS)
    distances, edges = cdist(graph.nodes, graph.nodes), graph.affinity.tocoo()
    scales = np.sort(distances, axis=1)[:, 7]
    assert np.allclose(edges.data, np.exp(-4 * distances**2 / np.outer(scales, scales))[edges.row, edges.col])
