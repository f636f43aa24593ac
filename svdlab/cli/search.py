"""`svdlab search index`, `query` and `run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from svdlab.cli.console import AsJson, rank_rule, report, showing_progress, writing
from svdlab.cli.table_options import reads_table

if TYPE_CHECKING:
    from svdlab.core.search.index import Collection
    from svdlab.core.search.scoring import Scorer
    from svdlab.formats.tables import TableOptions

commands = typer.Typer()
search = typer.Typer(help="Index documents, and search them by meaning as well as by word.", no_args_is_help=True)
commands.add_typer(search, name="search")

MethodName = Literal["blend", "lsi", "qr", "terms", "bm25"]
Method = Annotated[MethodName | None, typer.Option(help="How documents are scored.")]
Rank = Annotated[int | None, typer.Option(min=1, help="How many topics to use.")]
SavedIndex = Annotated[Path, typer.Argument(metavar="INDEX", help="What `search index` saved.")]


@search.command()
@reads_table
def index(
    documents: Annotated[list[Path], typer.Argument(help="Files, folders, zips, tables, JSON Lines or one matrix.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The index, as .npz.")],
    method: Method = None,
    weights: Annotated[
        Literal["log-entropy", "tf-idf", "counts", "binary"] | None, typer.Option(help="How counts are weighted.")
    ] = None,
    rank: Rank = None,
    energy: Annotated[float | None, typer.Option(help="Choose the rank that keeps this share, such as 0.9.")] = None,
    language: Annotated[
        str, typer.Option(help="The stemmer's language, or none. Chinese needs no choice.")
    ] = "english",
    passages: Annotated[int | None, typer.Option(min=10, help="Split documents into about this many words.")] = None,
    lines: Annotated[bool, typer.Option("--lines", help="Take each line of a file for a document.")] = False,
    id_column: Annotated[str | None, typer.Option(help="The column or key that holds the id.")] = None,
    matrix: Annotated[bool | None, typer.Option(help="Whether the file is a term × document matrix.")] = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Build an index. In a table, --text-column names the columns to index."""
    from dataclasses import replace

    from svdlab.formats.documents.gathering import Reading
    from svdlab.formats.documents.records import Columns
    from svdlab.formats.search_index import write_index
    from svdlab.jobs.search import indexing
    from svdlab.jobs.search.reading import open_collection, sources_of

    rule = rank_rule("Give --rank or --energy, not both.", {"fixed": rank, "energy": energy})
    reading = Reading(Columns(id_column, options.text_columns), lines, replace(options, text_columns=()))
    sources = sources_of(documents)
    files = [source.content for source in sources if isinstance(source.content, Path) and source.suffix != ".npz"]
    with writing(output, *documents, *files) as draft:
        with showing_progress("Reading") as progress:
            collection = open_collection(
                sources, reading, language=language.lower(), passage_words=passages, as_matrix=matrix, progress=progress
            )
        with showing_progress("Indexing") as progress:
            built = indexing.build_index(collection, weights, rule, progress=progress)
        built = indexing.with_method(built, method or built.method, built.rank if rule else None)
        draft.write_bytes(write_index(built))
    (terms, columns), count = collection.postings.shape, len(collection.ids)
    how = {"method": built.method, "weights": built.weighted.weighting, "rank": built.rank}
    report(
        f"{output}: {count:,} documents{f' in {columns:,} passages' if passages else ''}, {terms:,} terms; "
        + ", ".join(f"{name} {value}" for name, value in how.items()),
        {"documents": count, "passages": columns, "terms": terms, **how},
        as_json,
        [*collection.notes, *built.notes],
    )


@search.command()
def query(
    saved: SavedIndex,
    text: Annotated[list[str], typer.Argument(help="What to look for.")],
    most: Annotated[int, typer.Option("-n", min=1, help="How many hits.")] = 10,
    method: Method = None,
    rank: Rank = None,
    as_json: AsJson = False,
) -> None:
    """The best documents for a query."""
    from svdlab.jobs.search import asking

    collection, scorer, notes = _open(saved, method, rank)
    asked = collection.vocabulary.query(" ".join(text))
    hits, lines = asking.search(collection, scorer, asked, most), []
    for hit in hits:
        lines += [f"{hit.score:.3f}  {collection.label(hit.column)}", f"       {hit.snippet}"]
        if not hit.shares_words:
            lines.append(f"       Shares no word with the query; found through {', '.join(hit.related_words)}")
    keys = "id", "passage", "score", "shares_words", "related_words"
    report(
        "\n".join("".join(filter(str.isprintable, line)) for line in lines) or "No hits.",  # no escape codes
        {
            "hits": [{key: getattr(hit, key) for key in keys} | {"snippet": str(hit.snippet)} for hit in hits],
            "unknown_words": asked.unknown,
            "stop_words": asked.ignored,
        },
        as_json,
        [*notes, *asking.query_notes(asked)],
    )


@search.command()
def run(
    saved: SavedIndex,
    queries: Annotated[Path, typer.Argument(help="JSON Lines or a table with ids and texts, or a query a line.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The TREC run file.")],
    most: Annotated[int, typer.Option("-n", min=1, help="How many hits for each query.")] = 1000,
    method: Method = None,
    rank: Rank = None,
    judgements: Annotated[Path | None, typer.Option(help="TREC's or BEIR's qrels, to report MAP and nDCG@10.")] = None,
    as_json: AsJson = False,
) -> None:
    """Answer many queries, as a TREC run."""
    from svdlab.formats.source import Source
    from svdlab.jobs.search import evaluation

    inputs, scores, unanswered = filter(None, (saved, queries, judgements)), {}, 0
    with writing(output, *inputs) as draft, showing_progress("Searching") as progress:
        collection, scorer, notes = _open(saved, method, rank)
        asked = evaluation.read_queries(Source.from_path(queries))
        notes += asked.notes
        if judgements:
            exam = evaluation.set_exam(collection, Source.from_path(queries), Source.from_path(judgements))
            found = evaluation.evaluate(exam, scorer, most, progress=progress)
            scores, notes = {"map": found.average_precision, "ndcg@10": found.ndcg}, [*notes, *exam.notes]
        with draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
            for lines in evaluation.run_lines(collection, scorer, asked, most, progress=progress):
                unanswered += not file.write(lines)
    report(
        f"{output}: {len(asked.ids):,} queries, {unanswered:,} without a hit"
        + "".join(f"; {name} {score:.4f}" for name, score in scores.items()),
        {"queries": len(asked.ids), "without_hits": unanswered, **scores},
        as_json,
        notes,
    )


def _open(saved: Path, method: MethodName | None, rank: int | None) -> tuple["Collection", "Scorer", list[str]]:
    from svdlab.formats.search_index import read_index
    from svdlab.formats.source import Source
    from svdlab.jobs.search.asking import rank_notes, scorer_of

    opened = read_index(Source.from_path(saved))
    scorer = scorer_of(opened, method, rank)
    return opened.collection, scorer, rank_notes(opened, scorer, rank)
