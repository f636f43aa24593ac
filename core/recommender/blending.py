"""Weighing the SVD ranker against the plain baselines, on a hold-out of the user's own data."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.recommender import lists
from svdlab.core.recommender.baselines import Habits
from svdlab.core.recommender.evaluation import LIST_LENGTH, Split, is_wanted, judge, split_some
from svdlab.core.recommender.ranker import HABITS_FIRST, Blend, SvdRanker
from svdlab.core.recommender.ratings import Ratings
from svdlab.core.recommender.threads import fit_both
from svdlab.progress import Progress, silent, stage

# With fewer users a hold-out tells nothing, and more would barely move it.
FEWEST_USERS, MOST_USERS = 30, 2000

# With many items fewer users are scored, so that the cost grows only with the ratings; but at least `ENOUGH_USERS`.
SCORES_PER_RATING, ENOUGH_USERS = 200, 600

POPULARITY_SHARES, HABIT_WEIGHTS = (0.0, 0.5, 0.8, 0.95, 1.0), (0.0, 0.25, 1.0, HABITS_FIRST)

# Blends reorder the best items of the ranker and of the baseline, this many of each.
SHORTLIST = 40

# The lead, in standard errors, that is not put down to chance.
CLEAR_LEAD = 2.0


def fit_blended(ratings: Ratings, rank: int, progress: Progress = silent) -> SvdRanker:
    """Fit the ranker, with the blends that did best when a part of the ratings was hidden."""
    blends, ranker = fit_both(
        ratings, partial(_choose_blends, ratings, rank), partial(SvdRanker.fit, ratings, rank), 0.6, progress
    )
    return replace(ranker, new=blends.get(False, ranker.new), repeats=blends.get(True, ranker.repeats))


def _choose_blends(ratings: Ratings, rank: int, progress: Progress) -> dict[bool, Blend]:
    """Choose a blend for lists without repeats and with them, wherever enough users can judge it."""
    affordable = SCORES_PER_RATING * ratings.matrix.nnz // ratings.matrix.shape[1]
    held_out = split_some(ratings, min(max(affordable, ENOUGH_USERS), MOST_USERS))
    if not held_out or len(held_out.users) < FEWEST_USERS:
        return {}
    ranker = SvdRanker.fit(held_out.train, rank, stage(progress, 0, 0.7))
    blends = {}
    for repeats in (False, True) if held_out.again.any() else (False,):
        candidates = [Blend(*each) for each in product(POPULARITY_SHARES, HABIT_WEIGHTS if repeats else [0.0])]
        shortlists = _Shortlists.of(ranker, held_out, repeats, stage(progress, 0.7 + 0.15 * repeats, 1))
        ndcg = np.array([shortlists.ndcg(blend) for blend in candidates])
        if ndcg.shape[1] >= FEWEST_USERS:
            chosen, means, hit_rates = _choose(ndcg), ndcg.mean(axis=1).tolist(), (ndcg > 0).mean(axis=1).tolist()
            found = means[chosen], hit_rates[chosen], means[-1], hit_rates[-1]
            blends[repeats] = Blend(candidates[chosen].popularity, candidates[chosen].habit, ndcg.shape[1], *found)
    return blends


def _choose(ndcg: Array) -> int:
    """Choose a blend from the NDCG of blends × users. The first is the SVD alone, and the last the plain baseline.

    The baseline is chosen unless another is clearly better. Next comes the SVD alone, and only then the best blend.
    """

    def leads(one: int, other: int) -> bool:
        gains = ndcg[one] - ndcg[other]
        return bool(gains.mean() > CLEAR_LEAD * gains.std() / np.sqrt(len(gains)))

    best, baseline = int(ndcg.mean(axis=1).argmax()), len(ndcg) - 1
    if not leads(best, baseline):
        return baseline
    return 0 if leads(0, baseline) and not leads(best, 0) else best


@dataclass(frozen=True, eq=False)
class _Shortlists:
    """For each place in each user's shortlist: the item, the SVD's score, the user's count, and if it was wanted."""

    split: Split
    repeats: bool
    rows: Array
    items: Array
    scores: Array
    counts: Array
    hits: Array

    @classmethod
    def of(cls, ranker: SvdRanker, split: Split, repeats: bool, progress: Progress) -> "_Shortlists":
        train, parts = split.train, []
        for batch in lists.batches(replace(ranker, repeats=Blend()), train, train.histories(split.users), progress):
            scores = batch.scores(repeats=repeats)
            plain = replace(batch, estimates=Habits(train).estimate(batch.histories)).scores(repeats=repeats)
            is_listed = np.zeros(scores.shape, bool)
            is_listed[lists.best(scores, SHORTLIST)] = is_listed[lists.best(plain, SHORTLIST)] = True
            rows, items = np.divmod(np.flatnonzero(is_listed), scores.shape[1])
            counts = batch.histories[rows, items] if repeats else np.zeros(len(rows))
            parts.append((rows + batch.start, items, scores[rows, items], counts))
        rows, items, scores, counts = map(np.concatenate, zip(*parts, strict=True))
        return cls(split, repeats, rows, items, scores, counts, is_wanted(rows, items, split))

    def ndcg(self, blend: Blend) -> Array:
        train, rows, places = self.split.train, self.rows, lists.places(self.rows)
        svd, popular, habit = blend.weights(train, train.histories(self.split.users))
        shape = len(self.split.users), 2 * SHORTLIST
        scores, hits = np.full(shape, -np.inf), np.zeros(shape, bool)
        baseline = popular[rows] * train.item_shares[self.items] + habit[rows] * self.counts
        scores[rows, places], hits[rows, places] = svd * self.scores + baseline, self.hits
        listed = lists.best(scores, LIST_LENGTH)
        return judge(listed[0], hits[listed], self.split, self.repeats)[0]
