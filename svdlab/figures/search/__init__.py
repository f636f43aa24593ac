"""A search as headlines, hits and charts."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from svdlab.core.search.queries import parse_query
from svdlab.core.search.scoring import Scorer
from svdlab.core.search.vocabulary import Query
from svdlab.figures import charts
from svdlab.figures.charts import chart_text
from svdlab.figures.content import EXPLORER, Description, Headline, Listing, Section
from svdlab.figures.points import dots, drawn_rows, sample_caption, scatter
from svdlab.figures.rank_explorer import rank_explorer
from svdlab.figures.search.recipe import DocumentFiles, query_recipe
from svdlab.figures.search.wording import NO_QUERY, ranked_by
from svdlab.formats.search_index import Index
from svdlab.jobs.search import asking, topics
from svdlab.jobs.search.asking import Hit
from svdlab.jobs.search.filters import NO_FILTER, Filter
from svdlab.jobs.steps import StepRunner
from svdlab.wording import quoted

LISTED_TOPICS = 50


def describe(
    index: Index,
    scorer: Scorer,
    files: DocumentFiles,
    text: str,
    query: Query,
    most: int = 10,
    within: Filter = NO_FILTER,
) -> Description:
    """Describe the hits of `query`, which was typed as `text`."""
    collection = index.collection
    (terms, columns), documents = collection.postings.shape, len(collection.ids)
    headlines = [
        Headline("Documents", f"{documents:,}", "Each is a column of the matrix, unless it is split into passages."),
        *[Headline("Passages", f"{columns:,}", "The columns of the matrix.")] * (columns > documents),
        Headline("Terms", f"{terms:,}", "The rows of the matrix: word stems, and Chinese characters and pairs."),
        *[Headline("Rank", str(scorer.rank), "The number of topics in which documents and query are compared.")]
        * (scorer.method not in ("terms", "bm25")),
    ]
    sections: dict[str, Callable[[StepRunner], Section]] = {
        "Hits": lambda run: [hit_list(index, run("Searching", asking.search, collection, scorer, query, most, within))],
        "Related terms": lambda run: related_terms(
            run("Comparing terms", topics.related_terms, index, query, scorer.rank)
        ),
        "Topics": lambda run: topic_list(run("Listing the topics", topics.topics, index, LISTED_TOPICS)),
        EXPLORER: lambda run: [rank_explorer(index.spectrum, scorer.rank)],
    }
    methods, cited = ranked_by(index, scorer, f"the query {quoted(text)}")
    conditions = [f"the folder {quoted(within.folder)}"] if within.folder else []
    conditions += [f"the value {quoted(value)} of {quoted(heading)}" for heading, value in within.where]
    methods += f" Hits were filtered by {', '.join(conditions)}." * bool(conditions)
    notes = [*collection.notes, *index.notes, *asking.rank_notes(index, scorer, None), *asking.query_notes(query)]
    recipe = query_recipe(index, scorer, files, text, most, within)
    return Description("Search results", headlines, notes, sections, methods, cited, recipe)


def describe_query(index: Index, files: DocumentFiles, text: str | None = None) -> Description:
    """Describe a query at the index's own settings. Without one, the first topic's strongest term is the example."""
    text = text or topics.topics(index, 1, 1)[0].terms[0][0]
    return describe(index, asking.scorer_of(index), files, text, parse_query(index.collection.vocabulary, text))


def hit_list(index: Index, hits: Sequence[Hit], asked: str = "the query", *, opens: bool = False) -> str:
    """List hits as escaped HTML, in which nothing is read as Markdown. With `opens`, their names are buttons."""
    if not hits:
        is_query = asked == "the query"
        return "No hits. Try other words, or fewer conditions." if is_query else "No other document is like it."
    items = []
    for hit in hits:
        pieces = (Markup("<mark>{}</mark>").format(text) if marked else text for text, marked in hit.snippet.pieces)
        why = Markup("<br><em>Shares no word with {}; found through {}.</em>").format(
            asked, ", ".join(hit.related_words)
        )
        button = Markup(' role="button" tabindex="0" data-column="{}"').format(hit.column) * opens
        item = Markup('<li class="hit"><strong{}>{}</strong> <span>score {:.3f}</span><br>{}{}</li>')
        name = asking.hit_label(index.collection, hit)
        items.append(item.format(button, name, hit.score, Markup().join(pieces), why * (not hit.shares_words)))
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
