"""A search as headlines, hits and charts."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from svdlab.choices.search import SearchMethod
from svdlab.core.search.measures import RECALLS, Measures
from svdlab.core.search.scoring import Scorer
from svdlab.core.search.vocabulary import Query
from svdlab.figures import charts, references
from svdlab.figures.charts import chart_text
from svdlab.figures.content import EXPLORER, Description, Headline, Listing, Section
from svdlab.figures.points import dots, drawn_rows, sample_caption, scatter
from svdlab.figures.rank_explorer import RANK, rank_explorer
from svdlab.figures.recipe import PathLiteral, Recipe, call, command, data_argument, table_flags, table_keywords
from svdlab.formats.documents.loading import DocumentOptions
from svdlab.formats.saved import is_saved_file
from svdlab.formats.search_index import Index
from svdlab.formats.source import Source
from svdlab.jobs.search import asking, topics
from svdlab.jobs.search.asking import Hit
from svdlab.jobs.search.indexing import BLEND_RANK
from svdlab.jobs.search.reading import may_be_matrix
from svdlab.jobs.steps import StepRunner
from svdlab.wording import counted, quoted

METHODS: dict[SearchMethod, str] = {
    "blend": "LSI and BM25",
    "lsi": "LSI",
    "qr": "Pivoted QR",
    "terms": "Term matching",
    "bm25": "BM25",
}
NO_QUERY = "Type a word that occurs in the documents."
LISTED_TOPICS = 50
_SENTENCES: dict[SearchMethod, str] = {
    "blend": "the mean of latent semantic indexing (Deerwester et al., 1990) at ranks up to {rank} and BM25 (Robertson "
    "and Zaragoza, 2009), with one round of pseudo-relevance feedback",
    "lsi": "latent semantic indexing at rank {rank} (Deerwester et al., 1990)",
    "qr": "their cosine with the query in the first {rank} vectors of a pivoted QR decomposition",
    "terms": "the cosine between their terms and the query's",
    "bm25": "BM25 (Robertson and Zaragoza, 2009)",
}
_CITED = {"Deerwester": references.DEERWESTER, "Robertson": references.ROBERTSON}


@dataclass(frozen=True)
class DocumentFiles:
    """Where an index's documents came from, and how they were read."""

    sources: tuple[Source, ...] = ()
    options: DocumentOptions = field(default_factory=DocumentOptions)
    passages: int | None = None
    paths: tuple[str, ...] = ()  # as they were given, if the sources came from folders


def describe(
    index: Index, scorer: Scorer, files: DocumentFiles, text: str, query: Query, most: int = 10
) -> Description:
    """Describe the hits of `query`, which was typed as `text`."""
    collection = index.collection
    (terms, columns), documents = collection.postings.shape, len(collection.ids)
    headlines = [
        Headline("Documents" if columns == documents else "Passages", f"{columns:,}", "The columns of the matrix."),
        Headline("Terms", f"{terms:,}", "The rows of the matrix: word stems, and Chinese characters and pairs."),
        *[Headline("Rank", str(scorer.rank), "The number of topics in which documents and query are compared.")]
        * (scorer.method not in ("terms", "bm25")),
    ]
    sections: dict[str, Callable[[StepRunner], Section]] = {
        "Hits": lambda run: [hit_list(index, run("Searching", asking.search, collection, scorer, query, most))],
        "Related terms": lambda run: related_terms(
            run("Comparing terms", topics.related_terms, index, query, scorer.rank)
        ),
        "Topics": lambda run: topic_list(run("Listing the topics", topics.topics, index, LISTED_TOPICS)),
        EXPLORER: lambda run: [rank_explorer(index.spectrum, scorer.rank)],
    }
    how = _SENTENCES[scorer.method].format(rank=scorer.rank)
    methods = (
        f"We indexed {counted(documents, 'document')} with {counted(terms, 'term')} and {index.weighted.weighting} "
        f"weights. For the query {quoted(text)}, documents were ranked by {how}."
    )
    notes = [*collection.notes, *index.notes, *asking.rank_notes(index, scorer, None), *asking.query_notes(query)]
    cited, recipe = [paper for name, paper in _CITED.items() if name in how], _recipe(index, scorer, files, text, most)
    return Description("Search results", headlines, notes, sections, methods, cited, recipe)


def describe_query(index: Index, files: DocumentFiles, text: str | None = None) -> Description:
    """Describe a query at the index's own settings. Without one, the first topic's strongest term is the example."""
    text = text or topics.topics(index, 1, 1)[0].terms[0][0]
    return describe(index, asking.scorer_of(index), files, text, index.collection.vocabulary.query(text))


