"""Checking a student's U, Σ and V by the definition, so that any signs and any basis of an eigenspace will do."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from svdlab.core.arrays import Array

Condition = Literal[
    "shapes", "diagonal", "order", "values", "V length", "V angle", "eigenvector", "U length", "U angle", "pair", "sum"
]

EXACT = 1e-9


@dataclass(frozen=True)
class Finding:
    """Whether a condition holds. If not, `place` is where it first fails, from 0, with what is and should be there."""

    condition: Condition
    holds: bool
    place: tuple[int, ...] = ()
    found: float = 0.0
    expected: float = 0.0


def check_answer(matrix: Array, u: Array, sigma: Array, v: Array) -> list[Finding]:
    """Check full, thin or compact factors, in the order in which they are worked out by hand."""
    if len(u) != len(matrix) or len(v) != matrix.shape[1] or sigma.shape != (u.shape[1], v.shape[1]):
        return [Finding("shapes", False)]
    values, count = np.diag(sigma).real, min(sigma.shape)
    true = np.append(np.linalg.svd(matrix, compute_uv=False), np.zeros(v.shape[1]))
    claimed = np.append(values, np.zeros(len(true) - count))
    # Rounding each entry moves a sum of products of unit vectors by at most about this much.
    slack = EXACT + 2 * np.sqrt(max(matrix.shape)) * _rounding(np.append(u, v), fewest_decimals=2)
    value_slack = EXACT * true[0] + np.minimum(_rounding(values, fewest_decimals=1), 0.05 * true + slack * true[0])
    product_slack = slack * true[0] + value_slack[0]
    images = matrix @ v
    moved = np.linalg.norm(matrix.conj().T @ images - v * true[: v.shape[1]] ** 2, axis=0)
    return [
        Finding("shapes", True),
        _compare("diagonal", np.abs(sigma - np.eye(*sigma.shape) * sigma.real), 0, 0),
        _compare("order", values, np.sort(np.abs(values))[::-1], EXACT * true[0]),
        _compare("values", claimed, true, value_slack),
        _compare("V length", np.linalg.norm(v, axis=0), 1, slack),
        _compare("V angle", np.abs(np.triu(v.conj().T @ v, 1)), 0, slack),
        _compare("eigenvector", moved, 0, slack * true[0] ** 2),
        _compare("U length", np.linalg.norm(u, axis=0), 1, slack),
        _compare("U angle", np.abs(np.triu(u.conj().T @ u, 1)), 0, slack),
        _pairs(images[:, :count], u[:, :count] * values, product_slack),
        _compare("sum", np.abs(u @ sigma @ v.conj().T - matrix), 0, product_slack),
    ]


def _pairs(images: Array, scaled: Array, slack: float) -> Finding:
    """Check Av = σu. `expected` is −1 where only the sign is wrong."""
    finding = _compare("pair", np.linalg.norm(images - scaled, axis=0), 0, slack)
    if not finding.holds and np.linalg.norm((images + scaled)[:, finding.place[0]]) <= slack:
        return Finding("pair", False, finding.place, finding.found, -1)
    return finding


def _compare(condition: Condition, found: Array, expected: Array | float, slack: Array | float) -> Finding:
    wrong = np.argwhere(~(np.abs(found - expected) <= slack))
    if not len(wrong):
        return Finding(condition, True)
    place = tuple(wrong[0].tolist())
    return Finding(condition, False, place, float(found[place]), float(np.broadcast_to(expected, found.shape)[place]))


def _rounding(entries: Array, fewest_decimals: int) -> float:
    """Half a unit in the last place of the longest rounded decimal; 0 if the entries are fractions and roots."""
    parts = np.append(entries.real, entries.imag)
    places = [next((count for count in range(9) if round(part, count) == part), 0) for part in parts.tolist()]
    return 0.5 * 10.0 ** -max(places) if max(places) >= fewest_decimals else 0.0
