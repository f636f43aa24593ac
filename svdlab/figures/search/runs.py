"""A run of many queries, and its scores against judgements."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from svdlab.choices.search import SearchMethod
from svdlab.core.search.measures import RECALLS, Measures
from svdlab.core.search.scoring import Scorer
from svdlab.figures import charts
from svdlab.figures.content import Description, Headline, Listing, Section
from svdlab.figures.rank_explorer import RANK
from svdlab.figures.recipe import Recipe
from svdlab.figures.search.wording import METHODS, ranked_by
from svdlab.formats.search_index import Index
from svdlab.jobs.search.evaluation import Run
from svdlab.jobs.steps import StepRunner


def describe_run(index: Index, scorer: Scorer, run: Run, notes: Sequence[str], recipe: Recipe) -> Description:
    headlines = [
        Headline("Queries", f"{len(run.hit_counts):,}", "The queries that were given."),
        Headline("Without a hit", f"{run.hit_counts.count(0):,}", "The queries that found no document."),
    ]
    methods, cited = ranked_by(index, scorer, f"each of {len(run.hit_counts):,} queries")
    sections: dict[str, Callable[[StepRunner], Section]] = {}
    if measures := run.measures:
        headlines += [
            Headline("MAP", f"{measures.average_precision:.4f}", "The mean precision at the relevant documents."),
            Headline("nDCG@10", f"{measures.ndcg:.4f}", "The first ten hits, against the best order."),
        ]
        methods += f" MAP and nDCG@10 are means over the judged queries that were given: {run.judged:,}."
        sections["Evaluation"] = lambda _: [precision_against_recall({METHODS[scorer.method]: measures})]
    table = pd.DataFrame({"Query": run.queries.ids, "Text": run.queries.texts, "Hits": run.hit_counts})
    sections["Queries"] = lambda _: [Listing(table, index=False)]
    return Description("Search run", headlines, notes, sections, methods, cited, recipe)


def precision_against_recall(found: Mapping[str, Measures]) -> go.Figure:
    curves = [charts.curve(each.precisions, title, RECALLS) for title, each in found.items()]
    return charts.chart("Precision against recall", "Recall", "Interpolated precision", curves, height=420)


def map_against_rank(by_method: Mapping[SearchMethod, Mapping[int, float]], of_terms: float) -> go.Figure:
    colours = dict(zip(METHODS, charts.PALETTE, strict=False))
    curves = [
        charts.curve(list(maps.values()), METHODS[method], list(maps), line={"color": colours[method]})
        for method, maps in by_method.items()
    ]
    figure = charts.chart("MAP against rank", RANK, "MAP", curves, height=420, showlegend=True)
    return charts.mark(figure, METHODS["terms"], y=of_terms)
