from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from svdlab.core.ranks import RankRule
from svdlab.core.recommender import blending, evaluation, factors, lists, neighbours
from svdlab.core.recommender.baselines import Biases, Habits, Popularity
from svdlab.core.recommender.methods import RecommenderMethod
from svdlab.core.recommender.ranker import SvdRanker
from svdlab.core.recommender.ratings import Ratings, rows_of
from svdlab.core.recommender.related import Related
from svdlab.errors import InputError
from svdlab.formats.ratings.reading import NamedRatings
from svdlab.jobs.recommender.evaluating import METHODS, against_rank
from svdlab.jobs.recommender.titles import method_title
from svdlab.samples import textbook

every_method = pytest.mark.parametrize(
    "method",
    [*METHODS, RecommenderMethod("svd-space", "pearson"), RecommenderMethod("svd-space", "euclidean")],
    ids=lambda one: method_title(one),
)


def grid_of(sample):
    return np.loadtxt(sample.source.open(), delimiter=",")


def ratings_of(grid):
    return Ratings.of(*np.nonzero(grid), grid[grid != 0])


def planted(users=120, items=60, count=3000):
    rng = np.random.default_rng(0)
    user, item = np.divmod(rng.choice(users * items, count, replace=False), items)
    taste = (rng.standard_normal((users, 2))[user] * rng.standard_normal((items, 2))[item]).sum(axis=1)
    values = (3 + 0.6 * taste + rng.normal(0, 0.2, count)).clip(1, 5)
    return Ratings.of(user, item, values, rng.random(count))


def estimates(method, grid, user, items):
    ratings = ratings_of(grid)
    return lists.predict(method.fit(ratings), ratings, np.full(len(items), user), np.array(items))


@pytest.mark.parametrize(
    ("kind", "printed"), [("euclidean", 0.1336766024), ("cosine", 0.5472455591), ("pearson", 0.2376861941)]
)
def test_textbook_similarities_of_whole_columns(kind, printed):
    a, b = grid_of(textbook.SIMILARITY)[:, [0, 4]].T
    assert neighbours.similarity(kind, lambda p, q: np.sum(a**p * b**q)) == pytest.approx(printed, abs=1e-10)


@pytest.mark.parametrize(("a", "b", "expected"), [([1, 5], [5, 1], 1), ([0.1] * 3, [1, 2, 4], 0.5)])
def test_pearson_with_two_points_or_a_constant(a, b, expected):
    assert neighbours.similarity("pearson", lambda p, q: np.sum(np.array(a) ** p * np.array(b) ** q)) == expected


@pytest.mark.parametrize(
    ("kind", "printed"), [("cosine", [2.5, 2.0243290220]), ("euclidean", [3, 2.8266504712]), ("pearson", [2.5, 2])]
)
def test_textbook_item_based_estimates(kind, printed):
    found = estimates(RecommenderMethod("item-based", kind), grid_of(textbook.RATINGS_7X5), 2, [2, 1])
    assert found == pytest.approx(printed, abs=1e-10)


def test_textbook_svd_space():
    grid = grid_of(textbook.RATINGS_11X11)
    space = RecommenderMethod("svd-space").fit(ratings_of(grid))
    assert space.vectors.shape[1] == 5
    printed = [0.584526, 0.342595, 0.553617, 0.509334, 0.478823, 0.842470, 0.512666, 0.320211, 0.456105, 0.489873]
    assert space.item_affinity(np.arange(10), np.array([10]))[:, 0] == pytest.approx(printed, abs=1e-6)
    printed = [2.745752, 2.763581, 2.942372, 2.753747, 2.918601]
    for method in RecommenderMethod("svd-space"), RecommenderMethod("svd-space", rank=RankRule("fixed", 5)):
        assert estimates(method, grid, 3, [3, 5, 6, 9, 10]) == pytest.approx(printed, abs=1e-6)


