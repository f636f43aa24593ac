"""A PCA as headlines, maps, charts and tables."""

from collections.abc import Callable, Sequence

from svdlab.choices.observations import METHODS
from svdlab.figures import observations, references
from svdlab.figures.content import EXPLORER, Description, Headline, Section
from svdlab.figures.pca import tables
from svdlab.figures.pca.maps import Maps
from svdlab.figures.recipe import Recipe, call, command
from svdlab.jobs import pca as job
from svdlab.jobs.observations import colour_column
from svdlab.jobs.pca import Analysis
from svdlab.jobs.pca.tables import association_tables, component_names
from svdlab.jobs.steps import StepRunner
from svdlab.wording import counted, dimensions

GREENACRE = "Greenacre, M. (2017). Correspondence Analysis in Practice, 3rd edition. Chapman and Hall/CRC."
PAGES = "Pagès, J. (2004). Analyse factorielle de données mixtes. Revue de Statistique Appliquée 52(4), 93–111."
KAISER = (
    "Kaiser, H. F. (1958). The varimax criterion for analytic rotation in factor analysis. Psychometrika 23, 187–200."
)
ROUSSEEUW = (
    "Rousseeuw, P. J. and Van Driessen, K. (1999). A fast algorithm for the minimum covariance determinant "
    "estimator. Technometrics 41, 212–223."
)
SOURCES = {
    "pca": ("Jolliffe, 2002", references.JOLLIFFE),
    "ca": ("Greenacre, 2017", GREENACRE),
    "mca": ("Greenacre, 2017", GREENACRE),
    "famd": ("Pagès, 2004", PAGES),
}


def describe(maps: Maps, rank: int, advice: Sequence[str] = ()) -> Description:
    """Describe the first `rank` components. `advice` comes before the analysis's own notes."""
    analysis, data, model = maps.analysis, maps.analysis.data, maps.analysis.model
    principal, method, first = analysis.unrotated, data.preparation.method, component_names(model, 1)[0]
    kept, size = f"{model.explained[:rank].sum():.1%}", dimensions(model.count, data.variable_count)
    headlines = [
        Headline("Observations × variables", size, "The rows and columns in use."),
        Headline(f"Variance explained by {counted(rank, 'component')}", kept, "A share of the total variance."),
        Headline(first, f"{model.explained[0]:.1%}", "The variance explained by the first component."),
    ]
    sections: dict[str, Callable[[StepRunner], Section]] = {
        "Scores": lambda run: maps.scores(),
        "Biplot": lambda run: maps.biplot(),
        "Variance": lambda run: tables.variance(model),
        "Variables": lambda run: tables.variables(analysis, rank),
        "Annotations": lambda run: tables.annotations(*run("Relating annotations", association_tables, analysis, rank)),
        "Outliers": lambda run: _outliers(maps, rank, run),
        EXPLORER: lambda run: tables.explorer(
            principal.model, rank, run("Running parallel analysis", job.chance_eigenvalues, principal)
        ),
    }
    if not data.annotations.shape[1]:
        del sections["Annotations"]
    shares = ", ".join(f"{share:.1%}" for share in model.explained[: min(rank, 5)]) + ", …" * (rank > 5)
    rotated = ", rotated by varimax with Kaiser's normalisation (Kaiser, 1958)" * model.is_rotated
    methods = (
        f"{observations.preparation_sentence(data)} {METHODS[method]} was computed by singular value decomposition "
        f"({SOURCES[method][0]}), with variances divided by n{' − 1' * (method == 'pca')}. We kept "
        f"{counted(rank, 'component')}{rotated}, explaining {kept} of the total variance ({shares}). Outliers are rows "
        "beyond the 99% limit of the residual Q or of T², which with enough rows uses the minimum covariance "
        "determinant (Rousseeuw and Van Driessen, 1999)."
    )
    cited = [SOURCES[method][1], *[KAISER] * model.is_rotated, ROUSSEEUW, *observations.cited(data)]
    notes = [*advice, *analysis.notes, *(note for rows in maps.further.values() for note in rows.notes)]
    return Description(METHODS[method], headlines, notes, sections, methods, cited, _recipe(maps, rank))


def describe_as_usual(analysis: Analysis, colour: str | None = None, shape: str | None = None) -> Description:
    """Describe a PCA as its page would before any other setting is changed."""
    colour = colour or colour_column(analysis.data.table, analysis.data.added)
    return describe(Maps(analysis, colour, shape=shape), job.kept_components(analysis))


def _outliers(maps: Maps, rank: int, run: StepRunner) -> Section:
    analysis = maps.analysis.unrotated
    fitted = run("Measuring distances", job.diagnose, analysis, rank)
    further = {title: job.diagnose_further(analysis, fitted, rows) for title, rows in maps.further.items()}
    return tables.outliers(fitted, rank, further)


def _recipe(maps: Maps, rank: int) -> Recipe:
    data, how = maps.analysis.data, maps.analysis.data.preparation
    own = {
        "method": None if how.method == "pca" else how.method,
        "rotate": "varimax" if maps.analysis.model.is_rotated else None,
    }
    marks = {
        "colour": None if maps.colour == colour_column(data.table, data.added) else maps.colour,
        "shape": maps.shape,
    }
    flags = (
        observations.preparation_flags(data) | own | {"rank": rank, "supplementary_row": how.supplementary_rows or None}
    )
    model = call("svdlab.PCA", rank, **observations.estimator_keywords(data), **own)
    python = [
        *observations.reading_lines(data),
        f"model = {model}.set_output(transform='pandas')",
        "result = model.fit_transform(table)",
    ]
    inputs = observations.input_files(data)
    commands = [command("pca", [source.name], flags | marks | {"o": "scores.csv"}) for source in inputs[:1]]
    return Recipe(inputs, flags | observations.estimator_keywords(data), commands, python)
