"""What a result holds. Pages, reports and notebooks all draw these parts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from svdlab.core.arrays import Array
from svdlab.figures.recipe import Recipe
from svdlab.jobs.steps import StepRunner, run_directly

EXPLORER = "Rank explorer"


class Headline(NamedTuple):
    label: str
    value: str
    meaning: str


@dataclass(frozen=True, eq=False)
class Illustration:
    """8-bit pixels, h × w or h × w × channels, at most 1460 wide."""

    pixels: Array
    caption: str = ""


@dataclass(frozen=True, eq=False)
class Listing:
    """A table. Its floats show in the printf style of `formats` for their column, or else of `digits`."""

    frame: pd.DataFrame
    title: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    digits: str = "%.4g"
    index: bool = True

    def html(self, most_rows: int, most_columns: int) -> Markup:
        """Write the first rows and columns, with all text escaped."""

        def cell(value: object, column: object = None) -> Markup:
            if isinstance(value, float):
                shown = "–" if pd.isna(value) else self.formats.get(str(column), self.digits) % value
                return Markup('<td class="number">{}</td>').format(shown)
            return Markup('<td class="number">{}</td>' if isinstance(value, int) else "<td>{}</td>").format(value)

        part, start = self.frame.iloc[:most_rows, :most_columns], int(not self.index)
        names = [part.index.name or "", *part.columns][start:]
        kinds = ["O", *(kind.kind for kind in part.dtypes)][start:]
        head = Markup().join(
            Markup('<th class="{}">{}</th>').format("number" * (kind in "iuf"), name)
            for name, kind in zip(names, kinds, strict=True)
        )
        rows = (Markup().join(map(cell, row[start:], names)) for row in part.itertuples(name=None))
        body = Markup().join(Markup("<tr>{}</tr>").format(row) for row in rows)
        table = '<div class="listing"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>'
        return Markup(table).format(head, body)


# A plain string is a caption, and `Markup` is HTML that is already escaped.
Block: TypeAlias = go.Figure | Illustration | Listing | str
# Blocks from top to bottom. Those in a list stand side by side.
Section: TypeAlias = Sequence[Block | list[Block]]


@dataclass(frozen=True, eq=False)
class Description:
    """All that there is to say of one result. A section is computed only when it is drawn."""

    title: str
    headlines: Sequence[Headline]
    notes: Sequence[str]
    sections: Mapping[str, Callable[[StepRunner], Section]]
    methods: str
    references: Sequence[str]
    recipe: Recipe

    def figures(self) -> dict[str, go.Figure]:
        """Return every chart, by its title."""
        rows = (row for section in self.sections.values() for row in section(run_directly))
        blocks = (block for row in rows for block in (row if isinstance(row, list) else [row]))
        return {block.layout.title.text: block for block in blocks if isinstance(block, go.Figure)}
