"""`svdlab search index`, `add`, `query` and `run`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from svdlab.choices.search import ENGLISH, RUN_DEPTH, SearchMethod, Weighting
from svdlab.cli.console import AsJson, CommandRun, Report, command_outputs, print_result
from svdlab.cli.table_options import reads_table
from svdlab.errors import InputError
from svdlab.formats.outputs import Output
from svdlab.progress import stage

if TYPE_CHECKING:
    from svdlab.core.search.scoring import Scorer
    from svdlab.formats.search_index import Index
    from svdlab.formats.source import Source
    from svdlab.formats.tables import TableOptions

commands = typer.Typer()
search = typer.Typer(help="Index documents, and search them by meaning as well as by word.", no_args_is_help=True)
commands.add_typer(search, name="search")

MethodOption = Annotated[SearchMethod | None, typer.Option(help="How documents are scored.")]
Rank = Annotated[int | None, typer.Option(min=1, help="How many topics to use.")]
SavedIndex = Annotated[Path, typer.Argument(metavar="INDEX", help="What `search index` saved.")]
NewIndex = Annotated[Path, typer.Option("--output", "-o", help="The index, as .npz.")]
Lines = Annotated[bool, typer.Option("--lines", help="Take each line of a file for a document.")]
IdColumn = Annotated[str | None, typer.Option(help="The column or key that holds the id.")]


class QueryCommand(TyperCommand):
    """Takes -word for a part of the query, and not for an option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [f" {arg}" if re.match(r"-(?!-|n\d*$|h$|$)", arg) else arg for arg in args])


