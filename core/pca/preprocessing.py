"""What is done to counts and spectra before they are centred, in a form that new rows can repeat."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, get_args

import numpy as np

from svdlab.choices.observations import Normalisation
from svdlab.core.arrays import Array
from svdlab.errors import InputError

WINDOW, DEGREE = 15, 2  # of the Savitzky–Golay filter, unless another window is asked for


@dataclass(frozen=True)
class Steps:
    """The steps in their order: normalise, drop variables of a low mean, log₂(x + 1), differentiate, keep the top."""

    normalise: Normalisation | None = None
    min_mean: float | None = None
    log: bool = False
    derivative: int | None = None
    window: int | None = None
    top: int | None = None

    def __post_init__(self) -> None:
        if self.normalise not in (None, *get_args(Normalisation)):
            raise InputError(f"Normalise by {', '.join(get_args(Normalisation))}, not by “{self.normalise}”.")
        if self.derivative not in (None, 1, 2):
            raise InputError(f"The derivative is the first or the second, not {self.derivative}.")
        if self.window is not None and (self.window <= DEGREE or not self.window % 2):
            raise InputError(f"The derivative's window is an odd number from 3 up, not {self.window}.")
        if self.top is not None and self.top < 1:
            raise InputError(f"At least one variable must be kept, not {self.top}.")

    @property
    def given(self) -> dict[str, Any]:
        return {step.name: value for step in fields(self) if (value := getattr(self, step.name))}


NO_STEPS = Steps()


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Fitted steps. `reference` is the mean total or each variable's geometric mean, and `kept` the variables kept."""

    steps: Steps = NO_STEPS
    reference: Array | float = 1.0
    kept: Array | slice = field(default_factory=lambda: slice(None))

    def __call__(self, values: Array) -> Array:
        return self.transformed(self.normalised(values))[:, self.kept]

    def normalised(self, values: Array) -> Array:
        match self.steps.normalise:
            case None:
                return values
            case "snv":
                values = values - values.mean(axis=1, keepdims=True)
                sizes = np.sqrt(np.square(values).sum(axis=1) / max(values.shape[1] - 1, 1))
            case "total":
                sizes = values.sum(axis=1) / self.reference
            case "median-ratio":
                reference = np.asarray(self.reference)
                ratios = values[:, reference > 0] / reference[reference > 0]
                sizes = np.array([np.median(row[row > 0]) if row.any() else 0 for row in ratios])
        if not (sizes > 0).all():
            raise InputError(
                f"Observation {np.argmin(sizes > 0) + 1} is flat or has no positive total, so it cannot be normalised: "
                "leave it out."
            )
        return np.asarray(values / sizes[:, None])

    def transformed(self, values: Array) -> Array:
        if self.steps.log:
            if values.min() < 0:
                raise InputError("The logarithm needs values of 0 or more, and some are negative: do without it.")
            values = np.log2(values + 1)
        if self.steps.derivative:
            from scipy.signal import savgol_filter

            if (window := self.steps.window or WINDOW) > values.shape[1]:
                raise InputError(f"The derivative's window of {window} is wider than the table: choose a smaller one.")
            values = savgol_filter(values, window, DEGREE, self.steps.derivative, axis=1)
        return values


def preprocess(values: Array, steps: Steps) -> tuple[Array, Preprocessor]:
    """Fit the steps to finite observations × variables, and apply them."""
    if not steps.given:
        return values, Preprocessor()
    fitted = Preprocessor(steps, _reference(values, steps.normalise))
    values = fitted.normalised(values)
    kept = np.flatnonzero(values.mean(axis=0) >= (steps.min_mean or -np.inf))
    if not len(kept):
        raise InputError(f"No variable has a mean of {steps.min_mean:g} or more: lower that limit.")
    values = fitted.transformed(values)
    variances = values.var(axis=0)
    kept = kept[variances[kept] > 1e-28 * np.square(values.mean(axis=0))[kept]]
    if not len(kept):
        raise InputError("No variable varies once the table is prepared: do without normalising.")
    kept = np.sort(kept[np.argsort(-variances[kept], kind="stable")[: steps.top]])
    return values[:, kept], replace(fitted, kept=kept)


def _reference(values: Array, normalise: Normalisation | None) -> Array | float:
    if normalise != "median-ratio":
        return float(values.sum(axis=1).mean())
    if values.min() < 0 or not (everywhere := (values > 0).all(axis=0)).any():
        raise InputError("The median of ratios needs counts, and a variable that is never 0: normalise by the total.")
    return np.where(everywhere, np.exp(np.log(np.where(everywhere, values, 1)).mean(axis=0)), 0)
