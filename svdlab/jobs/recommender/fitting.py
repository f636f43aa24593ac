"""From files to a fitted model."""

from dataclasses import replace

import pandas as pd

from svdlab.core.recommender.methods import TEXTBOOK_RULE, Method, space_of
from svdlab.core.recommender.ranker import SvdRanker
from svdlab.errors import InputError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.ratings.arrangement import AS_FOUND, Arrangement
from svdlab.formats.ratings.models import Model, read_model
from svdlab.formats.ratings.reading import NamedRatings, name_columns, read_pairs, read_ratings, unpack, with_titles
from svdlab.formats.saved import HEADER, is_saved_file
from svdlab.formats.source import Source
from svdlab.formats.tables import AUTOMATIC, TableOptions, read_table
from svdlab.progress import Progress, silent

DEFAULT = Method()


def open_ratings(
    source: Source,
    options: TableOptions = AUTOMATIC,
    wishes: Arrangement = AS_FOUND,
    names: Source | None = None,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> NamedRatings:
    """A list or grid of ratings, a zip of MovieLens, or the ratings in a saved model. `names` is a table of titles."""
    source, packed_names = unpack(source, limits=limits)
    if is_model(source):
        data = read_model(source, limits=limits).data
    else:
        options = options if options.transpose else replace(options, row_names=bool(options.row_names))
        keep_text = None if options.transpose else wishes.id_columns
        table = read_table(source, options, keep_text=keep_text, limits=limits, progress=progress)
        data = read_ratings(table, wishes, limits=limits)
        data = replace(data, notes=table.notes + data.notes)
    names = names or packed_names
    return name_items(data, names, limits=limits) if names else data


def name_items(data: NamedRatings, names: Source, *, limits: Limits = COMMAND_LIMITS) -> NamedRatings:
    return with_titles(data, read_table(names, TableOptions(row_names=False), keep_text=name_columns, limits=limits))


def is_model(source: Source) -> bool:
    """A cut model has lost its directory, but still starts with its header's name."""
    with source.open() as file:
        return f"{HEADER}.npy".encode() in file.read(64) or is_saved_file(source)


def open_model(source: Source, names: Source | None = None, *, limits: Limits = COMMAND_LIMITS) -> Model:
    if not is_model(source):
        raise InputError(f"{source.name} is not a saved model: make one with svdlab recommend fit.")
    model = read_model(source, limits=limits)
    return replace(model, data=name_items(model.data, names, limits=limits)) if names else model


def open_pairs(
    source: Source,
    model: Model,
    options: TableOptions = AUTOMATIC,
    wishes: Arrangement = AS_FOUND,
    *,
    limits: Limits = COMMAND_LIMITS,
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The users and items to predict for, and the reader's notes. A first row of the model's ids is no header."""
    options = replace(options, row_names=False)
    table = read_table(source, options, keep_text=wishes.id_columns, limits=limits)
    user, item = [*table.frame.columns, ""][:2]
    if options.header is None and table.how.header and (user in model.data.users or item in model.data.items):
        table = read_table(source, replace(options, header=False), keep_text=wishes.id_columns, limits=limits)
    return read_pairs(table, wishes), table.notes


def fit(data: NamedRatings, method: Method = DEFAULT, *, progress: Progress = silent) -> Model:
    recommender, notes = method.fit(data.ratings, progress), tuple[str, ...]()
    rule = method.rank or (TEXTBOOK_RULE if method.name == "svd-space" else None)
    if rule and (space := space_of(recommender)):
        notes = rule.notes(rank := space.vectors.shape[1])
        if rule.kind != "fixed" and not rule.rank(space.spectrum):
            notes += (f"The rule stops at rank {rank}, with {space.spectrum.energy[-1]:.0%} of the energy.",)
    return Model(data, method, recommender, notes)


def default_space(data: NamedRatings, *, progress: Progress = silent) -> SvdRanker:
    """Item vectors and a spectrum, to show beside a method that has none."""
    return SvdRanker.fit(data.ratings, progress=progress)
