"""A matrix's decomposition as headlines, heat maps and charts."""

from collections.abc import Callable

from svdlab.core.ranks import Spectrum, break_even_rank, stored_numbers
from svdlab.figures import references
from svdlab.figures.content import EXPLORER, Description, Headline, Section
from svdlab.figures.matrix import results
from svdlab.figures.matrix.grids import percent
from svdlab.figures.rank_explorer import rank_explorer
from svdlab.figures.recipe import Recipe, call, command, data_argument, table_flags, table_keywords
from svdlab.formats.tables import Table
from svdlab.jobs.matrix import MatrixResult
from svdlab.jobs.steps import StepRunner
from svdlab.wording import counted


def describe(result: MatrixResult, as_numbers: bool = False, threshold: float = 0.5) -> Description:
    """Describe a decomposition. `threshold` turns the approximation of a bitmap back into 0s and 1s."""
    decomposition, rank, spectrum = result.decomposition, result.rank, result.decomposition.spectrum
    (m, n), error = spectrum.shape, percent(spectrum.errors[rank - 1])
    known = f"These are the largest {len(spectrum.values)} of {min(m, n):,} values. A higher rank computes more."
    sections: dict[str, Callable[[StepRunner], Section]] = {
        "Factors": lambda run: [*results.factors(decomposition, rank, as_numbers), results.norms(decomposition)],
        "Approximation": lambda run: results.approximation(decomposition, rank, as_numbers, threshold),
        EXPLORER: lambda run: [rank_explorer(spectrum, rank), *[known] * (not spectrum.complete)],
    }
    methods = (
        f"We computed the singular value decomposition of a {m:,} × {n:,} matrix, and kept "
        f"{counted(rank, 'singular value')}. This is the best approximation of that rank (Eckart and Young, 1936). It "
        f"holds {spectrum.energy[rank - 1]:.2%} of the sum of squared singular values, and its relative error in the "
        f"Frobenius norm is {error}."
    )
    cited, title = [references.ECKART_YOUNG], "Singular value decomposition"
    recipe = table_recipe(result.table, "decompose", rank, "factors.csv")
    return Description(title, _headlines(spectrum, rank), result.notes, sections, methods, cited, recipe)


def _headlines(spectrum: Spectrum, rank: int) -> list[Headline]:
    matrix_rank, (m, n) = spectrum.matrix_rank, spectrum.shape
    highest = break_even_rank((m, n))
    saving = f"They are fewer up to rank {highest:,}." if highest else "They are fewer at no rank."
    return [
        Headline(
            f"Rank of the {m:,} × {n:,} matrix",
            f"≥ {len(spectrum.values)}" if matrix_rank is None else str(matrix_rank),
            "The number of singular values that are larger than rounding error.",
        ),
        condition_headline(spectrum),
        Headline(f"Error at k = {rank}", percent(spectrum.errors[rank - 1]), "‖A − Aₖ‖ / ‖A‖ in the Frobenius norm."),
        Headline(
            f"Stored numbers (the matrix has {m * n:,})",
            f"{stored_numbers((m, n), rank):,}",
            f"The factors hold k(m + n + 1) numbers, and the matrix mn. {saving}",
        ),
    ]


def condition_headline(spectrum: Spectrum) -> Headline:
    condition = spectrum.condition_number
    return Headline(
        "Condition number",
        "not computed" if condition is None else f"{condition:.4g}".replace("inf", "∞"),
        "The largest singular value divided by the smallest. It is infinite if the matrix lacks full rank.",
    )


def table_recipe(table: Table, name: str, rank: int | None, output: str) -> Recipe:
    """The recipe of a job on one table, whose command and function have the same name."""
    inputs, flags = list(filter(None, [table.source])), table_flags(table.options) | {"rank": rank}
    commands = [command(name, [source.name], flags | {"o": output}) for source in inputs]
    line = call(f"svdlab.{name}", *data_argument(inputs, "matrix"), rank=rank, **table_keywords(table.options))
    return Recipe(inputs, flags, commands, [f"result = {line}"])
