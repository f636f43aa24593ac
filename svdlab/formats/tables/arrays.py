"""Files of arrays: NPY, NPZ, MAT and Matrix Market. Each size is checked from the header, and nothing is unpickled."""

import io
import math
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy.io
from scipy import sparse

from svdlab.core.arrays import Matrix, is_sparse
from svdlab.errors import InputError
from svdlab.formats.bundles import check_zip
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.tables.numbers import rough_value
from svdlab.formats.tables.options import TableOptions
from svdlab.formats.tables.table import Table, chosen_sheet, frame_of
from svdlab.wording import quoted

File = Any  # SciPy's stubs leave out the open files that its functions take

KINDS = {"npy": "a NumPy array", "npz": "NumPy arrays", "mat": "a MATLAB file", "mtx": "a Matrix Market file"}
MATLAB_NUMBERS = ("double", "single", "logical", "sparse", "int", "uint")
MOST_PACKING = 1100

_NO_MARKET_NUMBER = rb"(?i)(?<!\S)(?![-+.\de]+(?!\S)|[-+]?(?:nan|inf))\S+"


class Stored(NamedTuple):
    """An array that is not loaded yet. `entries` is None for a dense one."""

    shape: tuple[int, ...]
    load: Callable[[], Matrix]
    entries: int | None = None


def array_names(source: Source, kind: str, limits: Limits) -> list[str]:
    with _opened(source, kind, limits) as arrays:
        return _names(arrays)


def read_array(source: Source, kind: str, options: TableOptions, limits: Limits) -> Table:
    with _opened(source, kind, limits) as arrays:
        name = options.sheet if options.sheet in arrays else None
        name = name or chosen_sheet(source.name, _names(arrays), options.sheet, "numeric array")
        shape, load, entries = arrays[name]
        if sum(side > 1 for side in shape) > 2 or 0 in shape:
            raise InputError(f"{source.name} holds an array of shape {shape}: save one with rows and columns.")
        if entries is not None:
            limits.check("sparse_side", max(shape), source.name)
        limits.check("cells", math.prod(shape) if entries is None else entries, source.name)
        values = load()
    if values.dtype.kind not in "biufc":
        raise InputError(f"{source.name} holds no numbers: save an array of numbers.")
    number = complex if values.dtype.kind == "c" else float
    how = TableOptions(header=False, row_names=False, sheet=name or None)
    if is_sparse(values):
        with source.parsing(KINDS[kind], "table", "zip"):
            if values.format in ("csr", "csc", "bsr"):
                values.check_format()  # SciPy trusts indices, and bad ones would crash it
            cells = sparse.csr_array(values, dtype=number)
        limits.check("cells", cells.nnz, source.name)
        cells.sum_duplicates()
        return Table(source.name, cells, how)
    values = values if values.ndim == 2 else np.atleast_1d(values.squeeze())
    frame = frame_of(values.reshape(len(values), -1).astype(number, copy=False))
    return Table(
        source.name, frame.mask(frame.isin(list(map(rough_value, options.missing)))) if options.missing else frame, how
    )


def _names(arrays: dict[str, Stored]) -> list[str]:
    """Scalars saved beside the data are no choice; matrices come before vectors."""
    names = [name for name, stored in arrays.items() if math.prod(stored.shape) > 1] or list(arrays)
    return sorted(names, key=lambda name: sum(side > 1 for side in arrays[name].shape) != 2)


@contextmanager
def _opened(source: Source, kind: str, limits: Limits) -> Iterator[dict[str, Stored]]:
    with source.parsing(KINDS[kind], "table", "zip"), source.open() as file:
        if kind == "npz":
            check_zip(source, limits)
        yield _market(source.name, file) if kind == "mtx" else {"npy": _npy, "npz": _npz, "mat": _mat}[kind](file)


def _npy(file: File) -> dict[str, Stored]:
    npy = np.lib.format
    shape, _, dtype = (npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0)(file)
    file.seek(0)
    return {"": Stored(shape, partial(npy.read_array, file))} if dtype.kind in "biufc" else {}


def _npz(file: File) -> dict[str, Stored]:
    archive = zipfile.ZipFile(file)
    members = (member for member in archive.namelist() if member.endswith(".npy"))
    arrays = {member[:-4]: stored for member in members for stored in _npy(archive.open(member)).values()}
    if "format.npy" not in archive.namelist() or not {"shape", "data"} <= arrays.keys():
        return arrays
    entries = max(math.prod(stored.shape) for stored in arrays.values())
    shape = tuple(arrays["shape"].load().tolist()) if arrays["shape"].shape == (2,) else (0,)
    return {"": Stored(shape, lambda: sparse.load_npz(_rewound(file)), entries)}


