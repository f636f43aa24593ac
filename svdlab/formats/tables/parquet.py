"""Parquet."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.tables.columns import assemble, kept_as_text
from svdlab.formats.tables.layout import Layout
from svdlab.formats.tables.options import KeepText, TableOptions
from svdlab.formats.tables.table import Table, column_names


def read_parquet(source: Source, options: TableOptions, keep_text: KeepText | None, limits: Limits) -> Table:
    with source.parsing("Parquet"), source.open() as file:
        parquet = pq.ParquetFile(file)
        facts = parquet.metadata
        groups = [facts.row_group(index) for index in range(facts.num_row_groups)]
        values = sum(group.column(index).num_values for group in groups for index in range(group.num_columns))
        limits.check("cells", values, source.name)
        limits.check("unpacked_bytes", sum(group.total_byte_size for group in groups), source.name)
        stored = parquet.read()
        # pandas saves an index as the last columns, and calls one that has no name __index_level_0__.
        index = [name for name in (stored.schema.pandas_metadata or {}).get("index_columns", []) if type(name) is str]
        order = sorted(range(stored.num_columns), key=lambda at: stored.column_names[at] not in index)
        body = pd.DataFrame({to: _plain(stored.column(at)).to_pandas() for to, at in enumerate(order)}, copy=False)
    body.index = pd.RangeIndex(1, len(body) + 1)
    names = ["" if name.startswith("__index_level_") else name for name in (stored.column_names[at] for at in order)]
    layout = Layout(
        top=0,
        body=1,
        left=0,
        names=column_names(names),
        named=frozenset(at for at, name in enumerate(names) if name),
        numeric=frozenset(at for at, kind in enumerate(body.dtypes) if kind.kind in "iuf"),
        row_names=True if options.row_names is None and index else options.row_names,
        notes=(),
    )
    how = TableOptions(decimal=options.decimal, text_columns=options.text_columns)
    table = assemble(source.name, body, layout, how, kept_as_text(source.name, layout, options, keep_text))
    return replace(table, how=replace(table.how, skip_rows=None))


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers or text. Lists, records and bytes become text as Python prints them."""
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return column
    if pa.types.is_nested(kind) or pa.types.is_binary(kind):
        return pa.array(map(str, column.to_pylist()))
    return column.cast(pa.float64() if pa.types.is_decimal(kind) else pa.string())
