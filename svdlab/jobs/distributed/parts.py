"""A table in parts, on Dask. Workers need svdlab installed, and the files at the same paths as here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import delayed
from pyarrow import types
from pyarrow.dataset import dataset

from svdlab.core.arrays import Array
from svdlab.core.pca.summary import Summary, summarise, triangular, typical_row
from svdlab.errors import InputError
from svdlab.formats.source import Source
from svdlab.formats.tables import Table
from svdlab.formats.tables.options import TableOptions
from svdlab.formats.tables.roles import MEASURE, TEXT, notes_on
from svdlab.formats.tables.table import frame_of
from svdlab.jobs.distributed.schedulers import Compute
from svdlab.progress import Progress
from svdlab.wording import listed, quoted

PART_BYTES = 64 * 2**20  # a part is in memory about three times over while it is read
MOST_COLUMNS = 4000


@dataclass(frozen=True, eq=False)
class Parts:
    """A table in parts. `frame` is Dask's, and `head` its first rows. `labels` are the columns that describe rows."""

    name: str
    frame: Any
    rows: int
    head: pd.DataFrame
    columns: list[str]
    labels: list[str]
    notes: tuple[str, ...]

    def summary(self, run: Compute, progress: Progress, *, gaps: bool = True) -> Summary:
        """Summarise the complete rows. Without `gaps`, any other is refused."""
        side = len(self.columns) + 1
        origin = typical_row(np.nan_to_num(_numbers(self.head[self.columns]), posinf=0, neginf=0))
        factors = (delayed(_reduced)(part, self.name, origin, gaps) for part in self.frame[self.columns].to_delayed())
        stacked = da.concatenate([da.from_delayed(factor, (side, side), float) for factor in factors])
        triangle = run(da.linalg.tsqr(stacked.rechunk({0: 4 * side}))[1], progress)
        if not triangle[0, 0]:
            raise InputError(f"{self.name} has no row without gaps: leave out the columns that are empty.")
        return Summary.from_bordered(triangle, origin)

    def write_products(
        self, product: Callable[[Array], Array], names: list[str], folder: Path, run: Compute, progress: Progress
    ) -> None:
        """`product` of each part's numbers, beside its labels, as a Parquet file a part."""
        labels = [name for name in self.labels if name not in names]
        apply = partial(_product_of, self.columns, labels, product, names)
        results = self.frame[labels + self.columns].map_partitions(apply, meta=apply(self.head[:0]))
        digits = len(str(results.npartitions))  # so that the files sort in the order of the rows
        named = f"part-{{:0{digits}}}.parquet".format
        run(results.to_parquet(folder.resolve(), name_function=named, compute=False, use_dictionary=False), progress)


def open_parts(path: Path, columns: Sequence[str] | None = None, *, keep_row_numbers: bool = False) -> Parts:
    """A folder of Parquet files, one Parquet file, or one NPY file."""
    if not path.exists():
        raise InputError(f"{path} does not exist: check the path.")
    with Source(path.name, path).parsing("a folder of Parquet files or a NPY file", "table"):
        frame, rows = (_npy_frame if path.suffix.lower() == ".npy" else _parquet_frame)(path.resolve())
        heads = (part.head(1000, compute=False).compute(scheduler="synchronous") for part in frame.partitions)
        head = next(filter(len, heads)).copy()
    numeric = [name for name, kind in frame.dtypes.items() if kind.kind in "iuf"]
    blank = [name for name in numeric if head[name].isna().all()]
    empty = [name for name in blank if not frame[name].count().compute(scheduler="synchronous")]
    if unknown := [name for name in columns or () if name not in numeric]:
        raise InputError(f"{path.name} has no column of numbers {listed(unknown)}: choose from {listed(numeric)}.")
    known = head.drop(columns=[name for name in blank if name not in empty])
    table = Table(path.name, known, TableOptions(header=path.suffix.lower() != ".npy"))
    roles = dict.fromkeys(blank, MEASURE) | (table.matrix_roles if keep_row_numbers else table.roles)
    roles |= {name: MEASURE for name in columns or () if name not in empty}
    chosen = [name for name in dict.fromkeys(columns or numeric) if roles[name].role == "measure"]
    labels = [name for name in frame.columns if roles[name].role in ("name", "group", "time")]
    noted = {name: found for name, found in roles.items() if keep_row_numbers or found.reason != TEXT}
    notes = () if columns else notes_on(noted)
    if not 0 < len(chosen) <= MOST_COLUMNS:
        raise InputError(
            f"{path.name} has {len(chosen):,} columns of numbers: --scheduler takes 1 to {MOST_COLUMNS:,}."
        )
    return Parts(path.name, frame, rows, head, chosen, labels, notes)


def _parquet_frame(path: Path) -> tuple[Any, int]:
    files = list(dataset(path, format="parquet").get_fragments())
    schema = files[0].physical_schema
    for file in files:
        if set(file.physical_schema.names) != set(schema.names):
            raise InputError(f"{file.path} has other columns than {files[0].path}: give all parts the same ones.")
    # pandas' own metadata would bring back column names that are numbers, which Dask cannot select.
    by_number = any(type(name) is not str for name in schema.empty_table().to_pandas().columns)
    options = {"arrow_to_pandas": {"ignore_metadata": True}} if by_number else {}
    # Dask by itself would list other files: those in _temporary/ too, and none that ends in .gzip.
    paths = [file.path for file in files]
    frame = dd.read_parquet(
        paths, parquet_file_extension=None, blocksize=PART_BYTES, split_row_groups="adaptive", **options
    )
    decimals = {column.name: float for column in schema if types.is_decimal(column.type)}
    return frame.astype(decimals) if decimals else frame, sum(file.metadata.num_rows for file in files)


def _npy_frame(path: Path) -> tuple[Any, int]:
    rows, columns = np.load(path, mmap_mode="r", allow_pickle=False).shape
    step = max(PART_BYTES // (8 * columns), 1)
    return dd.from_map(partial(_npy_rows, path, step), range(0, rows, step), meta=_npy_rows(path, 0, 0)), rows


def _npy_rows(path: Path, step: int, top: int) -> pd.DataFrame:
    """Read one part. The file is mapped anew for each, since the pages of one lasting map would count as memory."""
    rows = np.load(path, mmap_mode="r", allow_pickle=False)[top : top + step].astype(float, casting="same_kind")
    return frame_of(np.asarray(rows)).set_axis(pd.RangeIndex(top, top + len(rows)))


def _reduced(part: pd.DataFrame, name: str, origin: Array, gaps: bool) -> Array:
    values, triangle = _numbers(part), np.zeros((len(origin) + 1,) * 2)
    if not np.isfinite(values).all():
        if (bad := np.isinf(values) if gaps else ~np.isfinite(values)).any():
            column = quoted(part.columns[int(np.argmax(bad.any(axis=0)))])
            raise InputError(f"In {name}, {column} has a cell that is missing or not finite: put a number there.")
        values = values[~np.isnan(values).any(axis=1)]
    if len(values):
        factor = triangular(summarise(values).bordered(origin))
        triangle[: len(factor)] = factor
    return triangle


def _product_of(
    columns: list[str], labels: list[str], product: Callable[[Array], Array], names: list[str], part: pd.DataFrame
) -> pd.DataFrame:
    return pd.concat([part[labels], pd.DataFrame(product(_numbers(part[columns])), part.index, names)], axis=1)


def _numbers(part: pd.DataFrame) -> Array:
    return part.astype(float).to_numpy()
