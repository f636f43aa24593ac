"""A PCA as headlines, maps, charts and tables."""

from collections.abc import Callable

from svdlab.figures import references
from svdlab.figures.content import EXPLORER, Description, Headline, Section
from svdlab.figures.imputation import ILIN_RAIKO
from svdlab.figures.observations import preparation_flags, preparation_sentence, reading_lines
from svdlab.figures.pca import tables
from svdlab.figures.pca.maps import Maps
from svdlab.figures.recipe import Recipe, call, command
from svdlab.jobs.observations import Observations, colour_column
from svdlab.jobs.pca import Analysis, diagnose, random_eigenvalues, usual_components
from svdlab.jobs.steps import StepRunner
from svdlab.wording import counted, dimensions


def describe(maps: Maps, rank: int) -> Description:
    """Describe the first `rank` components."""
    analysis, data, model = maps.analysis, maps.analysis.data, maps.analysis.model
    kept = f"{model.explained[:rank].sum():.1%}"
    headlines = [
        Headline("Observations × variables", dimensions(model.count, len(model.mean)), "The rows and columns in use."),
        Headline(f"Variance explained by {counted(rank, 'component')}", kept, "A share of the total variance."),
        Headline("PC1", f"{model.explained[0]:.1%}", "The variance explained by the first component."),
    ]
    sections: dict[str, Callable[[StepRunner], Section]] = {
        "Scores": lambda run: maps.scores(),
        "Biplot": lambda run: maps.biplot(),
        "Variance": lambda run: tables.variance(model, rank),
        "Variables": lambda run: tables.variables(analysis, rank),
        "Outliers": lambda run: tables.outliers(run("Measuring distances", diagnose, analysis, rank), rank),
        EXPLORER: lambda run: tables.explorer(
            model, rank, run("Running parallel analysis", random_eigenvalues, analysis)
        ),
    }
    shares = ", ".join(f"{share:.1%}" for share in model.explained[: min(rank, 5)]) + ", …" * (rank > 5)
    methods = (
        f"{preparation_sentence(data)} Principal components were computed by singular value decomposition (Jolliffe, "
        f"2002), with variances divided by n − 1. We kept {counted(rank, 'component')}, explaining {kept} of the total "
        f"variance ({shares})."
    )
    cited = [references.JOLLIFFE, *[ILIN_RAIKO] * data.preparation.impute]
    notes = [*analysis.notes, *(maps.new.notes if maps.new else ())]
    return Description("Principal component analysis", headlines, notes, sections, methods, cited, _recipe(data, rank))


def describe_as_usual(analysis: Analysis) -> Description:
    """Describe a PCA as its page would before any setting is changed."""
    rank = len(analysis.model.eigenvalues) if analysis.rank else usual_components(analysis)
    return describe(Maps(analysis, colour_column(analysis.data.table)), rank)


def _recipe(data: Observations, rank: int) -> Recipe:
    inputs, flags = list(filter(None, [data.table.source])), preparation_flags(data) | {"rank": rank}
    python = [
        *reading_lines(data),
        f"model = {call('svdlab.PCA', rank, scale=data.preparation.scale)}.set_output(transform='pandas')",
        "result = model.fit_transform(table)",
    ]
    commands = [command("pca", [source.name], flags | {"o": "scores.csv"}) for source in inputs]
    return Recipe(inputs, flags | {"scale": data.preparation.scale}, commands, python)