def test_item_based_in_blocks_is_the_plain_loop(monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_CELLS", 1)
    monkeypatch.setattr(neighbours, "HELD_CELLS", 1)
    grid = planted().matrix.toarray()
    own = np.flatnonzero(grid[0])
    weights = [0.5 + 0.5 * np.corrcoef(grid[(grid[:, i] * grid[:, 7]) > 0][:, [i, 7]].T)[0, 1] for i in own]
    assert estimates(RecommenderMethod("item-based", "pearson"), grid, 0, [7]) == pytest.approx(
        np.average(grid[0, own], 0, weights)
    )


@every_method
def test_the_contract(method, monkeypatch):
    ratings = planted()
    before, recommender = ratings.matrix.copy(), method.fit(ratings)
    found = lists.top(recommender, ratings, ratings.matrix, 5)
    assert np.array_equal(found.ranks, np.tile(np.arange(1, 6), 120))
    assert not before[found.rows, found.items].any()
    assert len(set(zip(found.rows, found.items, strict=True))) == 600
    predicted = lists.predict(recommender, ratings, found.rows[::-1], found.items[::-1])[::-1]
    assert np.allclose(predicted, found.ratings, equal_nan=True)
    unknown = lists.predict(recommender, ratings, np.array([-1, 0, -1]), np.array([0, -1, -1]))
    if method.name != "popularity":
        assert np.all((predicted >= 1) & (predicted <= 5))
        assert unknown == pytest.approx(3, abs=0.5)
        assert np.all(np.diff(lists.top(recommender, ratings, before[[0]], 9, by_rating=True).ratings) <= 1e-9)

    twin = ratings.history(before[[3]].indices[::-1], before[[3]].data[::-1])
    assert np.array_equal(lists.top(recommender, ratings, twin, 5).items, found.items[found.rows == 3])
    assert all(set(own) <= set(twin.indices) for own in lists.reasons(recommender, ratings, twin, found.items[:5]))
    popular = lists.top(recommender, ratings, ratings.histories(np.array([-1])), 5).items
    assert np.array_equal(popular, np.argsort(-(before > 0).sum(axis=0), kind="stable")[:5])
    assert len(lists.top(recommender, ratings, twin, 1000).items) == 60 - twin.nnz

    monkeypatch.setattr(lists, "BATCH_CELLS", 1)
    assert np.array_equal(lists.top(method.fit(ratings), ratings, ratings.matrix, 5).items, found.items)
    assert (ratings.matrix != before).nnz == 0


@every_method
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "grid", [[[4]], [[1, 5, 3]], [[1], [5], [2]], [[3, 0], [0, 3], [3, 3]], [[-7, 0], [0, 1e3]]], ids=str
)
def test_the_least_data(method, grid):
    ratings = ratings_of(grid := np.array(grid, float))
    recommender = method.fit(ratings)
    assert len(lists.top(recommender, ratings, ratings.matrix, 9).items) == np.sum(grid == 0)
    predicted = lists.predict(recommender, ratings, *np.indices(grid.shape).reshape(2, -1))
    within = (predicted >= ratings.scale.low) & (predicted <= ratings.scale.high)
    assert within.all() or method.name == "popularity"


def test_latent_factors_find_planted_tastes_on_any_scale():
    ratings = planted()
    scaled = Ratings.of(rows_of(ratings.matrix), ratings.matrix.indices, 250 * ratings.matrix.data - 750)
    errors = [
        evaluation.score(method.fit((split := evaluation.split(data)).train), split).rmse
        for method, data in [
            (RecommenderMethod(), ratings),
            (RecommenderMethod(), scaled),
            (RecommenderMethod("biases"), ratings),
        ]
    ]
    assert errors[0] < 0.33 < 0.7 < errors[2]
    assert errors[1] / 250 == pytest.approx(errors[0], rel=1e-2)


