"""Entries such as sqrt(2)/2, 2*pi, 1+2i and \\frac{1}{3}. They are parsed, and never given to `eval`."""

import ast
import cmath
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

LONGEST_ENTRY = 100

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
# From the notations of LaTeX, Mathematica, NumPy and print to Python's.
_SPELLINGS = {
    r"\b(np|numpy|math)\.|\\,": "",
    r"\\sqrt(?:\{([^{}]*)\}|(\d))": r"sqrt(\1\2)",
    r"\\[dt]?frac(?:\{([^{}]*)\}|(\d))(?:\{([^{}]*)\}|(\d))": r"((\1\2)/(\3\4))",
    r"√([\d.]+)": r"sqrt(\1)",
    "√": "sqrt",
    r"\\pi|π|Pi": "pi",
    r"\\cdot|[×·]": "*",
    "−": "-",
    r"\^": "**",
    r"(?<![a-zA-Z])[jI]\b": "i",
    r"(?<=[\d)])(?=sqrt|pi|\()|(?<=[\d.)])(?=i\b)|(?<=\bi)(?=sqrt)": "*",
}


class Arithmetic(NamedTuple):
    """The kind of number that an expression is computed in."""

    number: Callable[[Any], Any]
    power: Callable[[Any, Any], Any]
    constants: Mapping[str, Any]
    functions: Mapping[str, Callable[[Any], Any]]


_FLOATING = Arithmetic(
    complex,
    lambda base, exponent: (base + 0j) ** exponent,  # adding 0j turns −0i into 0i, so that the root of −1 is i
    {"pi": complex(cmath.pi), "i": 1j},
    {
        "sqrt": lambda value: cmath.sqrt(value + 0j),
        "sin": cmath.sin,
        "cos": cmath.cos,
        "exp": cmath.exp,
        "conj": complex.conjugate,
    },
)


def parse_expression(text: str) -> ast.expr:
    for spelling, python in _SPELLINGS.items():
        text = re.sub(spelling, python, text)
    return ast.parse(text, mode="eval").body


def read_expression(text: str) -> float | complex | None:
    """Compute an entry's value; None if it is no expression of numbers, or has no finite value."""
    try:
        value: complex = evaluate(parse_expression(text), _FLOATING) if len(text) <= LONGEST_ENTRY else cmath.nan
    except (SyntaxError, ValueError, ArithmeticError):
        return None
    return None if not cmath.isfinite(value) else value if value.imag else value.real


def evaluate(node: ast.expr, kind: Arithmetic) -> Any:
    match node:
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            return kind.number(number)
        case ast.Name(name) if name in kind.constants:
            return kind.constants[name]
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](evaluate(operand, kind))
        case ast.BinOp(left, ast.Pow(), right):
            return kind.power(evaluate(left, kind), evaluate(right, kind))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](evaluate(left, kind), evaluate(right, kind))
        case ast.Call(ast.Name(name), [argument], []) if name in kind.functions:
            return kind.functions[name](evaluate(argument, kind))
    raise ValueError("not an expression of numbers")
