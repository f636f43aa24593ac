"""What each rank keeps and loses, and the rules that choose one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar, get_args

import numpy as np

from svdlab.choices import RuleKind
from svdlab.core.arrays import Array, Matrix, is_sparse
from svdlab.errors import InputError

# Shares and values closer than this differ by rounding alone.
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The leading singular values of a matrix. Its Frobenius norm stands in for the rest."""

    values: Array
    norm: float
    shape: tuple[int, int]

    @classmethod
    def of(cls, matrix: Matrix, values: Array) -> "Spectrum":
        return cls(np.asarray(values, float), frobenius_norm(matrix), matrix.shape)

    @property
    def complete(self) -> bool:
        return len(self.values) >= min(self.shape)

    @cached_property
    def errors(self) -> Array:
        """‖A − A_k‖_F / ‖A‖_F for k = 1, 2, …, summed from the small end so that tiny errors stay exact."""
        shares = (self.values / (self.norm or 1)) ** 2
        unseen = 0.0 if self.complete or not self.norm else max(1 - shares.sum(), 0.0)
        errors: Array = np.sqrt(unseen + np.append(np.cumsum(shares[:0:-1])[::-1], 0))
        return errors

    @property
    def energy(self) -> Array:
        """The share of Σσ² that k = 1, 2, … values hold."""
        energy: Array = 1 - self.errors**2
        return energy

    @property
    def plain_shares(self) -> Array:
        """The share of the plain sum Σσ that k = 1, 2, … values hold. Needs a complete spectrum."""
        shares: Array = np.cumsum(self.values) / (self.values.sum() or 1)
        return shares

    @property
    def numerical_rank(self) -> int:
        """How many of the values stand clear of rounding, by the rule of MATLAB and NumPy."""
        return int(np.sum(self.values > self.values[0] * max(self.shape) * np.finfo(float).eps))

    @property
    def condition_number(self) -> float | None:
        """σ₁/σ_min: infinite if the matrix lacks full rank, and None while not all values are known."""
        if self.numerical_rank < len(self.values):
            return np.inf
        return float(self.values[0] / self.values[-1]) if self.complete else None

    @property
    def matrix_rank(self) -> int | None:
        """The rank of the matrix; None while all the known values are above zero and more remain."""
        return None if self.condition_number is None else self.numerical_rank

    def cuts_a_tie(self, rank: int) -> bool:
        """Whether σ_k = σ_{k+1} > 0, so that the best approximation of this rank is not unique."""
        return rank < self.numerical_rank and bool(self.values[rank] >= self.values[rank - 1] * (1 - 1e-9))

    @cached_property
    def noise_threshold(self) -> float:
        """Gavish and Donoho's (2014) optimal hard threshold for unknown noise. Needs a complete spectrum."""
        beta = min(self.shape) / max(self.shape)
        known_noise = np.sqrt(2 * (beta + 1) + 8 * beta / (beta + 1 + np.sqrt(beta**2 + 14 * beta + 1)))
        return float(known_noise / np.sqrt(_marchenko_pastur_median(beta)) * np.median(self.values))


@dataclass(frozen=True)
class RankRule:
    """A `fixed` rank, a share of `energy` to keep, a relative `error` to stay within, or the `noise` threshold."""

    kind: RuleKind
    value: float = 0

    def __post_init__(self) -> None:
        if self.kind not in get_args(RuleKind):
            raise InputError(f"There is no rank rule “{self.kind}”: choose from {', '.join(get_args(RuleKind))}.")
        if self.kind == "fixed" and not self.value >= 1:
            raise InputError(f"The rank must be at least 1, not {self.value}.")
        if self.kind == "energy" and not 0 < self.value <= 1:
            raise InputError(f"The energy is a share above 0 and up to 1, such as 0.99, not {self.value:g}.")
        if self.kind == "error" and not self.value >= 0:
            raise InputError(f"The error bound is a share of 0 or more, such as 0.05, not {self.value:g}.")

    def rank(self, spectrum: Spectrum) -> int | None:
        """The lowest rank that meets the rule, at least 1; None if that takes more values than the spectrum has."""
        match self.kind:
            case "fixed":
                met = np.arange(1, len(spectrum.values) + 1) >= self.value
            case "energy":
                met = spectrum.energy >= self.value - ROUNDING
            case "error":
                met = spectrum.errors <= self.value + ROUNDING
            case "noise":
                if not spectrum.complete:
                    return None
                return max(min(int(np.sum(spectrum.values > spectrum.noise_threshold)), spectrum.numerical_rank), 1)
        if met.any():
            return int(np.argmax(met)) + 1
        return len(spectrum.values) if spectrum.complete else None


def one_rule(values: Mapping[RuleKind, float | None]) -> RankRule | None:
    """Make the rule of the one value that is given, if any."""
    given = [(kind, value) for kind, value in values.items() if value is not None]
    if len(given) > 1:
        names = " and ".join("rank" if kind == "fixed" else kind for kind, _ in given)
        raise InputError(f"Choose the rank in one way, not by both {names}.")
    return RankRule(*given[0]) if given else None


class HasSpectrum(Protocol):
    @property
    def spectrum(self) -> Spectrum: ...


T = TypeVar("T", bound=HasSpectrum)


def extend_to_rank(rule: RankRule, up_to: Callable[[int], T], first: T, most: int | None = None) -> tuple[T, int]:
    """Ask `up_to(ceiling)` for more values than `first` has, until the rule finds its rank.

    The ceilings are few and fixed, so that `up_to` can cache them. They pass `most` only if the rule demands it.
    """
    found, ceiling, side = first, len(first.spectrum.values), min(first.spectrum.shape)
    while not (rank := rule.rank(found.spectrum)):
        higher = side if rule.kind == "noise" or 4 * ceiling > side else 2 * ceiling
        ceiling = min(higher, most) if most and ceiling < most and rule.kind != "noise" else higher
        if rule.kind != "fixed" or ceiling >= min(rule.value, side):
            found = up_to(ceiling)
    return found, rank


def frobenius_norm(matrix: Matrix) -> float:
    """Return ‖A‖_F, summed in float64 and scaled first where squares would overflow or vanish."""
    if is_sparse(matrix) and not (matrix := matrix.tocsr()).has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    entries = np.atleast_2d(matrix.data if is_sparse(matrix) else matrix)
    entries = np.abs(entries) if np.iscomplexobj(entries) else entries
    energy = np.einsum("ij,ij->", entries, entries, dtype=float)
    if 1e-200 < energy < np.inf or not entries.any():
        return float(np.sqrt(energy))
    scale = np.abs(entries).max()
    return float(scale * np.linalg.norm(entries / scale))


def stored_numbers(shape: tuple[int, int], rank: int) -> int:
    """k(m + n + 1): the numbers in the factors."""
    return rank * (sum(shape) + 1)


def break_even_rank(shape: tuple[int, int]) -> int:
    """The highest rank whose factors hold fewer numbers than the matrix."""
    return (shape[0] * shape[1] - 1) // stored_numbers(shape, 1)


def _marchenko_pastur_median(beta: float) -> float:
    """Find the median by the midpoint rule in the angle θ of x = 1 + β − 2√β cos θ, where the density is smooth."""
    edges = np.linspace(0, np.pi, 2001)
    middles = (edges[1:] + edges[:-1]) / 2
    mass = np.append(0, np.cumsum(np.sin(middles) ** 2 / (1 + beta - 2 * np.sqrt(beta) * np.cos(middles))))
    return float(1 + beta - 2 * np.sqrt(beta) * np.cos(np.interp(mass[-1] / 2, mass, edges)))
