"""The steps by hand, in words and LaTeX, and the verdict on a student's answer."""

from typing import NamedTuple

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.matrix.answers import Condition, Finding
from svdlab.core.matrix.steps import Eigenspace, Elimination, Steps
from svdlab.figures.matrix.latex import is_exact, linear_sum, matrix, number, with_decimals

# Past this side, a decimal eigenvector's own equations would only bury the answer.
DETAILED_SIDE = 4


class Step(NamedTuple):
    title: str
    explanation: str
    formulas: list[str]

    @property
    def latex(self) -> str:
        return "\n".join(rf"\[ {formula} \]" for formula in self.formulas)


def answer(steps: Steps) -> str:
    return rf"A = U \Sigma V^{_star(steps)} = {matrix(steps.u)} {matrix(steps.sigma)} {matrix(steps.v)}^{_star(steps)}"


def precision(steps: Steps) -> str:
    """Say which numbers are exact."""
    if all(space.elimination for space in steps.spaces):
        return "Every step is exact."
    reason = (
        "The polynomial has a factor of degree 3 or more, so its roots and their vectors are in decimals."
        if is_exact(steps.matrix[0, 0])
        else "The steps are in decimals: exact ones need a small matrix of fractions and roots that works out quickly."
    )
    return f"{reason} A decimal some 10¹⁵ times smaller than its neighbours may be a rounded zero."


def worked_steps(steps: Steps) -> list[Step]:
    (m, n), star = steps.matrix.shape, _star(steps)
    gram, powers = f"A^{star} A", [rf"\lambda^{{{power}}}" for power in range(n, 1, -1)] + [r"\lambda", ""]
    starts = np.cumsum([1, *(space.v.shape[1] for space in steps.spaces)])
    spaces = [
        (space, range(start, start + space.v.shape[1])) for space, start in zip(steps.spaces, starts, strict=False)
    ]
    detailed = [(space, places) for space, places in spaces if space.elimination or n <= DETAILED_SIDE]
    found = [
        Step(
            f"Multiply the matrix by its {'conjugate ' * (star == 'H')}transpose",
            "",
            [rf"A = {matrix(steps.matrix)}, \qquad {gram} = {matrix(steps.gram)}"],
        ),
        Step(
            "Write down the characteristic polynomial",
            "",
            [rf"\det(\lambda I - {gram}) = {linear_sum(steps.polynomial, powers)}"],
        ),
        Step(
            "Find its roots",
            "They are the eigenvalues. Their square roots, from the largest, are the singular values.",
            [*(_roots(space, places, min(m, n)) for space, places in spaces), rf"\Sigma = {matrix(steps.sigma)}"],
        ),
        Step(
            "Solve each eigenvector's equations",
            "Row reduction leaves these equations. The vectors of a repeated root are then made orthogonal.",
            [line for space, places in detailed for line in _eigenvectors(space, places, gram)],
        ),
        Step(
            "Normalise the eigenvectors",
            "With length 1 and in the order of their roots, they are the columns of V.",
            [
                *(line for space, at in spaces for line in _normalised(space.elimination, space.v, at, "w", "v")),
                f"V = {matrix(steps.v)}",
            ],
        ),
        Step(
            "Get U from V",
            "Each singular value above zero gives one column.",
            [
                rf"u_{{{at}}} = \frac{{A v_{{{at}}}}}{{\sigma_{{{at}}}}} = {matrix(u)}"
                for space, places in spaces
                for at, u in zip(places, space.u.T, strict=False)
            ]
            + [f"U = {matrix(steps.u)}"] * (not steps.rest.size),
        ),
        Step(
            "Complete the basis",
            f"U needs {m} columns. The rest are unit vectors at right angles to those found so far and to each other.",
            _completion(steps, star) if steps.rest.size else [],
        ),
    ]
    return [step for step in found if step.formulas]


def with_one_sign_changed(steps: Steps) -> str:
    u, sigma, v = (factor.astype(complex) for factor in (steps.u, steps.sigma, steps.v))
    changed = steps.matrix.astype(complex) - 2 * sigma[0, 0] * np.outer(u[:, 0], v[:, 0].conj())
    return rf"U' \Sigma V^{_star(steps)} \approx {matrix(changed)}"


def document(steps: Steps) -> bytes:
    """The whole solution as a LaTeX file."""
    parts = (f"\\subsection*{{{step.title}}}\n{step.explanation}\n{step.latex}" for step in worked_steps(steps))
    top = "\\documentclass{article}\n\\usepackage{amsmath}\n\\setcounter{MaxMatrixCols}{20}\n\\begin{document}"
    return "\n\n".join([top, *parts, rf"\[ {answer(steps)} \]", "\\end{document}\n"]).encode()


