"""A tall matrix larger than memory, on Dask. Its parts reduce to a small summary, and the core does the rest.

Workers need svdlab installed, and the input and the output at the same paths as here.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from svdlab.core.arrays import Array
from svdlab.core.engine import svd
from svdlab.core.pca.components import Pca
from svdlab.core.pca.summary import Summary, summarise, triangular, typical_row
from svdlab.core.ranks import RankRule, Spectrum
from svdlab.errors import InputError
from svdlab.formats.source import Source
from svdlab.formats.tables import AUTOMATIC, NamedMatrix, TableOptions, write_csv
from svdlab.formats.tables.factors import factor_frames
from svdlab.formats.tables.table import frame_of, listed, quoted
from svdlab.jobs import observations
from svdlab.jobs.pca import component_names
from svdlab.progress import Progress, stage

try:
    import dask.array as da
    import dask.dataframe as dd
    from dask.base import compute
    from dask.callbacks import Callback
    from dask.delayed import delayed
    from distributed import Client, wait
except ImportError as error:
    raise InputError("--scheduler needs Dask: in svdlab's folder, run pip install '.[distributed]'.") from error

# A part is in memory about three times over while it is read, and a local run holds one for each thread.
PART_BYTES = 64 * 2**20
MOST_THREADS = 4
MOST_COLUMNS = 4000

Compute = Callable[[Any, Progress], Any]


@dataclass(frozen=True, eq=False)
class Parts:
    """A table in parts. `head` is the start of the first."""

    name: str
    frame: Any
    head: pd.DataFrame
    columns: list[str]
    notes: tuple[str, ...]


def check_request(path: Path, output: Path | None, options: TableOptions, in_memory: Mapping[str, object]) -> None:
    """Refuse what cannot be done in parts. `in_memory` holds the command's options that need the whole table."""
    asked = [name for name, value in in_memory.items() if value] + ["A table option"] * (options != AUTOMATIC)
    if asked:
        raise InputError(f"{asked[0]} needs the table in memory: leave it out, or leave out --scheduler.")
    if output and (output.suffix.lower() in (".csv", ".xlsx", ".npz", ".mat") or any(output.glob("*"))):
        raise InputError(f"With --scheduler the output comes in parts, so {output} must be a new or empty folder.")
    if output and output.resolve().is_relative_to(path.resolve()):
        raise InputError(f"{output} would become part of the input {path.name}: choose a folder outside it.")


def pca(
    path: Path,
    columns: Sequence[str] | None,
    fit: Callable[[Summary], Pca],
    scheduler: str,
    folder: Path | None,
    progress: Progress,
) -> tuple[Pca, list[str], list[str]]:
    """The model, its columns, and notes. Rows with gaps and constant columns are left out, as in memory."""
    parts = _open_parts(path, columns)
    with _connected(scheduler) as run:
        summary, rows = _summarise(parts, run, stage(progress, 0, 0.5 if folder else 1))
        if summary.count < 2 or summary.constant.all():
            raise observations.nothing_varies(parts.name)
        notes = observations.left_out(np.compress(summary.constant, parts.columns).tolist(), "constant")
        notes += [observations.dropped(rows, summary.count)] if summary.count < rows else []
        parts = replace(parts, columns=np.compress(~summary.constant, parts.columns).tolist())
        model = fit(summary.of_columns(~summary.constant))
        if folder:
            names = component_names(len(model.eigenvalues))
            _write_products(parts, model.scores, names, folder, run, stage(progress, 0.5, 1))
    return model, parts.columns, [*parts.notes, *notes]


