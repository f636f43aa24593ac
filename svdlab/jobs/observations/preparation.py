"""The user's choices of how a table becomes observations."""

from dataclasses import dataclass, fields
from typing import Any

from svdlab.choices.observations import METHODS, PRESETS, Method, Preset, Scaling
from svdlab.core.pca.preprocessing import NO_STEPS, Steps
from svdlab.errors import InputError
from svdlab.formats.tables import Table
from svdlab.jobs.observations.annotations import Groups


@dataclass(frozen=True)
class Preparation:
    """How a table becomes observations.

    Without `columns`, all that suit the method are used. `label` and the `supplementary` columns only describe the
    rows. Rows are given by name: `supplementary_rows` are shown but not fitted, and those to `leave_out` are neither.
    """

    columns: tuple[str, ...] | None = None
    scale: Scaling = True
    impute: bool = False
    label: str | None = None
    steps: Steps = NO_STEPS
    method: Method = "pca"
    sheet: Table | None = None
    groups: Groups = None
    supplementary: tuple[str, ...] = ()
    supplementary_rows: tuple[str, ...] = ()
    leave_out: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"The method is one of {', '.join(METHODS)}, not “{self.method}”.")
        if self.scale not in (True, False, "pareto"):
            raise InputError(f"The scale is True, False or “pareto”, not “{self.scale}”.")
        if self.method != "pca" and (self.impute or self.steps.given):
            raise InputError(f"{self.method.upper()} takes the table as it is: do without imputing and preparing.")

    @classmethod
    def of(cls, preset: Preset | None = None, **options: Any) -> "Preparation":
        """Start from a preset. The options, those of `Steps` among them, overrule it unless they are None."""
        if preset and preset not in PRESETS:
            raise InputError(f"The preset is {' or '.join(PRESETS)}, not “{preset}”.")
        given = (PRESETS[preset] if preset else {}) | {name: v for name, v in options.items() if v is not None}
        steps = {step.name: given.pop(step.name) for step in fields(Steps) if step.name in given}
        return cls(steps=Steps(**steps), **given)


USUAL = Preparation()