def test_factors_fitted_in_parts_are_the_same(monkeypatch):
    whole = factors.LatentFactors.fit(planted())
    monkeypatch.setattr(factors, "HELD_ROWS", 50)
    monkeypatch.setattr(factors, "BLOCK_ROWS", 16)
    assert np.allclose(factors.LatentFactors.fit(planted()).items, whole.items, atol=1e-3)


def test_the_ranker_at_full_rank_is_ease():
    ratings = planted()
    liked = (ratings.matrix.toarray() / 5) ** 2
    x = liked / liked.sum(axis=1, keepdims=True) ** 0.25
    inverse = np.linalg.inv(x.T @ x + np.linalg.svd(x, compute_uv=False)[9] ** 2 * np.eye(60))
    item_affinity, apart = SvdRanker.fit(ratings).item_affinity(np.arange(60), np.arange(60)), ~np.eye(60, dtype=bool)
    assert np.allclose(item_affinity[apart], (-inverse / np.diag(inverse))[apart], atol=1e-4)


def test_one_vast_count_does_not_take_over():
    grid = np.kron(np.eye(2), np.ones((20, 10))) * (np.random.default_rng(0).random((40, 20)) < 0.6)
    grid[0, 0] = 1e6
    ratings = Ratings.of(*np.nonzero(grid), grid[grid > 0], are_counts=True)
    found = lists.top(RecommenderMethod().fit(ratings), ratings, ratings.matrix, 1)
    assert np.array_equal(found.items // 10, found.rows // 20)
    with pytest.raises(InputError, match="needs ratings"):
        RecommenderMethod("biases").fit(ratings)


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 4), min_size=1, max_size=30))
def test_the_latest_rating_stands_and_counts_add_up(rows):
    latest, sums = {}, np.zeros((4, 4))
    for user, item, value, _ in sorted(rows, key=lambda row: row[3]):
        latest[user, item] = value
        sums[user, item] += value
    found = Ratings.of(*np.array(rows).T).matrix.tocoo()
    assert dict(zip(zip(found.row, found.col, strict=True), found.data, strict=True)) == latest
    counts = Ratings.of(*np.array(rows).T, are_counts=True).matrix.toarray()
    assert np.array_equal(counts, sums[: counts.shape[0], : counts.shape[1]])


def test_the_scores_are_scikit_learns():
    split = evaluation.split(planted())
    recommender = RecommenderMethod().fit(split.train)
    found, histories = evaluation.score(recommender, split), split.train.histories(split.users)
    predicted = lists.predict(recommender, split.train, split.users[split.rows], split.items)
    assert found.rmse == pytest.approx(metrics.root_mean_squared_error(split.values, predicted))
    assert found.mae == pytest.approx(metrics.mean_absolute_error(split.values, predicted))
    liked = np.zeros(histories.shape)
    liked[split.rows, split.items] = split.values >= 4
    scores, judged = recommender.estimate(histories).scores() - 100 * histories.toarray(), liked.any(axis=1)
    assert found.ndcg == pytest.approx(metrics.ndcg_score(liked[judged], scores[judged], k=10))
    best = np.argsort(-scores)[:, :10]
    hits = np.take_along_axis(liked, best, 1).sum(axis=1)
    assert found.recall == pytest.approx(np.mean(hits[judged] / liked.sum(axis=1)[judged]))
    assert found.coverage == len(np.unique(best)) / 60


@pytest.mark.parametrize("name", ["latent", "svd-space"])
def test_a_point_of_the_curves_is_the_score_of_a_fit_at_that_rank(name):
    split, method = evaluation.split(planted()), RecommenderMethod(name, rank=RankRule("fixed", 3), factors=3)
    errors, ndcg = against_rank(NamedRatings(planted(), None, None), RecommenderMethod(name))
    fitted = method.fit(split.train)
    ranker = SvdRanker.fit(split.train, 3) if name == "latent" else fitted  # the curve is of the SVD without a blend
    assert (errors.ranks[2], ndcg.ranks[2]) == (3, 3)
    assert errors.values[2] == pytest.approx(evaluation.score(fitted, split).rmse, rel=1e-4)
    assert ndcg.values[2] == pytest.approx(evaluation.score(ranker, split).ndcg, abs=5e-3)


