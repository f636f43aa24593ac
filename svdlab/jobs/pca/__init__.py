"""Principal components of a table, and CA, MCA and FAMD for counts and categories."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svdlab.choices.observations import Rotation
from svdlab.core.arrays import Array
from svdlab.core.pca import categories, components, diagnostics
from svdlab.core.pca.components import PcaModel
from svdlab.core.pca.diagnostics import Distances
from svdlab.core.pca.outliers import OutlierLimits, outlier_limits
from svdlab.core.pca.rotation import varimax
from svdlab.core.ranks import RankRule
from svdlab.errors import InputError
from svdlab.formats.tables import Table
from svdlab.jobs.notes import lowered_rank
from svdlab.jobs.observations import Observations, nothing_varies, observe
from svdlab.jobs.observations.missing import dropped_rows_note
from svdlab.jobs.observations.names import find_rows
from svdlab.jobs.observations.preparation import USUAL, Preparation
from svdlab.jobs.observations.recoding import Recoding
from svdlab.jobs.observations.recognition import transposed
from svdlab.jobs.steps import StepRunner, run_directly
from svdlab.progress import Progress, silent

# The page computes all the components of a table up to this many, and the first ones of a larger table.
ALL_UP_TO, FIRST = 300, 50


@dataclass(frozen=True, eq=False)
class Analysis:
    """The components of some observations. `rank` is the number that was asked for, if any.

    After a rotation, `principal` is the analysis before it.
    """

    data: Observations
    model: PcaModel
    rank: int | None = None
    principal: "Analysis | None" = None

    @property
    def unrotated(self) -> "Analysis":
        return self.principal or self

    @property
    def notes(self) -> tuple[str, ...]:
        fewer = lowered_rank(RankRule("fixed", self.rank or 1), len(self.unrotated.model.eigenvalues))
        return *self.data.table.notes, *self.data.notes, *fewer

    @cached_property
    def supplementary(self) -> Observations | None:
        """The table's own rows that are shown but not fitted."""
        table, how = self.data.table, self.data.preparation
        rows = np.setdiff1d(find_rows(table, how.supplementary_rows), find_rows(table, how.leave_out))
        return recoded(table, rows, self.data.recoding, how) if len(rows) else None


@dataclass(frozen=True, eq=False)
class RowDiagnostics:
    """Rows among the first components, and the limits beyond which they are outliers."""

    data: Observations
    distances: Distances
    limits: OutlierLimits

    @cached_property
    def t2(self) -> Array:
        return self.limits.t2(self.distances.scores)

    @property
    def outlyingness(self) -> Array:
        """The larger of each row's T² and Q, as a multiple of its limit."""
        return np.asarray(np.maximum(self.t2 / self.limits.t2_limit, self.distances.q / self.limits.q_limit))


def analyse(
    table: Table,
    preparation: Preparation = USUAL,
    rank: int | None = None,
    *,
    progress: Progress = silent,
    run: StepRunner = run_directly,
) -> Analysis:
    """Prepare a table, and find its first `rank` components or all of them."""
    data = run("Preparing the table", observe, table, preparation, progress=progress)
    return run("Finding the components", fit, data, rank, progress=progress)


def fit(data: Observations, rank: int | None = None, *, progress: Progress = silent) -> Analysis:
    match data.preparation.method:
        case "pca":
            model = components.pca(data.values, rank, scale=data.preparation.scale, progress=progress)
            return Analysis(data, model, rank)
        case "ca":
            totals, data = data.values.sum(axis=1), _as_profiles(data)
            model = categories.correspondence(data.values, totals, rank, progress=progress)
        case "mca":
            model = categories.multiple_correspondence(data.values, rank, progress=progress)
        case "famd":
            model = categories.mixed(data.values, len(data.recoding.numeric), rank, progress=progress)
    if model.eigenvalues[0] < 1e-25:
        raise nothing_varies(data.table.name)
    return Analysis(data, model, rank)


def rotate(analysis: Analysis, rotation: Rotation | None, rank: int) -> Analysis:
    """Rotate the first `rank` components, if a rotation is asked for."""
    if rotation is None:
        return analysis
    if rotation != "varimax" or analysis.data.preparation.method != "pca":
        raise InputError("The only rotation is varimax, and it needs the method PCA: do without rotating.")
    return replace(analysis, model=varimax(analysis.model, rank), principal=analysis)


def components_to_compute(table: Table) -> int | None:
    """Choose how many components a page computes unasked: all, or the first ones of a large table."""
    return None if min(table.shape) <= ALL_UP_TO else FIRST


def chance_eigenvalues(analysis: Analysis, *, progress: Progress = silent) -> Array:
    """Return what each eigenvalue must pass. Categories are not normal, so theirs is the mean eigenvalue."""
    model = analysis.model
    if analysis.data.preparation.method == "pca":
        return diagnostics.parallel_analysis(model, progress=progress)
    return np.full(len(model.eigenvalues), model.variances.sum() / min(model.spectrum.shape))


def usual_components(analysis: Analysis, *, run: StepRunner = run_directly) -> int:
    """Choose the components that stand out from chance, and at least the two that a map needs."""
    chance = run("Running parallel analysis", chance_eigenvalues, analysis)
    return min(max(diagnostics.suggested_components(analysis.model, chance), 2), len(analysis.model.eigenvalues))


def kept_components(analysis: Analysis) -> int:
    """Choose as many components as were asked for, or else the usual number."""
    return len(analysis.model.eigenvalues) if analysis.rank or analysis.principal else usual_components(analysis)


def diagnose(analysis: Analysis, rank: int) -> RowDiagnostics:
    distances = diagnostics.distances(analysis.model, analysis.data.values, rank)
    return RowDiagnostics(analysis.data, distances, outlier_limits(analysis.model, distances))


def diagnose_further(analysis: Analysis, fitted: RowDiagnostics, rows: Observations) -> RowDiagnostics:
    """Measure rows that were not fitted, against the limits of those that were."""
    rank = fitted.distances.scores.shape[1]
    return RowDiagnostics(rows, diagnostics.distances(analysis.model, rows.values, rank), fitted.limits)


def new_rows(analysis: Analysis, table: Table) -> Observations:
    """Take a second table's variables by name, oriented and prepared as the first one's."""
    if analysis.data.table.how.transpose and not table.how.transpose:
        table = table if set(analysis.data.recoding.sources) <= set(table.frame.columns) else transposed(table)
    return recoded(table, np.arange(table.shape[0]), analysis.data.recoding, analysis.data.preparation)


def recoded(table: Table, asked: Array, recoding: Recoding, how: Preparation) -> Observations:
    """Prepare some rows of a table as the fitted ones were."""
    rows, values = recoding.complete_rows(table, asked)
    notes = (f"{table.name}: {dropped_rows_note(len(asked), len(rows))}",) if len(rows) < len(asked) else ()
    labels = tuple(table.with_role("name", "group", "time"))
    data = Observations(table, recoding.names, rows, values, notes, labels, how, recoding)
    return _as_profiles(data) if how.method == "ca" else data


def _as_profiles(data: Observations) -> Observations:
    return replace(data, values=data.values / np.maximum(data.values.sum(axis=1, keepdims=True), 1e-300))
