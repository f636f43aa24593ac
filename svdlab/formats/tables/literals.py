"""Matrices as people type them: NumPy, MATLAB and Mathematica literals, and bitmaps of 0s and 1s."""

import re
from typing import NamedTuple

from svdlab.errors import AmbiguousInput, InputError
from svdlab.formats.tables.expressions import read_expression
from svdlab.formats.tables.numbers import is_missing, is_number
from svdlab.wording import quoted

_OPENING = re.compile(r"\s*(?:\w+\s*=\s*)?(?:(?P<function>[\w.]+)\(\s*)?(?=[\[{])")
_CONSTRUCTOR = re.compile(
    r"(?i)[\w.]*(array|matrix|mat|vector|tensor|constant|dataframe|series|vstack|sparse|sym|svd"
    r"|single|double|(float|int|complex)\d*)"
)
_CLOSING = re.compile(r"[\]}](?:\s*,\s*dtype=[\w.'\"]+)?\s*\)?(?P<transposed>\.?'|\.T)?\s*;?\s*\Z")
_LATEX = re.compile(r"(?s)(.*?)\\begin\{(\w*matrix|array)\}(?:\{[lcr| ]+\})?(.*)\\end\{\2\}(.*)")
# Brackets, spaces, comments, and a line of plain words such as “Exercise 3”.
_LATEX_DECORATION = re.compile(r"(?m)\\(left|right|[bB]igg?[lr]?)\W|\\[,;! ]|%[^\n@]*|^[^\W\d]{3}[\w .:]*$|\s")
# A factor or a sign before the matrix, for which @ stands, or a power or another term after it.
_LATEX_OPERATION = re.compile(r"([-+*\d]|\\cdot|\\times|\\pi|\\([dt]?frac|sqrt)[^=$]*)@|@([-+*/^']|\\cdot|\\times)")
_DECIMAL_COMMAS = re.compile(r"\d,\d+ +[-+]?\d|\d +[-+]?\d+,\d")
_ONE_OR_TWO = re.compile(r"\s*-?\d+,\d+( *; *-?\d+,\d+)+;?\s*")
# Several entries and then one bar. In a table, 1 234|5 and 1,5|2 would be two cells each.
_AUGMENTED = re.compile(r"(?!.*\d,\d|.* \d{3}(\.\d+)?\|)[^\s|]+\s+[^\s|][^|]*\|[^|]+")
_FULL_WIDTH = str.maketrans("，；［］【】（）\u3000", ",;[][]() ")
_CELL = re.compile(r"(?:[^\s,;()]|\((?:[^()]|\([^()]*\))*\)|[()])+")
# Text without brackets is taken for a typed matrix only up to this length.
TYPED_CHARACTERS = 5000
_BITMAP = re.compile(r"\s*[01]{3,}\s+[01][01\s]+")
_DISPLAY = re.compile(r"^\s*(?:1\.0+e[+-]\d+ \*|Columns \d+ through \d+:?)\s*$", re.MULTILINE)
_COMPLEX = re.compile(r"[\d.] ?[+-] ?(?:[\d.]+(?:e[+-]?\d+)?)?[ij]\b")
_PLAIN_COMPLEX = re.compile(r"[+-]?\d+\.?\d*(?:e[+-]?\d\d?)?[+-]\d+\.?\d*(?:e[+-]?\d\d?)?[ij]")
_SPACED_IMAGINARY = re.compile(r"(?<=[\d.)]) +([+-]) +(?=[\d.e+*-]*[ijI]\b)")


class TypedMatrix(NamedTuple):
    """The `entries` as they were typed, and the same as plain `numbers`, in which a complex one has a j."""

    entries: list[list[str]]
    numbers: list[list[str]]


def may_be_typed(start: str) -> bool:
    """Tell from its first characters whether a long text may be a typed matrix."""
    return bool(_OPENING.match(start) or _BITMAP.fullmatch(start) or _DISPLAY.search(start) or _COMPLEX.search(start))


def typed_matrix(name: str, text: str, decimal: str | None) -> TypedMatrix | None:
    """Read a typed matrix; None if the text is no literal and no bitmap."""
    if display := _DISPLAY.search(text[:2000]):
        raise InputError(
            f"{name} holds {quoted(display[0].strip())}, from MATLAB's display: paste mat2str(A), or save a MAT file."
        )
    if _BITMAP.fullmatch(text[:20_000]):
        return TypedMatrix([], bits) if (bits := _bitmap(text)) else None
    if (rows := _typed_rows(name, text.translate(_FULL_WIDTH), decimal)) is None:
        return None
    numbers = [[_entry(cell) or "" for cell in row] for row in rows]
    for number, row in enumerate(rows, 1):
        if "" in numbers[number - 1]:
            bad = row[numbers[number - 1].index("")]
            raise InputError(f"In {name}, {quoted(bad)} in row {number} is not a number: write out each entry.")
        if len(row) != len(rows[0]):
            raise InputError(f"In {name}, row {number} has {len(row)} entries, but row 1 has {len(rows[0])}: mend it.")
    return TypedMatrix(rows, numbers)


