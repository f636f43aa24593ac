"""The recommender beside Surprise's SVD and EASE: quality on the same splits, and time in process and from a file."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import surprise

import svdlab
from benchmarks.harness import Row, command, timed
from svdlab.core.arrays import Array, Matrix
from svdlab.core.recommender import evaluation, lists
from svdlab.core.recommender.interface import Estimates
from svdlab.core.recommender.methods import RecommenderMethod
from svdlab.core.recommender.ratings import Ratings, rows_of, with_values
from svdlab.formats.source import Source
from svdlab.formats.tables import write_csv
from svdlab.jobs.recommender.fitting import open_ratings
from svdlab.samples.ratings import FILMS, GROCERIES

SETS = {"MovieLens small": "ml-latest-small/ratings.csv", "FilmTrust": "filmtrust/ratings.txt"}
PENALTIES = 10, 30, 100, 300, 1000
SURPRISE = """
import sys, surprise
ratings = surprise.Dataset.load_from_file(sys.argv[1], surprise.Reader(sep=",", skip_lines=1))
surprise.SVD(random_state=0).fit(ratings.build_full_trainset())
"""


@dataclass
class Ease:
    """Steck (2019), on ratings scaled to at most 1, solved on the users' side, which is the shorter here."""

    liked: Matrix
    dual: Array
    high: float

    @classmethod
    def fit(cls, ratings: Ratings, penalty: float) -> "Ease":
        liked = ratings.matrix / ratings.scale.high
        gram = (liked @ liked.T).toarray() + penalty * np.eye(liked.shape[0])
        return cls(liked, np.linalg.solve(gram, liked.toarray()), ratings.scale.high)

    def estimate(self, histories: Matrix, progress: object = None) -> Estimates:
        overlap = with_values(histories, histories.data / self.high) @ self.liked.T
        return Estimates(lambda: overlap.toarray() @ self.dual / (1 - (self.liked * self.dual).sum(axis=0)), None)


def run(data: Path | None) -> Iterator[Row]:
    files = {name: Source.from_path(data / "ratings" / path) for name, path in SETS.items()} if data else {}
    for name, source in (files or {"generated films": FILMS.source}).items():
        yield from _quality(name, evaluation.split(open_ratings(source).ratings))
    yield from _shop(data / "ratings/orders/orders.csv.gz" if data else pd.read_csv(GROCERIES.source.open()))
    with tempfile.TemporaryDirectory() as scratch:
        path, model = Path(scratch, "ratings.csv"), Path(scratch, "model.npz")
        for millions, users, items in (1, 6000, 4000), (10, 70_000, 10_000):
            path.write_bytes(write_csv(_planted(users, items, millions * 1_000_000)))
            seconds, megabytes = command("recommend", "fit", path, "-o", model)
            task, remark = f"`recommend fit`, {millions} million ratings", f"{megabytes:.0f} MB"
            if millions == 1:
                theirs, their_megabytes = command("-c", SURPRISE, path, program=sys.executable)
                yield Row(task, seconds, "Surprise SVD", theirs, f"{remark} against {their_megabytes:.0f}")
            else:
                yield Row(task, seconds, remark=remark)
            seconds, megabytes = command("recommend", "top", model, "-o", Path(scratch, "top.csv"))
            yield Row(f"`recommend top`, {users:,} users × {items:,} items", seconds, remark=f"{megabytes:.0f} MB")

        for users, items, count in (100_000, 500, 200_000), (100_000, 100_000, 200_000), (10**6, 20_000, 2 * 10**6):
            path.write_bytes(write_csv(_planted(users, items, count)))
            seconds, megabytes = command("recommend", "fit", path, "-o", model)
            task = f"`recommend fit`, {count:,} ratings, {users:,} users × {items:,} items"
            yield Row(task, seconds, remark=f"{megabytes:.0f} MB")
        path.write_bytes(write_csv(_planted(6000, 4000, 10**6)))
        yield Row("`recommend evaluate`, a million ratings", command("recommend", "evaluate", path)[0])


def _shop(orders: Path | pd.DataFrame) -> Iterator[Row]:
    for repeats in False, True:
        scores = svdlab.Recommender.evaluate(orders, repeats=repeats)
        remark = f"NDCG@10 {scores['ndcg'].iloc[0]:.3f} against {scores['ndcg'].iloc[-1]:.3f}"
        yield Row(f"Lists of orders{', with repeats' * repeats}", peer=scores["method"].iloc[-1], remark=remark)
    model = svdlab.Recommender().fit(orders)
    basket = list(model.recommend(items=[], n=3)["item"])
    yield Row("A basket's list", timed(lambda: model.recommend(items=basket))[0])
    yield Row("Similar items for all products", timed(model.similar)[0])


def _quality(name: str, split: evaluation.Split) -> Iterator[Row]:
    train = split.train
    seconds, recommender = timed(lambda: RecommenderMethod().fit(train))
    ours, (theirs, rmse) = evaluation.score(recommender, split), _surprise(split)
    yield Row(f"Fit {name}", seconds, "Surprise SVD", theirs, f"RMSE {ours.rmse:.3f} against {rmse:.3f}")
    ndcg, penalty = max((evaluation.score(Ease.fit(train, each), split).ndcg, each) for each in PENALTIES)
    remark = f"NDCG@10 {ours.ndcg:.3f} against {ndcg:.3f}"
    yield Row(f"Lists of {name}", peer=f"EASE, λ = {penalty}, its best on the hidden ratings", remark=remark)
    history = train.history(np.arange(5), np.full(5, train.scale.high))
    yield Row(f"A new user's list, {name}", timed(lambda: lists.top(recommender, train, history, 10))[0])


def _surprise(split: evaluation.Split) -> tuple[float, float]:
    """Seconds to fit, and RMSE."""
    matrix, scale = split.train.matrix, split.train.scale
    table = pd.DataFrame({"user": rows_of(matrix), "item": matrix.indices, "rating": matrix.data})
    train = surprise.Dataset.load_from_df(table, surprise.Reader(rating_scale=(scale.low, scale.high)))
    built: Any = train.build_full_trainset()
    seconds, model = timed(lambda: surprise.SVD(random_state=0).fit(built))
    pairs = zip(split.users[split.rows], split.items, strict=True)
    errors = np.array([model.predict(user, item).est for user, item in pairs]) - split.values
    return seconds, float(np.sqrt(np.mean(errors**2)))


def _planted(users: int, items: int, count: int) -> pd.DataFrame:
    """Five hidden tastes, and items whose popularity has a long tail."""
    rng = np.random.default_rng(0)
    user, item = rng.integers(users, size=count), (items * rng.random(count) ** 2).astype(int)
    taste = sum(rng.standard_normal(users)[user] * rng.standard_normal(items)[item] for _ in range(5))
    stars = (3.5 + 0.3 * taste + rng.normal(0, 0.7, count)).round().clip(1, 5)
    return pd.DataFrame({"user": user, "item": item, "rating": stars})
