"""`svdlab.Recommender`."""

from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from pandas.api.types import is_list_like

from svdlab.api.inputs import FilePath, is_path, table_source, tell
from svdlab.api.results import Reportable
from svdlab.api.tables import table_options
from svdlab.choices.recommender import FACTORS, Meaning, RatingsLayout, RecommenderName, Similarity
from svdlab.core.ranks import one_rule
from svdlab.core.recommender.methods import RecommenderMethod
from svdlab.errors import InputError
from svdlab.formats.outputs import save
from svdlab.formats.ratings.arrangement import RatingColumns
from svdlab.formats.ratings.models import RecommenderModel, write_model
from svdlab.formats.source import Source
from svdlab.formats.tables.numbers import as_text
from svdlab.jobs.recommender import fitting, serving
from svdlab.wording import quoted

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
        values: Meaning | None = None,
        **options: Any,
    ) -> Self:
        """Fit to a list or a grid of ratings, purchases or clicks.

        Parameters
        ----------
        ratings : path, DataFrame, array or sparse array
        names : path or DataFrame, optional
            Item ids and their titles.
        layout, user_column, item_column, rating_column, time_column, values : optional
            How the table holds its ratings, where that is not to be detected.
        **options
            As for `read_table`.
        """
        columns = RatingColumns(layout, user_column, item_column, rating_column, time_column, values)
        file = table_source(ratings), table_options(options), columns, None if names is None else table_source(names)
        self._fitted, self._file = (
            fitting.fit(fitting.open_ratings(*file), self._method),
            file if is_path(ratings) else (),
        )
        tell([*self._fitted.data.notes, *self._fitted.notes])
        return self

    def recommend(
        self, user: Any = None, n: int = 10, *, by_rating: bool = False, explain: bool = False
    ) -> pd.DataFrame:
        """List the best n items for a user, for a list of users, or for everybody.

        Returns
        -------
        DataFrame
            With `user`, `item`, `rank` and `rating`; `title` if the items have titles, and `why` with `explain`.
        """
        users = None if user is None else list(map(as_text, user if is_list_like(user) else [user]))
        return _told(serving.top(self._model, users, n, by_rating=by_rating, explain=explain))

    def predict(self, pairs: Any) -> pd.DataFrame:
        """Predict ratings for a path, a DataFrame or a list of (user, item). Returns `user`, `item` and `rating`."""
        table = (
            pairs
            if is_path(pairs) or isinstance(pairs, pd.DataFrame)
            else pd.DataFrame(pairs, columns=["user", "item"])
        )
        asked, notes = fitting.open_pairs(table_source(table), self._model)
        tell(notes)
        return _told(serving.predict(self._model, asked.astype("str")))

    def similar(self, item: Any, n: int = 10) -> pd.DataFrame:
        """List the n items most like one. Returns `item`, `similar`, `rank` and `score`."""
        items, name = self._model.data.items, as_text(item)
        if name not in items:
            raise InputError(f"The model has no item {quoted(name)}: give one of its ids, such as {quoted(items[0])}.")
        others, scores = serving.similar_items(self._model, int(items.get_indexer(pd.Index([name]))[0]), n)
        return pd.DataFrame(
            {"item": name, "similar": items[others], "rank": range(1, len(others) + 1), "score": scores}
        )

    def save(self, path: FilePath) -> None:
        """Write the model as a .npz file, which the page and the commands open too. It holds the ratings."""
        save(path, write_model(self._model))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Open a saved model."""
        loaded, source = cls(), Source.of(path)
        loaded._fitted, loaded._file = fitting.open_model(source), (source,)
        loaded._method = loaded._fitted.method
        return loaded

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


def _told(result: serving.ResultTable) -> pd.DataFrame:
    tell(result.notes)
    return result.table