def decompose(
    path: Path, rule: RankRule | None, scheduler: str, folder: Path | None, progress: Progress
) -> tuple[Spectrum, int, list[str]]:
    """The spectrum, the rank kept, and notes. The triangular factor has the matrix's values and V, and U = AVΣ⁻¹."""
    parts = _open_parts(path, keep_row_numbers=True)
    width = len(parts.columns)
    with _connected(scheduler) as run:
        summary, rows = _summarise(parts, run, stage(progress, 0, 0.5 if folder else 1), gaps=False)
        triangle = triangular(summary.bordered(np.zeros(width))[:, 1:])
        factors = svd(triangle, rows)
        spectrum = replace(Spectrum.of(triangle, factors.s), shape=(rows, width))
        rank = (rule and rule.rank(spectrum)) or len(factors.s)
        notes = observations.left_out([name for name in parts.frame.columns if name not in parts.columns], "text")
        if folder:
            kept = factors.truncated(min(rank, spectrum.numerical_rank or 1))
            if len(kept.s) < rank:
                notes.append(f"The factors stop at rank {len(kept.s)}, since the further singular values are zero.")
            frames = factor_frames(kept, NamedMatrix(triangle, column_names=parts.columns))
            to_u = partial(_times, kept.vt.T / np.where(kept.s > 0, kept.s, 1))
            _write_products(parts, to_u, list(frames["U"].columns), folder / "U", run, stage(progress, 0.5, 1))
            for name in "SV":
                (folder / f"{name}.csv").write_bytes(write_csv(frames[name], index=True))
    return spectrum, rank, notes


def _times(right: Array, left: Array) -> Array:
    return np.asarray(left @ right)


def _write_products(
    parts: Parts, product: Callable[[Array], Array], names: list[str], folder: Path, run: Compute, progress: Progress
) -> None:
    """`product` of each part's numbers, beside its text columns, as a Parquet file a part."""
    labels = [name for name, kind in parts.frame.dtypes.items() if kind.kind not in "iuf" and name not in names]
    apply = partial(_product_of, parts.columns, labels, product, names)
    results = parts.frame[labels + parts.columns].map_partitions(apply, meta=apply(parts.head[:0]))
    digits = len(str(results.npartitions))  # so that the files sort in the order of the rows
    named = f"part-{{:0{digits}}}.parquet".format
    run(results.to_parquet(folder.resolve(), name_function=named, compute=False, use_dictionary=False), progress)


def _summarise(parts: Parts, run: Compute, progress: Progress, gaps: bool = True) -> tuple[Summary, int]:
    """The summary of the complete rows, and the number of all rows."""
    width, blocks = len(parts.columns) + 1, parts.frame[parts.columns].to_delayed()
    origin = typical_row(np.nan_to_num(_numbers(parts.head, parts.columns), posinf=0, neginf=0))
    reduced = [delayed(_reduce, nout=2)(block, parts.name, origin, gaps) for block in blocks]
    stacked = da.concatenate([da.from_delayed(factor, (width, width), float) for factor, _ in reduced])
    triangle = da.linalg.tsqr(stacked.rechunk({0: 4 * width}))[1]
    triangle, rows = run(delayed(tuple)([triangle, delayed(sum)([rows for _, rows in reduced])]), progress)
    if not triangle[0, 0]:
        raise InputError(f"{parts.name} has no row without gaps: leave out the columns that are empty.")
    return Summary.from_bordered(triangle, origin), rows


def _reduce(block: pd.DataFrame, name: str, origin: Array, gaps: bool) -> tuple[Array, int]:
    values, triangle = _numbers(block, list(block.columns)), np.zeros((len(origin) + 1,) * 2)
    if not np.isfinite(values).all():
        if (bad := np.isinf(values) if gaps else ~np.isfinite(values)).any():
            column = quoted(block.columns[int(np.argmax(bad.any(axis=0)))])
            raise InputError(f"In {name}, {column} has a cell that is missing or not finite: put a number there.")
        values = values[~np.isnan(values).any(axis=1)]
    if len(values):
        factor = triangular(summarise(values).bordered(origin))
        triangle[: len(factor)] = factor
    return triangle, len(block)


def _product_of(
    columns: list[str], labels: list[str], product: Callable[[Array], Array], names: list[str], block: pd.DataFrame
) -> pd.DataFrame:
    return pd.concat([block[labels], pd.DataFrame(product(_numbers(block, columns)), block.index, names)], axis=1)


