"""Order lines with no customer or no SKU, which are most of the lines in some shops' exports."""

from dataclasses import replace

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.formats.ratings import cells
from svdlab.formats.ratings.arrangement import RatingColumns
from svdlab.formats.ratings.products import line_columns
from svdlab.formats.tables import Table
from svdlab.wording import counted, quoted

# A shop's id for all its guests is one of these, and has this many times the lines of the best real customer.
GUEST_IDS, GUEST_EXCESS = "0|guest|gast|anonymous", 3


def with_ids_filled(table: Table, found: RatingColumns) -> Table:
    """Let an order stand for its missing customer, and a product's name for its missing id."""
    if not (found.user and found.item):
        return table
    if found.order and found.order != found.user:
        users, user_ids = cells.ids(table, found.user)
        table = _filled(table, found.user, _without_guests(users, user_ids), user_ids, found.order, "guest ")
    if table.frame[found.item].isna().any():
        names = line_columns(table, found.item, [found.user, found.order, found.rating]).get("titles")
        table = _filled(table, found.item, *cells.ids(table, found.item), names, "") if names else table
    return table


def _without_guests(users: Array, ids: "pd.Index[str]") -> Array:
    lines, may_be_guests = np.bincount(users + 1, minlength=len(ids) + 1)[1:], ids.str.lower().str.fullmatch(GUEST_IDS)
    are_guests = may_be_guests & (lines > GUEST_EXCESS * lines[~may_be_guests].max(initial=0))
    return np.where(np.append(are_guests, False)[users], -1, users)


def _filled(table: Table, column: str, codes: Array, ids: "pd.Index[str]", key: str, prefix: str) -> Table:
    """Fill each gap with the one id that other rows of the same `key` have, or if they have none, with that key."""
    if (codes >= 0).all():
        return table
    keys, key_ids = cells.ids(table, key)
    known = pd.DataFrame({"key": keys, "code": codes})[(codes >= 0) & (keys >= 0)].drop_duplicates()
    stand_ins = np.append(len(ids) + np.arange(len(key_ids)), -1)
    stand_ins[known["key"]] = np.where(known["key"].duplicated(keep=False), -1, known["code"])
    filled = np.where(codes < 0, stand_ins[keys], codes)
    merged, names = pd.factorize(ids.append(prefix + key_ids))
    frame = table.frame.assign(**{column: pd.Categorical.from_codes(np.append(merged, -1)[filled], names)})
    rows = int(np.sum(filled != codes))
    notes = (f"{quoted(key)} stands in where {quoted(column)} has no id: {counted(rows, 'row')}.",) if rows else ()
    return replace(table, cells=frame, notes=(*table.notes, *notes))