def hit_list(index: Index, hits: Sequence[Hit], asked: str = "the query") -> str:
    """List hits as escaped HTML, in which nothing is read as Markdown."""
    if not hits:
        return f"No hits. {NO_QUERY}" if asked == "the query" else "No other document is like it."
    items = []
    for hit in hits:
        pieces = (Markup("<mark>{}</mark>").format(text) if marked else text for text, marked in hit.snippet.pieces)
        why = Markup("<br><em>Shares no word with {}; found through {}.</em>").format(
            asked, ", ".join(hit.related_words)
        )
        item = Markup('<li class="hit"><strong>{}</strong> <span>score {:.3f}</span><br>{}{}</li>')
        items.append(
            item.format(
                index.collection.label(hit.column), hit.score, Markup().join(pieces), why * (not hit.shares_words)
            )
        )
    return Markup('<ol class="hits">{}</ol>').format(Markup().join(items))


def related_terms(related: Mapping[str, float]) -> Section:
    if not related:
        return [f"No related terms. {NO_QUERY}"]
    bars = {"type": "bar", "orientation": "h", "x": list(related.values()), "y": list(map(chart_text, related))}
    axis = {"autorange": "reversed", "type": "category", "dtick": 1}
    return [charts.chart("Terms nearest to the query", "Cosine", "Term", [bars], yaxis=axis, height=450)]


def topic_list(found: Sequence[topics.Topic]) -> Section:
    table = {
        "Topic": range(1, len(found) + 1),
        "σ": [topic.value for topic in found],
        "Top terms": [", ".join(f"{term} {weight:.2f}" for term, weight in topic.terms) for topic in found],
    }
    return [
        Listing(pd.DataFrame(table), index=False),
        f"These are the first {len(found)} columns of U, with each term's weight. A topic is a contrast: terms of "
        "opposite sign tend to be in different documents.",
    ]


def document_map(index: Index, scorer: Scorer, query: Query, axes: tuple[int, int], hits: Sequence[Hit]) -> Section:
    """Map the documents on two topics, counted from 1."""
    points, asked = topics.map_points(index, query, scorer.rank, (axes[0] - 1, axes[1] - 1))
    traces = [
        dots(points[rows], [index.collection.label(row) for row in rows], name, **style)
        for name, rows, style in (
            ("Documents", drawn_rows(len(points)), {"color": charts.SKY}),
            (
                "First hits",
                np.array([hit.column for hit in hits], int),
                {"color": charts.ORANGE, "size": 10, "symbol": "diamond"},
            ),
        )
    ]
    if asked is not None:
        traces.append(dots(asked[None], ["Query"], "Query", color=charts.CHOSEN, size=16, symbol="star"))
    same_layer = [{**trace, "type": traces[0]["type"]} for trace in traces]
    figure = scatter("Documents and query, at unit length", [f"Topic {axis}" for axis in axes], same_layer)
    return [figure, *sample_caption(len(points))]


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


def _recipe(index: Index, scorer: Scorer, files: DocumentFiles, text: str, most: int) -> Recipe:
    names = list(files.paths) or [source.name for source in files.sources]
    options, collection = files.options, index.collection
    scoring = {"method": scorer.method, "rank": scorer.rank}
    asked = f"result = {call('index.search', text, n=most, **scoring)}"
    is_saved = len(names) == 1 and is_saved_file(files.sources[0])
    querying = command("search query", [names[0] if is_saved else "index.npz"], scoring | {"n": most})
    querying += f" -- {shlex.quote(text)}"
    if is_saved:
        return Recipe(files.sources, scoring, [querying], [f"index = {call('svdlab.SearchIndex.load', *names)}", asked])
    building = {
        "weights": index.weighted.weighting,
        "rank": index.space.rank if index.space.rank > BLEND_RANK else None,
        "language": collection.vocabulary.language,
        "passages": files.passages,
        "lines": options.lines or None,
        "id_column": options.columns.id,
        "matrix": collection.is_matrix if may_be_matrix(files.sources) else None,
    }
    table = replace(options.table, text_columns=options.columns.text)
    several = len(names) > 1  # a list of plain strings would be taken for texts
    argument = [list(map(PathLiteral, names))] if several else data_argument(files.sources, "texts", names)
    built = call("svdlab.SearchIndex.build", *argument, **building, **table_keywords(table))
    indexing = command("search index", names, table_flags(table) | building | {"o": "index.npz"})
    return Recipe(
        files.sources,
        building | scoring,
        [indexing, querying] if names else [],
        [*["from pathlib import Path"] * several, f"index = {built}", asked],
    )