def _market(name: str, file: File) -> dict[str, Stored]:
    """Open a Matrix Market file.

    SciPy needs an exact banner, and silently cuts a number at a sign that it does not expect.
    """
    banner, _, body = file.read().lstrip(b"\xef\xbb\xbf \r\n").partition(b"\n")
    words = re.sub(rb"%+ ?matrix ?market", b"", banner.lower()).replace(b"integer", b"real").split()
    body = re.sub(rb"(?m)^[ \t]*(%.*)?\r?\n", b"", body + b"\n") if b"%" in body or b"\n\n" in body else body
    data = b"%%MatrixMarket " + b" ".join(words) + b"\n" + body
    if body.translate(None, b"0123456789+-.eE \t\r\n") and (bad := re.search(_NO_MARKET_NUMBER, body)):
        cell = quoted(bad[0].decode(errors="replace"))
        raise InputError(f"In {name}, {cell} is not a number as Matrix Market writes them: mend it, as in 1.5e3.")
    rows, columns, entries, layout, *_ = scipy.io.mminfo(io.BytesIO(data))
    load = partial(scipy.io.mmread, io.BytesIO(data), spmatrix=False)
    return {"": Stored((rows, columns), load, entries if layout == "coordinate" else None)}


def _mat(file: File) -> dict[str, Stored]:
    if scipy.io.matlab.matfile_version(file)[0] == 2:
        return _mat_73(file)

    def load(part: File, name: str) -> Matrix:
        return scipy.io.loadmat(_rewound(part), variable_names=[name], spmatrix=False)[name]

    arrays, is_version_4 = {}, scipy.io.matlab.matfile_version(_rewound(file))[0] == 0
    # Variable by variable, since SciPy cannot list a file that holds one of MATLAB's objects.
    for part in [file] if is_version_4 else [part for _, part in scipy.io.matlab.varmats_from_mat(file)]:
        with suppress(TypeError):
            for name, shape, kind in scipy.io.whosmat(_rewound(part)):
                if kind.startswith(MATLAB_NUMBERS) and not name.startswith("__"):
                    # A logical matrix is sparse if it has more cells than zlib could have packed into its bytes.
                    sparse_logical = kind == "logical" and math.prod(shape) > MOST_PACKING * part.seek(0, io.SEEK_END)
                    arrays[name] = Stored(
                        shape, partial(load, part, name), 0 if kind == "sparse" or sparse_logical else None
                    )
    return arrays


def _mat_73(file: File) -> dict[str, Stored]:
    """Version 7.3 is HDF5, with each array transposed and each sparse one as a group of three."""
    import h5py

    arrays: dict[str, Stored] = {}
    datasets: dict[str, Any] = {}

    def load_sparse(name: str, shape: tuple[int, int]) -> Matrix:
        if f"{name}/data" not in datasets:  # all zeros
            return sparse.csc_array(shape)
        parts = (_from_pairs(datasets[f"{name}/{part}"][()]) for part in ("data", "ir", "jc"))
        return sparse.csc_array(tuple(parts), shape=shape)

    def note(name: str, node: Any) -> None:
        is_numeric = np.bytes_(node.attrs.get("MATLAB_class", "")).decode().startswith(MATLAB_NUMBERS)
        # HDF5 can point at other files on the machine, which no upload may do.
        if isinstance(node, h5py.Dataset) and not (node.external or node.is_virtual):
            datasets[name] = node
        if name.startswith("#") or not is_numeric or "MATLAB_empty" in node.attrs:
            return
        if name in datasets:
            arrays[name.replace("/", ".")] = Stored(node.shape[::-1], lambda: _from_pairs(node[()]).T)
        elif "MATLAB_sparse" in node.attrs:
            groups[name] = int(node.attrs["MATLAB_sparse"])

    groups: dict[str, int] = {}
    h5py.File(file).visititems(note)
    for name, rows in groups.items():
        shape = rows, datasets[f"{name}/jc"].size - 1
        entries = max(np.size(datasets.get(f"{name}/{part}", ())) for part in ("data", "ir"))
        arrays[name.replace("/", ".")] = Stored(shape, partial(load_sparse, name, shape), entries)
    return arrays


def _from_pairs(values: Matrix) -> Matrix:
    """Version 7.3 stores a complex number as a record of two reals."""
    return values["real"] + 1j * values["imag"] if values.dtype.names == ("real", "imag") else values


def _rewound(file: File) -> File:
    file.seek(0)
    return file
