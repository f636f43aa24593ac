"""A fitted model as a file: the ratings, their ids, and the arrays of the recommender."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_type_hints

import numpy as np
import pandas as pd
from scipy import sparse

from svdlab.core.arrays import Array
from svdlab.core.recommender import lists
from svdlab.core.recommender.baselines import Biases, Popularity
from svdlab.core.recommender.factors import LatentFactors
from svdlab.core.recommender.interface import Predictor
from svdlab.core.recommender.methods import Latent, RecommenderMethod, space_of
from svdlab.core.recommender.neighbours import ItemBased, SvdSpace
from svdlab.core.recommender.ranker import Blend, SvdRanker
from svdlab.core.recommender.ratings import Lines, Ratings
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.ratings.reading import NamedRatings
from svdlab.formats.saved import SavedFormat
from svdlab.formats.source import Source

FORMAT = SavedFormat("recommender model", 2)

# The fields that are saved of each class. Users' files hold their names as keys, so a renamed one needs `OLD_NAMES`.
FIELDS: dict[type, tuple[str, ...]] = {
    Latent: ("ranker", "factors"),
    SvdRanker: ("vectors", "values", "norm", "popularity", "new", "repeats"),
    Blend: ("popularity", "habit", "users", "ndcg", "hit_rate", "baseline_ndcg", "baseline_hit_rate"),
    LatentFactors: (
        "mean",
        "deviation",
        "items",
        "variances",
        "profiles",
        "centre",
        "fewest",
        "prior",
        "regularisation",
    ),
    ItemBased: ("kind", "baseline"),
    SvdSpace: ("kind", "baseline", "vectors", "values"),
    Biases: ("mean", "items"),
    Popularity: (),
    Lines: ("entries", "times", "orders"),
}
OLD_NAMES = {"regularisation": "stiffness"}
ITEM_TEXTS = "titles", "categories", "stock"
CLASSES = {"latent": Latent, "item-based": ItemBased, "svd-space": SvdSpace, "biases": Biases, "popularity": Popularity}


@dataclass(frozen=True, eq=False)
class RecommenderModel:
    data: NamedRatings
    method: RecommenderMethod
    recommender: Predictor
    notes: tuple[str, ...] = ()


def write_model(model: RecommenderModel) -> bytes:
    data, ratings = model.data, model.data.ratings
    details: dict[str, Any] = {
        "method": model.method.name,
        "similarity": model.method.similarity,
        "are_counts": ratings.are_counts,
        "users": data.users.tolist(),
        "items": data.items.tolist(),
    }
    texts = {key: getattr(data, key) for key in ITEM_TEXTS}
    details |= {key: None if text is None else text.tolist() for key, text in texts.items()}
    arrays = {"ratings": ratings.matrix.data, "indices": ratings.matrix.indices, "indptr": ratings.matrix.indptr}
    optional = {"times": ratings.times} | {
        key: getattr(ratings.lines, field, None) for field, key in _keys(Lines, "lines")
    }
    arrays |= {key: array for key, array in optional.items() if array is not None}
    return FORMAT.pack(details, arrays | _arrays(model.recommender, "model"))


def read_model(source: Source, *, limits: Limits = COMMAND_LIMITS) -> RecommenderModel:
    with FORMAT.unpacked(source, limits) as (details, arrays):
        if "categories" not in details:
            details, arrays = _from_version_1(details, arrays)
        limits.check("ratings", len(arrays["ratings"]), source.name)
        _require(all(array.dtype.kind == "U" or np.isfinite(array).all() for array in arrays.values()))
        users, items = (pd.Index(details[side], dtype="str") for side in ("users", "items"))
        texts: dict[str, Any] = {
            key: pd.Index(details[key], dtype="str") for key in ITEM_TEXTS if details[key] is not None
        }
        matrix = sparse.csr_array((arrays["ratings"], arrays["indices"], arrays["indptr"]), (len(users), len(items)))
        matrix.check_format()
        ratings = Ratings(matrix, bool(details["are_counts"]), arrays.get("times"), _lines(arrays, matrix.nnz))
        _require(users.is_unique and items.is_unique and all(len(text) == len(items) for text in texts.values()))
        _require(matrix.has_canonical_format and (ratings.times is None or ratings.times.shape == (matrix.nnz,)))
        method = RecommenderMethod(details["method"], details["similarity"])
        kind = SvdRanker if ratings.are_counts and method.name == "latent" else CLASSES[method.name]
        recommender: Predictor = _built(kind, "model", arrays, ratings)
        _validate_shapes(recommender, ratings)
        return RecommenderModel(NamedRatings(ratings, users, items, **texts), method, recommender)


def _from_version_1(details: dict[str, Any], arrays: dict[str, Array]) -> tuple[dict[str, Any], dict[str, Array]]:
    """Add what version 2 has: no categories or stock, and blends that leave the lists as they were."""
    path = "model" if details["are_counts"] else "model.ranker"
    blends = _arrays(SvdRanker.new, f"{path}.new") | _arrays(SvdRanker.repeats, f"{path}.repeats")
    return details | {"categories": None, "stock": None}, arrays | blends


def _lines(arrays: Mapping[str, Array], count: int) -> Lines | None:
    saved = {field: arrays[key] for field, key in _keys(Lines, "lines") if key in arrays}
    if not saved:
        return None
    lines = Lines(**saved)
    _require(all(array.shape == (len(lines.entries),) for array in saved.values()))
    _require(lines.entries.dtype.kind == "i" and np.array_equal(np.unique(lines.entries), np.arange(count)))
    _require(lines.orders is None or (lines.orders.dtype.kind == "i" and 0 <= lines.orders.max() < len(lines.orders)))
    return lines


def _keys(kind: type, path: str) -> list[tuple[str, str]]:
    """Pair each saved field with its key in the file."""
    return [(field, f"{path}.{OLD_NAMES.get(field, field)}") for field in FIELDS[kind]]


def _arrays(part: Any, path: str) -> dict[str, Array]:
    if type(part) not in FIELDS:
        return {path: np.asarray(part)}
    inner = (_arrays(getattr(part, field), key) for field, key in _keys(type(part), path))
    return {name: array for arrays in inner for name, array in arrays.items()}


def _built(kind: Any, path: str, arrays: Mapping[str, Array], ratings: Ratings) -> Any:
    if kind not in FIELDS:
        return arrays[path] if kind == Array else arrays[path].item()
    hints = get_type_hints(kind)
    saved = {field: _built(hints[field], key, arrays, ratings) for field, key in _keys(kind, path)}
    return kind(**saved, **{field: ratings for field, hint in hints.items() if hint is Ratings})


def _validate_shapes(recommender: Predictor, ratings: Ratings) -> None:
    """Arrays whose shapes do not agree fail here, and not in the middle of a page."""
    last = np.array([ratings.matrix.shape[1] - 1])
    history = ratings.history(last, ratings.matrix.data[:1])
    _require(recommender.estimate(history).scores().shape == history.shape)
    lists.top(recommender, ratings, history, 1)
    if space := space_of(recommender):
        _require(space.values.ndim == 1 and len(space.values) >= space.vectors.shape[1] > 0)


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("The model's parts do not agree.")