def _open_parts(path: Path, columns: Sequence[str] | None = None, *, keep_row_numbers: bool = False) -> Parts:
    """A folder of Parquet files, one Parquet file, or one NPY file."""
    if not path.exists():
        raise InputError(f"{path} does not exist: check the path.")
    with Source(path.name, path).parsing("a folder of Parquet files or a NPY file"):
        frame = _npy_frame(path.resolve()) if path.suffix.lower() == ".npy" else _parquet_frame(path.resolve())
        head = next(head for part in frame.partitions if len(head := _head(part)))
    numeric = [name for name, kind in frame.dtypes.items() if kind.kind in "iuf"]
    if unknown := [name for name in columns or () if name not in numeric]:
        raise InputError(f"{path.name} has no column of numbers {listed(unknown)}: choose from {listed(numeric)}.")
    counters = [] if columns or keep_row_numbers else observations.row_numbers(head)
    chosen = list(dict.fromkeys(columns or (name for name in numeric if name not in counters)))
    if not 0 < len(chosen) <= MOST_COLUMNS:
        raise InputError(
            f"{path.name} has {len(chosen):,} columns of numbers: --scheduler takes 1 to {MOST_COLUMNS:,}."
        )
    return Parts(path.name, frame, head, chosen, tuple(observations.left_out(counters, "row numbers")))


def _numbers(block: pd.DataFrame, columns: list[str]) -> Array:
    return block[columns].to_numpy(float, na_value=np.nan)


def _head(part: Any) -> Any:
    return part.head(1000, compute=False).compute(scheduler="synchronous").copy()


def _parquet_frame(path: Path) -> Any:
    return dd.read_parquet(path, blocksize=PART_BYTES, split_row_groups="adaptive")


def _npy_frame(path: Path) -> Any:
    rows, columns = np.load(path, mmap_mode="r", allow_pickle=False).shape
    step = max(PART_BYTES // (8 * columns), 1)
    return dd.from_map(partial(_npy_rows, path, step), range(0, rows, step), meta=_npy_rows(path, 0, 0))


def _npy_rows(path: Path, step: int, top: int) -> pd.DataFrame:
    """Mapped anew for each part, since the pages of one lasting map would count as memory."""
    rows = np.load(path, mmap_mode="r", allow_pickle=False)[top : top + step].astype(float, casting="same_kind")
    return frame_of(np.asarray(rows)).set_axis(pd.RangeIndex(top, top + len(rows)))


@contextmanager
def _connected(scheduler: str) -> Iterator[Compute]:
    """A function that computes a Dask collection, with progress, on local threads or on a cluster."""
    if scheduler == "local":
        with threadpool_limits(1):
            yield _compute_here
        return
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: check the address, or say local.") from error
    with client:
        yield partial(_compute_on, client)


def _compute_here(collection: Any, progress: Progress) -> Any:
    done = count(1)

    def finished(key: object, result: object, graph: dict[object, object], state: dict[str, Any], _: object) -> None:
        progress(number := next(done), number + sum(len(state[tasks]) for tasks in ("ready", "waiting", "running")))

    with Callback(posttask=finished):
        return compute(collection, scheduler="threads", num_workers=min(os.cpu_count() or 1, MOST_THREADS))[0]


def _compute_on(client: Client, collection: Any, progress: Progress) -> Any:
    """The bar follows the tasks that the scheduler still has to run."""
    future, most = client.compute(collection), 1
    while not future.done():
        left = client.run_on_scheduler(_unfinished)
        most = max(most, left)
        progress(most - left, most)
        with suppress(TimeoutError):
            wait(future, timeout=0.3)
    return future.result()


def _unfinished(dask_scheduler: Any) -> int:
    groups = dask_scheduler.task_groups.values()
    return sum(group.states[state] for group in groups for state in ("waiting", "queued", "processing"))
