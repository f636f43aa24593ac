"""A small matrix's worked solution, a student's answer to it, and exercises."""

import numpy as np

from svdlab.core.arrays import Array, dense
from svdlab.core.matrix import answers, exercises
from svdlab.core.matrix.steps import Steps, in_decimals
from svdlab.errors import InputError
from svdlab.formats.source import Source
from svdlab.formats.tables import Table, read_table
from svdlab.jobs.matrix import MatrixDecomposition

LONGEST_SIDE, LONGEST_EXACT_SIDE = 20, 8


def work_out(table: Table, decomposition: MatrixDecomposition) -> Steps:
    """Give the steps exactly where that is possible and quick, and otherwise in decimals."""
    matrix, norm = dense(decomposition.matrix.values), decomposition.spectrum.norm
    if norm and not 1e-150 < norm < 1e150:
        raise InputError("These entries are too large or too small to square: scale the matrix to see the steps.")
    decimals = in_decimals(matrix, decomposition.factors)
    if max(matrix.shape) > LONGEST_EXACT_SIDE:
        return decimals
    from svdlab.core.matrix.exact import exact_steps
    from svdlab.formats.tables.exact import exact_entries

    entries = exact_entries(matrix, table.typed)
    return decimals if entries is None else exact_steps(entries, decimals) or decimals


def check_answer(
    decomposition: MatrixDecomposition, u: str, sigma: str, v: str, v_is_transposed: bool = False
) -> list[answers.Finding]:
    """Check typed factors. Σ may be just its diagonal."""
    left, middle, right = _typed("U", u), _typed("Σ", sigma), _typed("V", v)
    right = right.conj().T if v_is_transposed else right
    shape = left.shape[1], right.shape[1]
    if 1 in middle.shape and middle.shape != shape and middle.size <= min(shape):
        diagonal, middle = middle.ravel(), np.zeros(shape, middle.dtype)
        middle[np.diag_indices(len(diagonal))] = diagonal
    return answers.check_answer(dense(decomposition.matrix.values), left, middle, right)


def exercise(seed: int) -> str:
    """A matrix with a tidy answer, as it would be typed."""
    return f"[{'; '.join(' '.join(map(str, row)) for row in exercises.exercise(seed))}]"


def _typed(name: str, text: str) -> Array:
    text = text if any(bracket in text for bracket in "[{") else f"[{text}]"
    table = read_table(Source(name, text.encode()), allow_complex=True)
    if max(table.shape) > LONGEST_SIDE:
        raise InputError(f"{name} has more than {LONGEST_SIDE} rows or columns: check it.")
    return table.numbers(gaps=False)
