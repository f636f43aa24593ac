"""Entries such as sqrt(2)/2, 2*pi and \\frac{1}{3}. They are parsed, and never given to `eval`."""

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Any

LONGEST_ENTRY = 100

_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[[float], float]] = {"sqrt": math.sqrt, "sin": math.sin, "cos": math.cos, "exp": math.exp}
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
    r"(?<=[\d)])(?=sqrt|pi|\()": "*",
}


def parse_expression(text: str) -> ast.expr:
    for spelling, python in _SPELLINGS.items():
        text = re.sub(spelling, python, text)
    return ast.parse(text, mode="eval").body


def read_expression(text: str) -> float | None:
    """Compute an entry's value; None if it is no expression of numbers, or has no finite real value."""
    try:
        value = _value(parse_expression(text)) if len(text) <= LONGEST_ENTRY else math.nan
    except (SyntaxError, ValueError, ArithmeticError):
        return None
    return value if math.isfinite(value) else None


def _value(node: Any) -> float:
    match node:
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            return float(number)
        case ast.Name("pi"):
            return math.pi
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_value(operand))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_value(left), _value(right))
        case ast.Call(ast.Name(name), [argument], []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_value(argument))
    raise ValueError("not an expression of numbers")
