"""The download buttons of matrices."""

from collections.abc import Callable, Mapping

from svdlab.choices import MATRIX_SUFFIXES
from svdlab.formats.tables import NamedMatrix, Table
from svdlab.formats.tables.factors import write_matrix
from svdlab.ui import layout
from svdlab.ui.runner import deferred


def matrix_suffix(largest: tuple[int, int]) -> str:
    return layout.table_suffix(largest, [suffix[1:].upper() for suffix in MATRIX_SUFFIXES])


def file_name(table: Table, label: str, suffix: str) -> str:
    return f"{table.source.stem if table.source else 'matrix'}-{label.lower().replace(' ', '-')}{suffix}"


def matrix_downloads(
    table: Table,
    largest: tuple[int, int],
    matrices: Mapping[str, Callable[[], NamedMatrix]],
    write: Callable[[NamedMatrix, str], bytes] = write_matrix,
) -> None:
    """Offer a format, and a button for each matrix, which is made only on a click."""
    suffix = matrix_suffix(largest)
    for label, make in matrices.items():
        layout.download(label, file_name(table, label, suffix), deferred(lambda made: write(made(), suffix), make))