def _star(steps: Steps) -> str:
    return "H" if steps.matrix.astype(complex).imag.any() else r"\top"


def _roots(space: Eigenspace, places: range, count: int) -> str:
    values = "".join(rf"\lambda_{{{at}}} = " for at in places) + with_decimals(space.value)
    sigmas = "".join(rf"\sigma_{{{at}}} = " for at in places if at <= count)
    return rf"{values}, \qquad {sigmas}{with_decimals(space.sigma)}" if sigmas else values


def _eigenvectors(space: Eigenspace, places: range, gram: str) -> list[str]:
    system = rf"({gram} - \lambda_{{{places[0]}}} I)\,x = {matrix(space.shifted)} x = 0"
    if not space.elimination:
        return [rf"{system} \;\Rightarrow\; x \approx {matrix(space.v)}"]
    return _solved(system, space.elimination, places, "w")


def _solved(system: str, found: Elimination, places: range, name: str) -> list[str]:
    unknowns = [f"x_{{{at + 1}}}" for at in range(len(found.solutions))]
    equations = r" \\ ".join(f"{linear_sum(row, unknowns)} = 0" for row in found.reduced)
    solved = rf"{system} \;\Rightarrow\; \begin{{cases}} {equations} \end{{cases}}"
    vectors = r",\; ".join(f"{name}_{{{at}}} = {matrix(w)}" for at, w in zip(places, found.orthogonal.T, strict=True))
    if np.array_equal(found.solutions, found.orthogonal):
        return [rf"{solved} \;\Rightarrow\; {vectors}"]
    solutions = r",\; ".join(map(matrix, found.solutions.T))
    return [solved, rf"x = {solutions} \;\overset{{\text{{Gram--Schmidt}}}}{{\longrightarrow}}\; {vectors}"]


def _normalised(found: Elimination | None, units: Array, places: range, name: str, unit: str) -> list[str]:
    return [
        rf"\|{name}_{{{at}}}\| = {number(length)}, \qquad "
        rf"{unit}_{{{at}}} = \frac{{{name}_{{{at}}}}}{{\|{name}_{{{at}}}\|}} = {matrix(vector)}"
        for at, length, vector in zip(places, found.lengths if found else (), units.T, strict=False)
    ]


def _completion(steps: Steps, star: str) -> list[str]:
    found, m = steps.rest_elimination, len(steps.rest)
    places = range(m - steps.rest.shape[1] + 1, m + 1)
    solved = _solved(f"A^{star} x = 0", found, places, "y") if found else []
    return [*solved, *_normalised(found, steps.rest, places, "y", "u"), f"U = {matrix(steps.u)}"]


# What each condition says, and what to say where it fails. i and j count from 1.
VERDICTS: dict[Condition, tuple[str, str]] = {
    "shapes": (
        "The sizes fit",
        "U needs as many rows as A, and V as many rows as A has columns. Σ needs a row for each column of U, and a "
        "column for each column of V.",
    ),
    "diagonal": ("Σ is real and diagonal", "Look at row {i}, column {j} of Σ."),
    "order": (
        "The singular values are not negative, and descend",
        "σ{i} is {found:.6g}, but the value that belongs in that place is {expected:.6g}.",
    ),
    "values": (
        "The singular values are the square roots of the eigenvalues of AᵀA",
        "σ{i} is {found:.6g}, but its square should be the eigenvalue {square:.6g}.",
    ),
    "V length": ("The columns of V have length 1", "Column {i} of V has length {found:.6g}: divide it by that."),
    "V angle": ("The columns of V are orthogonal", "Columns {i} and {j} of V have a dot product of size {found:.4g}."),
    "eigenvector": (
        "Each column of V is an eigenvector of AᵀA for its own σ²",
        "Column {i} of V is not. Check the columns' order, and that you typed V and not Vᵀ.",
    ),
    "U length": ("The columns of U have length 1", "Column {i} of U has length {found:.6g}: divide it by that."),
    "U angle": ("The columns of U are orthogonal", "Columns {i} and {j} of U have a dot product of size {found:.4g}."),
    "pair": ("Each pair has Av = σu", "Column {i} of U is not Av/σ for column {i} of V.{sign}"),
    "sum": ("UΣVᵀ equals A", "The product is off by {found:.4g} in row {i}, column {j}."),
}


def fault(finding: Finding) -> str:
    """Say where a condition fails."""
    places = dict(zip("ij", (at + 1 for at in finding.place), strict=False))
    sign = " Only its sign is wrong: u and v must change sign together." * (finding.expected < 0)
    numbers = {"found": finding.found, "expected": finding.expected, "square": finding.expected * finding.expected}
    return VERDICTS[finding.condition][1].format(**places, **numbers, sign=sign)