def test_a_split_by_time_hides_each_users_latest():
    times = np.random.default_rng(0).permuted(np.tile(np.arange(10.0), (8, 1)), axis=1).ravel()
    split = evaluation.split(Ratings.of(*np.divmod(np.arange(80), 10), times, times), by_time=True)
    assert (set(split.values), len(split.values), split.train.matrix.max()) == ({8, 9}, 16, 7)


@given(st.integers(1, 400), st.integers(1, 12), st.integers(0, 99))
def test_the_best_of_each_row_are_those_of_a_stable_sort(width, n, seed):
    scores = np.random.default_rng(seed).choice([-np.inf, *range(30)], (3, width))
    expected = [
        (row, at) for row in range(3) for at in np.argsort(-scores[row], kind="stable")[:n] if scores[row, at] >= 0
    ]
    assert list(zip(*lists.best(scores, n), strict=True)) == expected


def shop(tastes):
    """Each of 200 customers has favourites among 400 products of falling popularity, and perhaps one of 8 tastes."""
    rng, chances = np.random.default_rng(0), 1 / np.arange(5, 405)
    items = []
    for user in range(200):
        own = chances * np.where(np.arange(400) % 8 == user % 8, tastes, 1)
        drawn = rng.choice(400, 30, p=own / own.sum())
        items.append(np.where(rng.random(30) < 0.3, rng.choice(drawn[:3], 30), drawn))
    return Ratings.of(
        np.repeat(np.arange(200), 30), np.concatenate(items), np.ones(6000), np.arange(6000.0), are_counts=True
    )


@pytest.mark.parametrize(("repeats", "baseline"), [(False, Popularity), (True, Habits)])
@pytest.mark.parametrize(("tastes", "least_gain"), [(1, 1), (40, 1.1)])
def test_the_default_is_no_worse_than_the_baselines_on_later_purchases(repeats, baseline, tastes, least_gain):
    split = evaluation.split(shop(tastes), by_time=True)
    fitted = RecommenderMethod().fit(split.train), baseline(split.train)
    ours, theirs = (evaluation.score(each, split, repeats=repeats).ndcg for each in fitted)
    assert ours >= (1 if repeats else least_gain) * theirs - 1e-3


@pytest.mark.parametrize("repeats", [False, True])
def test_the_figures_of_a_blend_are_those_of_whole_lists(repeats):
    ratings = shop(40)
    blend, split = RecommenderMethod().fit(ratings).blend(repeats), evaluation.split_some(ratings, 200)
    ranker = replace(SvdRanker.fit(split.train), new=blend, repeats=blend)
    ours, plain = (evaluation.score(each, split, repeats=repeats) for each in (ranker, Habits(split.train)))
    assert (blend.ndcg, blend.hit_rate, blend.baseline_ndcg) == pytest.approx(
        (ours.ndcg, ours.hit_rate, plain.ndcg), abs=1e-3
    )


def test_a_split_by_time_hides_whole_orders():
    times = np.repeat([1.0, 2.0], [6, 4])
    split = evaluation.split(
        Ratings.of(np.zeros(10, int), np.arange(10) % 8, np.ones(10), times, are_counts=True), by_time=True
    )
    assert (split.train.matrix.nnz, list(split.again)) == (6, [True, True, False, False])


def test_a_habit_is_how_often_and_not_how_much():
    ratings = Ratings.of(np.zeros(3, int), np.array([0, 1, 1]), np.array([40.0, 1, 1]), are_counts=True)
    found = lists.top(RecommenderMethod().fit(ratings), ratings, ratings.histories(np.array([0])), 2, repeats=True)
    assert list(found.items) == [1, 0]