@search.command()
@reads_table
def index(
    documents: Annotated[list[Path], typer.Argument(help="Files, folders, zips, tables, JSON Lines or one matrix.")],
    output: NewIndex,
    method: MethodOption = None,
    weights: Annotated[Weighting | None, typer.Option(help="How counts are weighted.")] = None,
    rank: Rank = None,
    energy: Annotated[float | None, typer.Option(help="Choose the rank that keeps this share, such as 0.9.")] = None,
    language: Annotated[str, typer.Option(help="The stemmer's language, or none. Chinese needs no choice.")] = ENGLISH,
    passages: Annotated[
        int | None, typer.Option(min=0, help="List passages of about so many words; 0 splits no document.")
    ] = None,
    lines: Lines = False,
    id_column: IdColumn = None,
    matrix: Annotated[bool | None, typer.Option(help="Whether the file is a term × document matrix.")] = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Build an index. In a table, --text-column names the columns to index."""
    from svdlab.core.ranks import one_rule
    from svdlab.formats.documents.loading import DocumentOptions
    from svdlab.jobs.search import indexing
    from svdlab.jobs.search.reading import open_collection, sources_of

    rule = one_rule({"fixed": rank, "energy": energy})
    reading, sources = DocumentOptions.of(options, id_column, lines), sources_of(documents)
    with command_outputs("Indexing", [Output(output)], report, [*documents, *_files(sources)]) as run:
        collection = open_collection(
            sources,
            reading,
            language=language.lower(),
            passage_words=passages,
            as_matrix=matrix,
            progress=stage(run.progress, 0, 0.5),
        )
        built = indexing.index_collection(collection, method, weights, rule, progress=stage(run.progress, 0.5, 1))
        _save(run, built, sources, reading, tuple(map(str, documents)))
    _print_index(built, output, as_json)


@search.command()
@reads_table
def add(
    saved: SavedIndex,
    documents: Annotated[list[Path], typer.Argument(help="Files, folders, zips, tables or JSON Lines.")],
    output: NewIndex,
    lines: Lines = False,
    id_column: IdColumn = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Add documents to an index, which may also be the output. A changed file replaces its old version."""
    from svdlab.formats.documents.loading import DocumentOptions
    from svdlab.formats.search_index import read_index
    from svdlab.formats.source import Source
    from svdlab.jobs.search.adding import add_documents
    from svdlab.jobs.search.reading import sources_of

    reading, sources = DocumentOptions.of(options, id_column, lines), sources_of(documents)
    with command_outputs("Indexing", [Output(output)], report, [*documents, *_files(sources)]) as run:
        old = Source.from_path(saved)
        built = add_documents(read_index(old), sources, reading, progress=run.progress)
        _save(run, built, sources, reading, tuple(map(str, documents)), old)
    _print_index(built, output, as_json)


@search.command(cls=QueryCommand)
def query(
    saved: SavedIndex,
    text: Annotated[list[str], typer.Argument(help='What to look for. "A phrase" must occur, and a -word must not.')],
    most: Annotated[int, typer.Option("-n", min=1, help="How many hits.")] = 10,
    method: MethodOption = None,
    rank: Rank = None,
    folder: Annotated[str | None, typer.Option(help="Only documents in this folder.")] = None,
    where: Annotated[list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Only rows with this value.")] = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """The best documents for a query."""
    from svdlab.core.search.queries import parse_query
    from svdlab.formats.source import Source
    from svdlab.jobs.search import asking
    from svdlab.jobs.search.filters import Filter

    within = Filter(folder, tuple(map(_condition, where or ())))
    with command_outputs("Searching", [], report, [saved]) as run:
        opened, scorer, notes = _open(saved, method, rank)
        collection, typed = opened.collection, " ".join(part.strip() for part in text)
        asked = parse_query(collection.vocabulary, typed)
        hits, lines = asking.search(collection, scorer, asked, most, within), []
        if report:
            from svdlab.figures.search import describe
            from svdlab.figures.search.recipe import DocumentFiles

            files = DocumentFiles(saved=Source.from_path(saved))
            run.write_report(describe(opened, scorer, files, typed, asked, most, within))
    for hit in hits:
        lines += [f"{hit.score:.3f}  {asking.hit_label(collection, hit)}", f"       {hit.snippet}"]
        if not hit.shares_words:
            lines.append(f"       Shares no word with the query; found through {', '.join(hit.related_words)}")
    spellings = asking.suggestions(collection, asked)
    keys = "id", "page", "passage", "score", "shares_words", "related_words"
    print_result(
        "\n".join("".join(filter(str.isprintable, line)) for line in lines) or "No hits.",  # no escape codes
        {
            "hits": [{key: getattr(hit, key) for key in keys} | {"snippet": str(hit.snippet)} for hit in hits],
            "unknown_words": asked.unknown,
            "suggestions": spellings,
            "stop_words": asked.ignored,
        },
        as_json,
        [*notes, *asking.query_notes(asked, spellings)],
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
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Answer many queries, as a TREC run. They are plain text, in which quotes and minus signs mean nothing."""
    from svdlab.formats.source import Source
    from svdlab.jobs.search.evaluation import write_run

    with command_outputs("Searching", [Output(output)], report, [saved, queries, judgements]) as run:
        opened, scorer, notes = _open(saved, method, rank)
        asked, judged = Source.from_path(queries), Source.from_path(judgements) if judgements else None
        result = write_run(opened.collection, scorer, asked, judged, most, run.draft, progress=run.progress)
        notes += result.notes
        if report:
            from svdlab.figures.search.recipe import run_recipe
            from svdlab.figures.search.runs import describe_run

            recipe = run_recipe(scorer, saved, queries, judgements, most)
            run.write_report(describe_run(opened, scorer, result, notes, recipe))
    facts = result.facts
    print_result(
        f"{output}: {facts['queries']:,} queries, {facts['without_hits']:,} without a hit"
        + "".join(f"; {name} {facts[name]:.4f}" for name in ("map", "ndcg@10") if name in facts),
        facts,
        as_json,
        notes,
    )


def _condition(text: str) -> tuple[str, str]:
    heading, sign, value = text.partition("=")
    if not sign:
        raise InputError(f"--where {text} has no value: write it as COLUMN=VALUE.")
    return heading, value


def _files(sources: "tuple[Source, ...]") -> list[Path]:
    """List the files that no output may replace. An old index in the documents' folder is not one of them."""
    return [source.content for source in sources if isinstance(source.content, Path) and source.suffix != ".npz"]


def _save(run: CommandRun, built: "Index", *files: Any) -> None:
    """Write the index, and its report. `files` are the fields of `DocumentFiles`, which is slow to import."""
    from svdlab.formats.search_index import write_index

    run.draft.write_bytes(write_index(built))
    if run.report:
        from svdlab.figures.search import describe_query
        from svdlab.figures.search.recipe import DocumentFiles

        run.write_report(describe_query(built, DocumentFiles(*files)))


def _print_index(built: "Index", output: Path, as_json: bool) -> None:
    collection = built.collection
    (terms, columns), count = collection.postings.shape, len(collection.ids)
    how = {"method": built.method, "weights": built.weighted.weighting, "rank": built.rank}
    print_result(
        f"{output}: {count:,} documents{f' in {columns:,} passages' if columns > count else ''}, {terms:,} terms; "
        + ", ".join(f"{name} {value}" for name, value in how.items()),
        {"documents": count, "passages": columns, "terms": terms, **how},
        as_json,
        [*collection.notes, *built.notes],
    )


def _open(saved: Path, method: SearchMethod | None, rank: int | None) -> tuple["Index", "Scorer", list[str]]:
    from svdlab.formats.search_index import read_index
    from svdlab.formats.source import Source
    from svdlab.jobs.search.asking import rank_notes, scorer_of

    opened = read_index(Source.from_path(saved))
    scorer = scorer_of(opened, method, rank)
    return opened, scorer, rank_notes(opened, scorer, rank)
