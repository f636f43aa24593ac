"""A matrix and its factors as files for other programs."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy

from svdlab.choices import MATRIX_SUFFIXES
from svdlab.core.arrays import Array
from svdlab.core.engine import Svd
from svdlab.errors import InputError
from svdlab.formats.tables.table import NamedMatrix, Table, frame_of
from svdlab.formats.tables.writing import write_csv, write_xlsx


def check_suffix(suffix: str) -> str:
    if suffix.lower() not in MATRIX_SUFFIXES:
        raise InputError(
            f"Matrices cannot be saved as “{suffix}”: end the name in one of {', '.join(MATRIX_SUFFIXES)}."
        )
    return suffix.lower()


def factor_frames(factors: Svd, matrix: NamedMatrix) -> dict[str, pd.DataFrame]:
    """U, the singular values and V, each with a column for every layer."""
    layers = [f"layer {layer + 1}" for layer in range(len(factors.s))]

    def frame(values: Array, names: Sequence[str] | None) -> pd.DataFrame:
        return pd.DataFrame(values, pd.Index(names or range(1, len(values) + 1), name="name"), layers, copy=False)

    return {
        "U": frame(factors.u, matrix.row_names),
        "S": frame(factors.s[None], ["singular value"]),
        "V": frame(factors.vt.conj().T, matrix.column_names),
    }


def write_factors(factors: Svd, matrix: NamedMatrix, suffix: str) -> bytes:
    """Write the factors. NPZ and MAT hold what NumPy's and MATLAB's own `svd` return."""
    match check_suffix(suffix):
        case ".npz":
            return _arrays({"U": factors.u, "S": factors.s, "Vh": factors.vt}, matrix, ".npz")
        case ".mat":
            return _arrays({"U": factors.u, "S": np.diag(factors.s), "V": factors.vt.conj().T}, matrix, ".mat")
        case ".xlsx":
            return write_xlsx(factor_frames(factors, matrix), index=True)
    return write_csv(pd.concat(factor_frames(factors, matrix), names=["factor"]).reset_index())


def write_matrix(matrix: NamedMatrix, suffix: str) -> bytes:
    if (suffix := check_suffix(suffix)) in (".npz", ".mat"):
        return _arrays({"A": matrix.values}, matrix, suffix)
    frame, index = frame_of(matrix.values), matrix.row_names is not None
    frame = frame.set_axis(list(matrix.column_names), axis=1) if matrix.column_names else frame
    frame = frame.set_axis(list(matrix.row_names)) if matrix.row_names else frame
    if suffix == ".xlsx":
        return write_xlsx({"A": frame}, index=index)
    return write_csv(frame, index=index, header=matrix.column_names is not None)


def write_in_table(table: Table, matrix: NamedMatrix, suffix: str) -> bytes:
    """Write the table with new numbers in place of its matrix. CSV and XLSX keep its other columns as they are."""
    if (suffix := check_suffix(suffix)) in (".npz", ".mat"):
        return write_matrix(matrix, suffix)
    numbers = pd.DataFrame(matrix.values, table.frame.index, table.matrix_columns, copy=False)
    frame = pd.concat([table.frame.drop(columns=numbers.columns), numbers], axis=1)[table.frame.columns]
    if suffix == ".xlsx":
        return write_xlsx({"A": frame}, index=bool(table.how.row_names))
    return write_csv(frame, index=bool(table.how.row_names), header=bool(table.how.header))


def _arrays(arrays: Mapping[str, Any], matrix: NamedMatrix, suffix: str) -> bytes:
    named = {"row_names": matrix.row_names, "column_names": matrix.column_names}
    # Objects become MATLAB's cell arrays, but in NPZ they would be pickled.
    names = {key: np.array(value, object if suffix == ".mat" else str) for key, value in named.items() if value}
    file: Any = io.BytesIO()
    if suffix == ".mat":
        scipy.io.savemat(file, {**arrays, **names}, oned_as="column")
    else:
        np.savez(file, allow_pickle=False, **arrays, **names)
    return bytes(file.getvalue())
