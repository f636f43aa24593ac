"""`svdlab.Recommender`."""

from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from pandas.api.types import is_list_like

from svdlab.api.inputs import FilePath, is_path, table_source, tell
from svdlab.api.results import Reportable
from svdlab.api.tables import table_options
from svdlab.choices.recommender import (
    FACTORS,
    Meaning,
    RatingsLayout,
    RecommenderName,
    RelatedBy,
    Similarity,
    SplitKind,
)
from svdlab.core.ranks import one_rule
from svdlab.core.recommender.methods import RecommenderMethod
from svdlab.errors import InputError
from svdlab.formats.outputs import save
from svdlab.formats.ratings.arrangement import DETECTED, RatingColumns
from svdlab.formats.ratings.models import RecommenderModel, write_model
from svdlab.formats.source import Source
from svdlab.formats.tables.numbers import as_text
from svdlab.jobs.recommender import evaluating, fitting, related, serving
from svdlab.jobs.recommender.rules import Allowed, Rules, apply_rules

if TYPE_CHECKING:
    from svdlab.figures.content import Description


class Recommender(Reportable):
    """Predicted ratings and top-N lists. Ids are text, and ids given as numbers count as their text.

    Parameters
    ----------
    method : {"latent", "item-based", "svd-space", "biases", "popularity"}
        The default needs no tuning.
    similarity : {"cosine", "pearson", "euclidean"}
        For item-based and svd-space.
    rank : int, optional
        Of the default's ranker, or of svd-space.
    energy : float, optional
        In place of `rank`, the share of Σσ² that svd-space keeps.
    factors : int
        How many latent factors predict the ratings.
    """

    def __init__(
        self,
        method: RecommenderName = "latent",
        *,
        similarity: Similarity = "cosine",
        rank: int | None = None,
        energy: float | None = None,
        factors: int = FACTORS,
    ) -> None:
        self._method = RecommenderMethod(method, similarity, one_rule({"fixed": rank, "energy": energy}), factors)
        self._fitted: RecommenderModel | None = None
        self._file: tuple[Any, ...] = ()
        self._last_rules: dict[object, Allowed] = {}

    def fit(
        self,
        ratings: Any,
        names: Any = None,
        *,
        layout: RatingsLayout | None = None,
        user_column: str | None = None,
        item_column: str | None = None,
        rating_column: str | None = None,
        time_column: str | None = None,
        order_column: str | None = None,
        values: Meaning | None = None,
        **options: Any,
    ) -> Self:
        """Fit to ratings, orders or clicks.

        Parameters
        ----------
        ratings : path, DataFrame, array or sparse array
        names : path or DataFrame, optional
            Item ids with their names, categories or stock.
        layout, user_column, item_column, rating_column, time_column, order_column, values : optional
            How the table holds its ratings, where that is not to be detected.
        **options
            As for `read_table`.
        """
        columns = RatingColumns(layout, user_column, item_column, rating_column, time_column, order_column, values)
        file = table_source(ratings), table_options(options), columns, _table(names)
        self._fitted = fitting.fit(fitting.open_ratings(*file), self._method)
        self._file = file if is_path(ratings) else ()
        tell([*self._fitted.data.notes, *self._fitted.notes])
        return self

    def recommend(
        self,
        user: Any = None,
        n: int = 10,
        *,
        items: Any = None,
        by_rating: bool = False,
        repeats: bool = False,
        by: RelatedBy | None = None,
        explain: bool = False,
        **rules: Any,
    ) -> pd.DataFrame:
        """List the best n items for a user, for a list of users, for everybody, or for a basket.

        Parameters
        ----------
        items : list, optional
            A basket of ids or names, in place of a user.
        repeats : bool
            Let a list hold what its user has had.
        by : {"orders", "users"}, optional
            What relates items to a basket. Orders, if the model has any.
        **rules
            `exclude` and `stock`, each a path, a DataFrame or a list; `exclude_item` and `exclude_category`, each one
            or a list; and `in_stock=True`, which goes by the items' own column.

        Returns
        -------
        DataFrame
            With `user`, `item` and `rank`, and `rating` and `title` where there are any; `why` with `explain`.
            A basket's list has no `user`, and a `score` in place of `rating`.
        """
        asked, allowed = (_texts(user), _texts(items)), self._allowed(**rules)
        return _told(
            related.for_users_or_basket(
                self._model, *asked, n, by_rating=by_rating, repeats=repeats, by=by, allowed=allowed, explain=explain
            )
        )

    def predict(self, pairs: Any) -> pd.DataFrame:
        """Predict ratings for a path, a DataFrame or a list of (user, item). Returns `user`, `item` and `rating`."""
        if not (is_path(pairs) or isinstance(pairs, pd.DataFrame)):
            pairs = pd.DataFrame(pairs, columns=["user", "item"])
        asked, notes = fitting.open_pairs(table_source(pairs), self._model)
        tell(notes)
        return _told(serving.predict(self._model, asked.astype("str")))

    def similar(
        self, item: Any = None, n: int = 10, *, by: RelatedBy | None = None, explain: bool = False, **rules: Any
    ) -> pd.DataFrame:
        """List what is bought with, or is similar to, an item, a list of items, or every item.

        Takes the rules of `recommend`. Returns `item`, `similar`, `rank` and `score`, and titles where there are any.
        """
        return _told(
            related.similar(self._model, _texts(item), n, by=by, allowed=self._allowed(**rules), explain=explain)
        )

    @staticmethod
    def evaluate(
        ratings: Any, methods: Any = None, *, split: SplitKind | None = None, repeats: bool = False, **reading: Any
    ) -> pd.DataFrame:
        """Score the methods, or those named, on a hidden fifth of the ratings. `reading` is as for `fit`."""
        columns = RatingColumns(*(reading.pop(option, None) for option in DETECTED.as_options()))
        data = fitting.open_ratings(table_source(ratings), table_options(reading), columns)
        tell(data.notes)
        by_time = evaluating.splits_by_time(data, split)
        return _told(evaluating.evaluate(data, _texts(methods) or (), by_time=by_time, repeats=repeats))

    def save(self, path: FilePath) -> None:
        """Write the model as a .npz file, which the page and the commands open too. It holds the ratings."""
        save(path, write_model(self._model))

    @classmethod
    def load(cls, path: FilePath, names: Any = None) -> Self:
        """Open a saved model. `names` brings its items' names, categories or stock up to date."""
        loaded, source = cls(), Source.of(path)
        loaded._fitted, loaded._file = fitting.open_model(source, _table(names)), (source,)
        loaded._method = loaded._fitted.method
        return loaded

    def _allowed(
        self,
        *,
        exclude: Any = None,
        exclude_item: Any = None,
        exclude_category: Any = None,
        in_stock: bool = False,
        stock: Any = None,
    ) -> Allowed:
        named = _texts(exclude_item) or (), _texts(exclude_category) or ()
        is_empty = is_list_like(exclude) and not len(exclude)
        rules = Rules(*named, None if is_empty else _table(exclude), in_stock, _table(stock))
        key = self._model.data, rules  # a shop asks for many lists under the same rules
        if (allowed := self._last_rules.get(key)) is None:
            self._last_rules = {key: (allowed := apply_rules(*key))}
        return allowed

    @property
    def _model(self) -> RecommenderModel:
        if self._fitted is None:
            raise InputError("This recommender has no ratings yet: call fit first.")
        return self._fitted

    def _describe(self) -> "Description":
        from svdlab.figures.recommender import ListSettings, RatingsFile, describe

        return describe(self._model, RatingsFile(*self._file) if self._file else None, ListSettings())

    def _repr_html_(self) -> str:
        return super()._repr_html_() if self._fitted else "Recommender, not fitted yet"


def _texts(values: Any) -> tuple[str, ...] | None:
    return None if values is None else tuple(map(as_text, values if is_list_like(values) else [values]))


def _table(data: Any) -> Source | None:
    """Take a path or a DataFrame as it is, and a list as a column of items."""
    if data is None:
        return None
    return table_source(
        data if is_path(data) or isinstance(data, pd.DataFrame) else pd.DataFrame({"item": _texts(data)})
    )


def _told(result: serving.ResultTable) -> pd.DataFrame:
    tell(result.notes)
    return result.table