def _typed_rows(name: str, text: str, decimal: str | None) -> list[list[str]] | None:
    opening, closing = _OPENING.match(text), _CLOSING.search(text, max(len(text) - 200, 0))
    if "\\begin{" in text and (latex := _LATEX.fullmatch(text)):
        if _LATEX_OPERATION.search(_LATEX_DECORATION.sub("", f"{latex[1][-200:]}@{latex[4][:200]}")):
            raise _not_worked_out(name, "a factor, a power or another term")
        return [re.sub(r"\s", "", line).split("&") for line in latex[3].split("\\\\") if line.strip()]
    if re.match(r"\s*(\w+\s*(=|<-)\s*)?(matrix|rbind|cbind)\(c\(", text):
        raise InputError(f"{name} holds R's code: paste the matrix as R prints it.")
    if opening and closing:
        if opening["function"] and not _CONSTRUCTOR.fullmatch(opening["function"]):
            raise _not_worked_out(name, f"the function {quoted(opening['function'])}")
        rows = _within_brackets(name, text[opening.end() + 1 : closing.start()], decimal)
        if closing["transposed"] == "'":  # in MATLAB, the conjugate transpose
            rows = [[f"conj({cell})" if "j" in (_entry(cell) or "") else cell for cell in row] for row in rows]
        is_even = len(set(map(len, rows))) == 1
        return [list(row) for row in zip(*rows, strict=True)] if closing["transposed"] and is_even else rows
    may_be_matrix = len(text) <= TYPED_CHARACTERS or _COMPLEX.search(text, 0, TYPED_CHARACTERS)
    return _without_brackets(name, text, decimal) if may_be_matrix else None


def _not_worked_out(name: str, operation: str) -> InputError:
    return InputError(f"{name} has {operation} outside its brackets: write out each entry of the result.")


def _ambiguous_commas(name: str, as_separators: str, as_marks: str) -> AmbiguousInput:
    readings = {as_separators: ("decimal", "."), as_marks: ("decimal", ",")}
    return AmbiguousInput(f"In {name}, the commas may separate entries or be decimal marks.", readings)


def _within_brackets(name: str, inner: str, decimal: str | None) -> list[list[str]]:
    if '"' in inner or ":" in inner:
        raise InputError(f"{name} holds names among its brackets, as JSON does: save it as CSV.")
    inner = re.sub(r"Sqrt\[([^\[\]]*)\]", r"sqrt(\1)", inner)
    inner = re.sub(r"(?:#|(?<!\d)%)[^\n]*|\.\.\.[ \t\r]*\n", "", inner).translate(str.maketrans("{}", "[]"))
    if re.search(r"\[\s*\[", inner):
        raise InputError(f"{name} has more than two levels of brackets: a matrix has rows and columns only.")
    if decimal != "." and _DECIMAL_COMMAS.search(inner):
        if not decimal:
            raise _ambiguous_commas(name, "separators", "decimal marks")
        inner = re.sub(r"(?<=\d),(?=\d)", ".", inner)
    if "[" in inner:  # NumPy pads its complex numbers, as in 3. +0.5j
        inner = re.sub(r"(?<=[\d.]) +(?=[+-][\d.]+(?:e[+-]\d+)? *j)|(?<=[\d.]) +(?=j)", "", inner)
    return _cells(re.split(r"[\[\]]" if "[" in inner else r"[;\n]", inner))


def _without_brackets(name: str, text: str, decimal: str | None) -> list[list[str]] | None:
    """Take rows that are separated by semicolons, or that hold an expression. Anything else is an ordinary table."""
    if _ONE_OR_TWO.fullmatch(text) and not decimal:
        raise _ambiguous_commas(name, "a matrix of two columns", "one row with decimal commas")
    rows = _cells(lines := re.split(r"[;\n]", text))
    cells = [cell for row in rows for cell in row]
    if decimal == "," or len(set(map(len, rows))) != 1 or any(_entry(cell) is None for cell in cells):
        return None
    is_one_line = "\n" not in text.strip() and len(rows) > 1 and len(rows[0]) > 1
    ends_rows = len(rows[0]) > 1 and ";" in text and not re.search(r";[ \t]*\S", text)
    has_expression = re.search(r"sqrt|√|\bpi\b|π", text) or _COMPLEX.search(text)
    is_augmented = all(_AUGMENTED.fullmatch(line.strip()) for line in lines if line.strip()) and bool(rows)
    return rows if is_one_line or ends_rows or has_expression or is_augmented else None


def _cells(lines: list[str]) -> list[list[str]]:
    """Cut each line into entries. The one bar in a row of an augmented matrix is none."""
    lines = [line.replace("|", " ") if line.count("|") == 1 else line for line in lines]
    return [cells for line in lines if (cells := _CELL.findall(_SPACED_IMAGINARY.sub(r"\1", line)))]


def _entry(cell: str) -> str | None:
    if _PLAIN_COMPLEX.fullmatch(cell):
        return cell.replace("i", "j")
    if cell.startswith("(") or not (is_number(cell) or (is_missing(cell) and cell.isalpha())):
        return None if (value := read_expression(cell)) is None else repr(value)
    return cell


def _bitmap(text: str) -> list[list[str]] | None:
    lines = [line.strip() for line in text.strip().split("\n")]
    is_padded = len(lines[0]) > 7 or (any(line.startswith("0") for line in lines) and len(set(map(len, lines))) == 1)
    return list(map(list, lines)) if is_padded and not any(" " in x or "\t" in x for x in lines) else None
