"""A small matrix's entries as SymPy's exact numbers. No text ever reaches SymPy: it is given numbers and operations."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from svdlab.core.arrays import Array
from svdlab.formats.tables.expressions import Arithmetic, evaluate, parse_expression, read_expression

LARGEST_DENOMINATOR, MOST_DIGITS, LARGEST_EXPONENT = 1000, 9, 20
LONGEST_POWER_BASE = 60


def exact_entries(values: Array, typed: Iterable[str] = ()) -> Array | None:
    """Take each entry from its `typed` expression, or else recognise it. None unless all are rationals and roots."""
    spelled = {read_expression(text): text for text in typed}
    try:
        entries = [
            evaluate(parse_expression(spelled[value]), _EXACT) if value in spelled else _number(value)
            for value in values.ravel().tolist()
        ]
    except (ValueError, ArithmeticError):
        return None
    return np.array(entries, object).reshape(values.shape) if all(entry.is_algebraic for entry in entries) else None


def _number(value: complex) -> Any:
    return _real(value.real) + sympy.I * _real(value.imag)


def _real(value: float) -> Any:
    """Recognise a short decimal, a simple fraction, or the root of one."""
    if not (value == 0 or 10.0**-LARGEST_EXPONENT <= abs(value) <= 10.0**LARGEST_EXPONENT):
        raise ValueError("too large or too small")
    if float(short := f"{value:.{MOST_DIGITS}g}") == value or (value % 1 == 0 and abs(value) < 2**53):
        return sympy.Rational(*(Fraction(short) if value % 1 else Fraction(value)).as_integer_ratio())
    for power in (1, 2) if abs(value) < LARGEST_DENOMINATOR else ():
        fraction = Fraction(abs(value) ** power).limit_denominator(LARGEST_DENOMINATOR)
        if math.isclose(fraction, abs(value) ** power, rel_tol=1e-15):
            return (1 if value > 0 else -1) * sympy.root(sympy.Rational(*fraction.as_integer_ratio()), power)
    raise ValueError("a rounded decimal")


def _power(base: Any, exponent: Any) -> Any:
    is_small = exponent.is_Rational and max(abs(exponent.p), exponent.q) <= LARGEST_EXPONENT
    if not is_small or len(str(base)) > LONGEST_POWER_BASE or not (base.is_Rational or base.count_ops() < 4):
        raise ValueError("a power that may have too many digits")
    return base**exponent


_EXACT = Arithmetic(
    _number,
    _power,
    {"pi": sympy.pi, "i": sympy.I},
    {"sqrt": sympy.sqrt, "sin": sympy.sin, "cos": sympy.cos, "exp": sympy.exp, "conj": sympy.conjugate},
)
