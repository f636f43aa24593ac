"""Parquet."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from svdlab.choices import Role
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.tables.columns import assemble, kept_as_text
from svdlab.formats.tables.layout import Layout
from svdlab.formats.tables.options import KeepText, TableOptions
from svdlab.formats.tables.table import Table, column_names


def read_parquet(source: Source, options: TableOptions, keep_text: KeepText | None, limits: Limits) -> Table:
    with source.parsing("Parquet", "table"), source.open() as file:
        facts = pq.read_metadata(file)
        groups = [facts.row_group(index) for index in range(facts.num_row_groups)]
        values = sum(group.column(index).num_values for group in groups for index in range(group.num_columns))
        limits.check("cells", values, source.name)
        limits.check("unpacked_bytes", sum(group.total_byte_size for group in groups), source.name)
        # Text that repeats is stored once, and must stay so: spelled out, it could take a thousand times the memory.
        stored = pq.ParquetFile(file, read_dictionary=facts.schema.names).read()
        limits.check("unpacked_bytes", sum(map(_spelled_out_bytes, stored.columns)), source.name)
        stored, index = _with_index(stored)
        headings = stored.column_names  # Arrow builds this list anew on each use
        order = sorted(range(len(headings)), key=lambda at: headings[at] not in index)
        body = pd.DataFrame({to: _plain(stored.column(at)).to_pandas() for to, at in enumerate(order)}, copy=False)
    body.index = pd.RangeIndex(1, len(body) + 1)
    names = ["" if headings[at].startswith("__index_level_") else headings[at] for at in order]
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
    levels: list[tuple[str, Role]] = [(name, "name") for name in layout.names[: len(index)]]
    how = TableOptions(
        decimal=options.decimal, text_columns=options.text_columns, missing=options.missing, roles=tuple(levels)
    )
    table = assemble(source.name, body, layout, how, kept_as_text(source.name, layout, options, keep_text))
    return replace(table, how=replace(table.how, skip_rows=None))


def _with_index(stored: pa.Table) -> tuple[pa.Table, list[str]]:
    """Return the table with pandas' index as columns, and their names. pandas saves a range as its two ends alone."""
    names = []
    for level in (stored.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(level, str):
            names.append(level)
        elif level["name"] or (level["start"], level["step"]) != (0, 1):
            names.append(str(level["name"] or "__index_level_0__"))
            stored = stored.append_column(names[-1], pa.array(level["start"] + level["step"] * np.arange(len(stored))))
    return stored, names


def _spelled_out_bytes(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type) or not _is_text_or_bytes(column.type.value_type):
        return 0
    return sum(pc.sum(pc.binary_length(part.dictionary).take(part.indices)).as_py() or 0 for part in column.chunks)


def _is_text_or_bytes(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Make numbers or text of a column. Lists, records and bytes are as Python prints them."""
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return column
    if pa.types.is_dictionary(kind) and kind.value_type in (pa.string(), pa.large_string()):
        repeats = 2 * sum(len(part.dictionary) for part in column.chunks) < len(column)
        return column if repeats else column.cast(pa.large_string())
    try:
        return column.cast(pa.float64() if pa.types.is_decimal(kind) else pa.large_string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return pa.array(None if cell is None else str(cell) for cell in column.to_pylist())