def test_bought_together_is_the_shrunk_cosine_of_orders():
    grid = np.random.default_rng(0).random((80, 12)) < 0.2
    orders, items = np.nonzero(grid)
    ratings = Ratings.of(orders // 4, items, np.ones(len(items)), None, orders, are_counts=True)
    shared = grid.T.astype(int) @ grid
    expected = (shared > 1) * shared / (np.sqrt(np.outer(shared.diagonal(), shared.diagonal())) + 10)
    related, basket = Related(ratings, Popularity(ratings), True), ratings.history(np.array([2, 5]), np.ones(2))
    assert np.allclose(related.item_affinity(np.arange(12), np.arange(12)), expected)
    assert np.allclose(related.estimate(basket).scores(), expected[2] + expected[5])


def test_biases_are_a_ridge_regression():
    matrix = planted().matrix
    design = np.hstack([np.eye(120)[rows_of(matrix)], np.eye(60)[matrix.indices]])
    expected = np.linalg.solve(design.T @ design + 5 * np.eye(180), design.T @ (matrix.data - matrix.data.mean()))
    assert np.allclose(Biases.fit(planted()).items, expected[120:], atol=1e-3)


def test_the_noise_is_learnt_from_the_expected_squared_error():
    matrix, rng = planted().matrix.astype(np.float32), np.random.default_rng(0)
    users, items = (
        factors._Side(side, np.ones((3, side.shape[0]), np.float32), 2, rng) for side in (matrix, matrix.T.tocsr())
    )
    items.update(users, 0.5)
    found = users.update(items, 0.5)
    (p, p_variance), (q, q_variance) = (
        (side.means[:, at], side.variances[:, at]) for side, at in ((users, rows_of(matrix)), (items, matrix.indices))
    )
    misses = matrix.data - (p * q)[:2].sum(axis=0) - p[2] - q[2]
    of_products = (p_variance * q**2 + q_variance * p**2 + p_variance * q_variance)[:2]
    assert found == pytest.approx(np.sum(misses**2 + p_variance[2] + q_variance[2]) + of_products.sum(), rel=1e-3)


@pytest.mark.parametrize(
    ("means", "chosen"),
    [([0.5, 0.51, 0.5], 2), ([0.7, 0.71, 0.5], 0), ([0.7, 0.9, 0.5], 1), ([0.4, 0.7, 0.5], 1)],
)
def test_only_a_clear_lead_displaces_the_baseline_and_then_the_svd(means, chosen):
    noise = np.random.default_rng(0).normal(0, 0.2, (3, 100))
    assert blending._choose(noise - noise.mean(axis=1, keepdims=True) + np.c_[means]) == chosen


def test_a_list_without_repeats_is_not_expected_to_hold_them():
    ratings = Ratings.of(np.zeros(10, int), np.arange(10) % 8, np.ones(10), np.arange(10.0) // 6, are_counts=True)
    split, one_hit = evaluation.split(ratings, by_time=True), (np.array([0]), np.array([True]))
    assert [evaluation.judge(*one_hit, split, repeats)[1][0] for repeats in (False, True)] == [1 / 2, 1 / 4]


def test_the_reasons_are_the_largest_terms_among_the_liked_items():
    ratings = planted()
    ranker, history, items = SvdRanker.fit(ratings), ratings.matrix[[0]], np.arange(60)
    liked = history.data >= 3
    terms = ranker.item_affinity(history.indices[liked], items) * history.data[liked, None] ** 2
    expected = history.indices[liked][np.argsort(-terms, axis=0)[:2]].T
    assert np.array_equal(lists.reasons(ranker, ratings, history, items), expected)


def test_a_count_weighs_by_its_logarithm():
    ratings = Ratings.of(np.zeros(3, int), np.arange(3), np.array([1.0, 3, 7]), are_counts=True)
    assert list(ratings.scale.strength(ratings.matrix.data)) == [1, 2, 3]
