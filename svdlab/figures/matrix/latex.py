"""Numbers and matrices as a book prints them."""

import re
from typing import Any

import numpy as np

from svdlab.core.arrays import Array

DIGITS = 5


def is_exact(value: Any) -> bool:
    return hasattr(value, "is_Rational")


def number(value: Any) -> str:
    """An exact number as it is, and any other to five significant digits, so that only zero prints as 0."""
    if is_exact(value):
        return _exact(value)
    real, imaginary = complex(value).real, complex(value).imag
    if not imaginary:
        return _decimal(real)
    return f"{_decimal(real) if real else ''}{'+' * bool(real and imaginary > 0)}{_decimal(imaginary)}i"


def with_decimals(value: Any) -> str:
    """Follow an exact number with its decimals, unless it is whole."""
    return (
        rf"{number(value)} \approx {number(complex(value))}"
        if is_exact(value) and not value.is_Integer
        else number(value)
    )


def matrix(values: Array) -> str:
    """A matrix, or a vector as a column."""
    rows = [" & ".join(map(number, row)) for row in values.reshape(len(values), -1)]
    between = r" \\[0.5em] " if any(r"\frac" in row for row in rows) else r" \\ "
    return rf"\begin{{bmatrix}} {between.join(rows)} \end{{bmatrix}}"


def linear_sum(coefficients: Array, symbols: list[str]) -> str:
    """Write 2x − y + (1 + √2)z, without the terms that are zero."""
    terms = []
    for coefficient, symbol in zip(coefficients, symbols, strict=True):
        if coefficient != 0:
            text = number(coefficient)
            is_sum = coefficient.is_Add if is_exact(coefficient) else bool(np.imag(coefficient))
            text = rf"\left({text}\right)" if is_sum else text[:-1] if symbol and text in ("1", "-1") else text
            terms.append(f"{text} {symbol}".strip())
    return re.sub(r"\+ - ?", "- ", " + ".join(terms)) or "0"


def _decimal(value: float) -> str:
    if value % 1 == 0 and abs(value) < 1e12:
        return str(int(value))
    digits, _, power = f"{value:.{DIGITS}g}".partition("e")
    return rf"{digits} \cdot 10^{{{int(power)}}}" if power else digits


def _exact(value: Any) -> str:
    """Books write 1/√10 where SymPy writes √10/10."""
    import sympy

    fraction, root = value.as_coeff_Mul()
    if root.is_Pow and root.exp == sympy.S.Half and root.base.is_Integer and fraction.q % root.base == 0:
        below = sympy.latex(fraction.q // root.base * root)
        return rf"{'-' * (fraction.p < 0)}\frac{{{abs(fraction.p)}}}{{{below}}}"
    return str(sympy.latex(value))
