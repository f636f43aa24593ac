"""`svdlab search index`, `query` and `run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from svdlab.choices.search import ENGLISH, RUN_DEPTH, SearchMethod, Weighting
from svdlab.cli.console import AsJson, Report, command_outputs, print_result
from svdlab.cli.table_options import reads_table
from svdlab.formats.outputs import Output
from svdlab.progress import stage

if TYPE_CHECKING:
    from svdlab.core.search.scoring import Scorer
    from svdlab.formats.search_index import Index
    from svdlab.formats.tables import TableOptions

commands = typer.Typer()
search = typer.Typer(help="Index documents, and search them by meaning as well as by word.", no_args_is_help=True)
commands.add_typer(search, name="search")

MethodOption = Annotated[SearchMethod | None, typer.Option(help="How documents are scored.")]
Rank = Annotated[int | None, typer.Option(min=1, help="How many topics to use.")]
SavedIndex = Annotated[Path, typer.Argument(metavar="INDEX", help="What `search index` saved.")]


@search.command()
@reads_table
def index(
    documents: Annotated[list[Path], typer.Argument(help="Files, folders, zips, tables, JSON Lines or one matrix.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The index, as .npz.")],
    method: MethodOption = None,
    weights: Annotated[Weighting | None, typer.Option(help="How counts are weighted.")] = None,
    rank: Rank = None,
    energy: Annotated[float | None, typer.Option(help="Choose the rank that keeps this share, such as 0.9.")] = None,
    language: Annotated[str, typer.Option(help="The stemmer's language, or none. Chinese needs no choice.")] = ENGLISH,
    passages: Annotated[int | None, typer.Option(min=10, help="Split documents into about this many words.")] = None,
    lines: Annotated[bool, typer.Option("--lines", help="Take each line of a file for a document.")] = False,
    id_column: Annotated[str | None, typer.Option(help="The column or key that holds the id.")] = None,
    matrix: Annotated[bool | None, typer.Option(help="Whether the file is a term × document matrix.")] = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Build an index. In a table, --text-column names the columns to index."""
    from dataclasses import replace

    from svdlab.core.ranks import one_rule
    from svdlab.formats.documents.loading import DocumentOptions
    from svdlab.formats.documents.records import TextColumns
    from svdlab.formats.search_index import write_index
    from svdlab.jobs.search import indexing
    from svdlab.jobs.search.reading import open_collection, sources_of

    rule = one_rule({"fixed": rank, "energy": energy})
    reading = DocumentOptions(TextColumns(id_column, options.text_columns), lines, replace(options, text_columns=()))
    sources = sources_of(documents)
    files = [source.content for source in sources if isinstance(source.content, Path) and source.suffix != ".npz"]
    with command_outputs("Indexing", [Output(output)], report, [*documents, *files]) as run:
        collection = open_collection(
            sources,
            reading,
            language=language.lower(),
            passage_words=passages,
            as_matrix=matrix,
            progress=stage(run.progress, 0, 0.5),
        )
        built = indexing.index_collection(collection, method, weights, rule, progress=stage(run.progress, 0.5, 1))
        run.draft.write_bytes(write_index(built))
        if report:
            from svdlab.figures.search import DocumentFiles, describe_query

            run.write_report(
                describe_query(built, DocumentFiles(sources, reading, passages, tuple(map(str, documents))))
            )
    (terms, columns), count = collection.postings.shape, len(collection.ids)
    how = {"method": built.method, "weights": built.weighted.weighting, "rank": built.rank}
    print_result(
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
    method: MethodOption = None,
    rank: Rank = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """The best documents for a query."""
    from svdlab.formats.source import Source
    from svdlab.jobs.search import asking

    with command_outputs("Searching", [], report, [saved]) as run:
        opened, scorer, notes = _open(saved, method, rank)
        collection, typed = opened.collection, " ".join(text)
        asked = collection.vocabulary.query(typed)
        hits, lines = asking.search(collection, scorer, asked, most), []
        if report:
            from svdlab.figures.search import DocumentFiles, describe

            run.write_report(describe(opened, scorer, DocumentFiles((Source.from_path(saved),)), typed, asked, most))
    for hit in hits:
        lines += [f"{hit.score:.3f}  {collection.label(hit.column)}", f"       {hit.snippet}"]
        if not hit.shares_words:
            lines.append(f"       Shares no word with the query; found through {', '.join(hit.related_words)}")
    keys = "id", "passage", "score", "shares_words", "related_words"
    print_result(
        "\n".join("".join(filter(str.isprintable, line)) for line in lines) or "No hits.",  # no escape codes
        {
            "hits": [{key: getattr(hit, key) for key in keys} | {"snippet": str(hit.snippet)} for hit in hits],
            "unknown_words": asked.unknown,
            "stop_words": asked.ignored,
        },
        as_json,
        [*notes, *asking.query_notes(asked)],
    )


@search.command("run")
def run_queries(
    saved: SavedIndex,
    queries: Annotated[Path, typer.Argument(help="JSON Lines or a table with ids and texts, or a query a line.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The TREC run file.")],
    most: Annotated[int, typer.Option("-n", min=1, help="How many hits for each query.")] = RUN_DEPTH,
    method: MethodOption = None,
    rank: Rank = None,
    judgements: Annotated[Path | None, typer.Option(help="TREC's or BEIR's qrels, to report MAP and nDCG@10.")] = None,
    as_json: AsJson = False,
) -> None:
    """Answer many queries, as a TREC run."""
    from svdlab.formats.source import Source
    from svdlab.jobs.search import evaluation

    scores, unanswered = {}, 0
    with command_outputs("Searching", [Output(output)], None, [saved, queries, judgements]) as run:
        opened, scorer, notes = _open(saved, method, rank)
        asked = evaluation.read_queries(Source.from_path(queries))
        notes += asked.notes
        if judgements:
            tests = evaluation.load_qrels(opened.collection, Source.from_path(queries), Source.from_path(judgements))
            found = evaluation.evaluate(tests, scorer, most, progress=run.progress)
            scores, notes = {"map": found.average_precision, "ndcg@10": found.ndcg}, [*notes, *tests.notes]
        with run.draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
            for lines in evaluation.run_lines(opened.collection, scorer, asked, most, progress=run.progress):
                unanswered += not file.write(lines)
    print_result(
        f"{output}: {len(asked.ids):,} queries, {unanswered:,} without a hit"
        + "".join(f"; {name} {score:.4f}" for name, score in scores.items()),
        {"queries": len(asked.ids), "without_hits": unanswered, **scores},
        as_json,
        notes,
    )


def _open(saved: Path, method: SearchMethod | None, rank: int | None) -> tuple["Index", "Scorer", list[str]]:
    from svdlab.formats.search_index import read_index
    from svdlab.formats.source import Source
    from svdlab.jobs.search.asking import rank_notes, scorer_of

    opened = read_index(Source.from_path(saved))
    scorer = scorer_of(opened, method, rank)
    return opened, scorer, rank_notes(opened, scorer, rank)
