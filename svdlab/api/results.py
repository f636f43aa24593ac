"""What every result of the library can do: show itself, give its charts, and write a report."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from svdlab.api.inputs import FilePath
from svdlab.formats.outputs import save

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from svdlab.figures.content import Description


class Reportable(ABC):
    @abstractmethod
    def _describe(self) -> "Description": ...

    def figures(self) -> "dict[str, go.Figure]":
        """Return the charts of this result's page, by title."""
        return self._describe().figures()

    def report(self, path: FilePath) -> None:
        """Write the report, as one HTML file."""
        write_report(self._describe(), path)

    def _repr_html_(self) -> str:
        from svdlab.figures.report import summary_html

        return summary_html(self._describe())


def write_report(described: "Description", path: FilePath) -> None:
    from svdlab.figures.report import report_html

    save(path, report_html(described))
