"""From files to a fitted model."""

from dataclasses import replace

import pandas as pd

from svdlab.core.recommender.methods import TEXTBOOK_RULE, RecommenderMethod, space_of
from svdlab.core.recommender.ranker import SvdRanker
from svdlab.errors import InputError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.ratings.arrangement import DETECTED, RatingColumns
from svdlab.formats.ratings.baskets import read_baskets
from svdlab.formats.ratings.models import RecommenderModel, read_model
from svdlab.formats.ratings.products import product_texts
from svdlab.formats.ratings.reading import NamedRatings, read_pairs, read_ratings, with_products
from svdlab.formats.ratings.unpacking import unpack
from svdlab.formats.saved import is_saved_file
from svdlab.formats.source import Source
from svdlab.formats.tables import AUTOMATIC, Table, TableOptions, read_table
from svdlab.jobs.notes import lowered_rank
from svdlab.jobs.steps import StepRunner, run_directly
from svdlab.progress import Progress, silent

DEFAULT = RecommenderMethod()


def open_ratings(
    source: Source,
    options: TableOptions = AUTOMATIC,
    overrides: RatingColumns = DETECTED,
    names: Source | None = None,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
    run: StepRunner = run_directly,
) -> NamedRatings:
    """Open a list, a grid, baskets, a zip, or the ratings in a model. `names` is a table about the items."""
    file, packed_names = run("Unpacking", unpack, source, limits=limits)
    if is_saved_file(file):
        data = run("Opening the model", read_model, file, limits=limits).data
    else:
        table = ratings_table(source, options, overrides, limits=limits, progress=progress, run=run)
        columns = replace(overrides, layout="list") if overrides.layout == "baskets" else overrides
        data = run("Collecting the ratings", read_ratings, table, columns, limits=limits)
    names = names or packed_names
    return run("Naming the items", name_items, data, names, limits=limits) if names else data


def ratings_table(
    source: Source,
    options: TableOptions = AUTOMATIC,
    overrides: RatingColumns = DETECTED,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
    run: StepRunner = run_directly,
) -> Table:
    """Read the table that holds the ratings. Ids stay as they are written, except in a transposed grid."""
    file = run("Unpacking", unpack, source, limits=limits)[0]
    if overrides.layout in (None, "baskets") and not options.transpose:
        is_sure = bool(overrides.layout)
        if baskets := run(
            "Looking for baskets", read_baskets, file, options, is_sure, limits=limits, progress=progress
        ):
            return baskets
    options = options if options.transpose else replace(options, row_names=bool(options.row_names))
    keep_text = None if options.transpose else overrides.id_columns
    return run("Reading the table", read_table, file, options, keep_text=keep_text, limits=limits, progress=progress)


def name_items(data: NamedRatings, names: Source, *, limits: Limits = COMMAND_LIMITS) -> NamedRatings:
    table = read_table(names, TableOptions(row_names=False), keep_text=product_texts, limits=limits)
    return with_products(data, table)


def open_model(source: Source, names: Source | None = None, *, limits: Limits = COMMAND_LIMITS) -> RecommenderModel:
    if not is_saved_file(source):
        raise InputError(f"{source.name} is not a saved model: make one with svdlab recommend fit.")
    model = read_model(source, limits=limits)
    return replace(model, data=name_items(model.data, names, limits=limits)) if names else model


def open_pairs(
    source: Source,
    model: RecommenderModel,
    options: TableOptions = AUTOMATIC,
    overrides: RatingColumns = DETECTED,
    *,
    limits: Limits = COMMAND_LIMITS,
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The users and items to predict for, and the reader's notes. A first row of the model's ids is no header."""
    options = replace(options, row_names=False)
    table = read_table(source, options, keep_text=overrides.id_columns, limits=limits)
    user, item = [*table.frame.columns, ""][:2]
    if options.header is None and table.how.header and (user in model.data.users or item in model.data.items):
        table = read_table(source, replace(options, header=False), keep_text=overrides.id_columns, limits=limits)
    return read_pairs(table, overrides), table.notes


def fit(data: NamedRatings, method: RecommenderMethod = DEFAULT, *, progress: Progress = silent) -> RecommenderModel:
    recommender, notes = method.fit(data.ratings, progress), tuple[str, ...]()
    rule = method.rank or (TEXTBOOK_RULE if method.name == "svd-space" else None)
    if rule and (space := space_of(recommender)):
        notes = lowered_rank(rule, rank := space.vectors.shape[1])
        if rule.kind != "fixed" and not rule.rank(space.spectrum):
            notes += (f"The rule stops at rank {rank}, with {space.spectrum.energy[-1]:.0%} of the energy.",)
    return RecommenderModel(data, method, recommender, notes)


def default_space(data: NamedRatings, *, progress: Progress = silent) -> SvdRanker:
    """Item vectors and a spectrum, to show beside a method that has none."""
    return SvdRanker.fit(data.ratings, progress=progress)
