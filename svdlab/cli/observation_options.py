"""The options that `pca` and `cluster` share."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from svdlab.choices.observations import Normalisation, Preset
from svdlab.cli.option_groups import option_group
from svdlab.errors import InputError

if TYPE_CHECKING:
    from svdlab.jobs.observations import Observations
    from svdlab.jobs.observations.preparation import Preparation

PANEL = "Preparing the table"


def _option(meaning: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, help=meaning, rich_help_panel=PANEL, **limits)


@dataclass(frozen=True)
class PreparationOptions:
    """The options as they were typed. Each field is one option of the command."""

    columns: Annotated[str | None, _option("The columns to use, as A,B. By default, all measurements.")] = None
    prepare: Annotated[Preset | None, _option("The usual steps for such data. Other options overrule them.")] = None
    normalise: Annotated[Normalisation | None, _option("Make the observations comparable in size.")] = None
    min_mean: Annotated[float | None, _option("Leave out variables with a lower mean.", min=0)] = None
    log: Annotated[bool | None, _option("Take log2(x + 1).")] = None
    derivative: Annotated[int | None, _option("Take this Savitzky-Golay derivative.", min=1, max=2)] = None
    window: Annotated[int | None, _option("The derivative's window: an odd number, by default 15.", min=3)] = None
    top: Annotated[int | None, _option("Keep this many variables, of the largest variance.", min=1)] = None
    scale: Annotated[bool | None, _option("Standardise each column, as is done without --prepare.")] = None
    pareto: Annotated[bool, _option("Divide each column by the root of its deviation instead.", "--pareto")] = False
    impute: Annotated[bool, _option("Fill missing values, in place of dropping their rows.", "--impute")] = False
    annotations: Annotated[Path | None, _option("A sample sheet, which is joined by name.")] = None
    groups: Annotated[str | None, _option("Each observation's group, as A,A,B; or names, to use theirs.")] = None
    supplementary: Annotated[list[str] | None, _option("A column to show but not analyse. May be repeated.")] = None
    leave_out: Annotated[list[str] | None, _option("A row to leave out, by its name. May be repeated.")] = None

    @property
    def in_memory(self) -> dict[str, object]:
        """The options that need the whole table, by their flags."""
        in_parts = "columns", "scale", "pareto"
        return {f"--{name.replace('_', '-')}": value for name, value in vars(self).items() if name not in in_parts}

    def preparation(self, **more: Any) -> "Preparation":
        from svdlab.formats.tables import read_table
        from svdlab.jobs.observations.preparation import Preparation

        if self.pareto and self.scale is not None:
            raise InputError("--pareto is a scaling of its own: leave out --scale and --no-scale.")
        return Preparation.of(
            self.prepare,
            **{name: getattr(self, name) for name in ("normalise", "min_mean", "log", "derivative", "window", "top")},
            columns=_split(self.columns),
            scale="pareto" if self.pareto else self.scale,
            impute=self.impute,
            sheet=read_table(self.annotations) if self.annotations else None,
            groups="names" if self.groups == "names" else _split(self.groups),
            supplementary=tuple(self.supplementary or ()),
            leave_out=tuple(self.leave_out or ()),
            **more,
        )


prepares_table = option_group("preparing", PreparationOptions)


def advice(data: "Observations") -> list[str]:
    """Name the options that the page would have started with."""
    from svdlab.jobs.observations import recognition

    how, table = data.preparation, data.table
    if how.method != "pca" or how.steps.given:
        return []
    if preset := recognition.preset_for(data.values):
        return [f"These look like {preset}, and were used as they are: --prepare {preset} takes the usual steps."]
    if not (table.how.transpose or how.columns) and recognition.observations_are_columns(table):
        return ["The columns look like the observations, but the rows were used: --transpose swaps them."]
    return []


def _split(names: str | None) -> tuple[str, ...] | None:
    """Split a list of names. One that holds a comma goes in double quotes."""
    return tuple(name.strip() for name in next(csv.reader([names], skipinitialspace=True))) if names else None
