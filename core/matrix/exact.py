"""The steps of the SVD in radicals, wherever the characteristic polynomial's factors are linear or quadratic."""

import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import sympy
from sympy.polys.matrices import DomainMatrix
from sympy.polys.polyerrors import BasePolynomialError

from svdlab.core.arrays import Array
from svdlab.core.matrix.steps import Eigenspace, Elimination, Steps

T = TypeVar("T")

SECONDS = 1.2
DIGITS = 60  # of the roots that have no radicals


class _OutOfTime(BaseException):
    """Not an `Exception`, which SymPy would catch in places."""


def exact_steps(entries: Array, decimals: Steps, seconds: float = SECONDS) -> Steps | None:
    """Redo the steps on SymPy's numbers; None if that takes too long. Roots without radicals keep their `decimals`."""
    try:
        return _within(seconds, lambda: _steps(sympy.Matrix(entries).applyfunc(_simplified), decimals))
    except (_OutOfTime, BasePolynomialError, NotImplementedError):
        return None


def _within(seconds: float, work: Callable[[], T]) -> T:
    """SymPy cannot be cancelled, and signals reach only the main thread, so each of its calls looks at the clock."""
    deadline, before = time.monotonic() + seconds, sys.gettrace()

    def check(*_: object) -> None:
        if time.monotonic() > deadline:
            raise _OutOfTime

    sys.settrace(check)
    try:
        return work()
    finally:
        sys.settrace(before)


def _steps(matrix: Any, decimals: Steps) -> Steps:
    gram = (matrix.H * matrix).expand()
    field = _in_field(gram)
    polynomial = [field.domain.to_sympy(coefficient) for coefficient in field.charpoly()]
    spaces: list[Eigenspace] = []
    done = 0
    for value, count, is_exact in _roots(polynomial):
        spaces += [_eigenspace(matrix, gram, value)] if is_exact else decimals.spaces[done : done + count]
        done += count
    if sum(space.u.shape[1] for space in spaces) == matrix.rows:
        return Steps(_array(matrix), _array(gram), np.array(polynomial), spaces, np.empty((matrix.rows, 0)))
    rest = _eliminate(matrix.H)
    if sum(space.u.shape[1] for space in spaces) + len(rest.lengths) != matrix.rows:
        raise NotImplementedError("a root without radicals is too small for floating point")
    return Steps(_array(matrix), _array(gram), np.array(polynomial), spaces, rest.orthogonal / rest.lengths, rest)


def _roots(coefficients: list[Any]) -> list[tuple[Any, int, bool]]:
    """Each root, from the largest, with its multiplicity and whether it is exact."""
    roots = []
    for factor, count in sympy.Poly(coefficients, sympy.Dummy(), extension=True).factor_list()[1]:
        match factor.monic().all_coeffs():
            case [_, c]:
                roots.append((_simplified(-c), count, True))
            case [_, b, c]:
                root = _root(b**2 - 4 * c)
                roots += [(_simplified((sign * root - b) / 2), count, True) for sign in (1, -1)]
            case _:
                roots += [(sympy.re(root), count, False) for root in factor.nroots(DIGITS, maxsteps=500)]
    return sorted(roots, key=lambda root: -root[0].evalf(DIGITS))


def _eigenspace(matrix: Any, gram: Any, value: Any) -> Eigenspace:
    shifted = gram - value * sympy.eye(gram.rows)
    found = _eliminate(shifted)
    # Av/σ has length 1, so it is Aw over its own length, which keeps the radicals from nesting further.
    images = [_without_fractions((matrix * sympy.Matrix(w)).expand()) for w in found.orthogonal.T if value != 0]
    u = _array(sympy.Matrix.hstack(sympy.zeros(matrix.rows, 0), *(image / _length(image) for image in images)))
    return Eigenspace(value, _root(value), _array(shifted), found.orthogonal / found.lengths, u, found)


def _eliminate(matrix: Any) -> Elimination:
    reduced, pivots = _in_field(matrix).rref()
    rows = reduced.nullspace_from_rref(pivots).to_Matrix().expand()
    solutions = [_without_fractions(rows.row(at).T) for at in range(rows.rows)]
    orthogonal: list[Any] = []
    for vector in solutions:
        for other in orthogonal:
            vector = (vector - other * _simplified(_inner(other, vector) / _inner(other, other))).expand()
        orthogonal.append(_without_fractions(vector))
    return Elimination(
        _array(reduced.to_Matrix().expand()[: max(len(pivots), 1), :]),
        _array(sympy.Matrix.hstack(*solutions)),
        _array(sympy.Matrix.hstack(*orthogonal)),
        np.array([_length(vector) for vector in orthogonal]),
    )


def _in_field(matrix: Any) -> Any:
    """Move to the number field of the entries, in which a zero is always recognised."""
    return DomainMatrix.from_Matrix(matrix, extension=True).to_field()


def _without_fractions(vector: Any) -> Any:
    """Scale by a positive number to whole coefficients with no common factor."""
    coefficients = [term.as_coeff_Mul()[0] for entry in vector for term in sympy.Add.make_args(entry)]
    return (vector / abs(sympy.gcd_list(coefficients))).expand()


def _inner(left: Any, right: Any) -> Any:
    return (left.H * right)[0].expand()


def _length(vector: Any) -> Any:
    return _root(_inner(vector, vector))


def _root(value: Any) -> Any:
    return sympy.sqrtdenest(sympy.sqrt(sympy.expand(value))).expand()


def _simplified(value: Any) -> Any:
    return value if value.is_Rational else sympy.radsimp(value).expand()


def _array(matrix: Any) -> Array:
    return np.array(matrix.tolist(), object).reshape(matrix.shape)
