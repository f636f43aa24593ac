"""The commands and the Python that repeat a search."""

import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path

from svdlab.core.search.scoring import Scorer
from svdlab.figures.recipe import PathLiteral, Recipe, call, command, data_argument, table_flags, table_keywords
from svdlab.formats.documents.loading import DocumentOptions
from svdlab.formats.search_index import Index
from svdlab.formats.source import Source
from svdlab.jobs.search.filters import Filter
from svdlab.jobs.search.indexing import BLEND_RANK
from svdlab.jobs.search.reading import may_be_matrix


@dataclass(frozen=True)
class DocumentFiles:
    """Where an index's documents came from, and how they were read. `sources` were added to `saved`, if any."""

    sources: tuple[Source, ...] = ()
    options: DocumentOptions = field(default_factory=DocumentOptions)
    paths: tuple[str, ...] = ()  # as they were given, if the sources came from folders
    saved: Source | None = None


def query_recipe(index: Index, scorer: Scorer, files: DocumentFiles, text: str, most: int, within: Filter) -> Recipe:
    name, made = _index_recipe(index, files)
    scoring = {"method": scorer.method, "rank": scorer.rank, "folder": within.folder}
    flags = {"where": tuple(map("=".join, within.where)) or None}
    where = {name: [value for each, value in within.where if each == name] for name, _ in within.where}
    querying = f"{command('search query', [name], scoring | flags | {'n': most})} -- {shlex.quote(text)}"
    asked = f"result = {call('index.search', text, n=most, **scoring, where=where or None)}"
    commands = [*made.commands, querying] if made.inputs else []
    return Recipe(made.inputs, {**made.settings, **scoring, **flags}, commands, [*made.python, asked])


def run_recipe(scorer: Scorer, saved: Path, queries: Path, judgements: Path | None, most: int) -> Recipe:
    options = {"method": scorer.method, "rank": scorer.rank, "n": most, "judgements": judgements and str(judgements)}
    return Recipe(
        [Source.from_path(path) for path in (saved, queries, judgements) if path],
        options,
        [command("search run", [saved, queries], options | {"o": "run.txt"})],
        [
            f"index = {call('svdlab.SearchIndex.load', str(saved))}",
            f"result = {call('index.run', str(queries), 'run.txt', **options)}",
        ],
    )


def _index_recipe(index: Index, files: DocumentFiles) -> tuple[str, Recipe]:
    """Return the name of the index's file, and the lines that make or open it."""
    names = list(files.paths) or [source.name for source in files.sources]
    options, collection, saved = files.options, index.collection, files.saved
    table = replace(options.table, text_columns=options.columns.text)
    reading = {"lines": options.lines or None, "id_column": options.columns.id}
    several = len(names) > 1  # a list of plain strings would be taken for texts
    argument = [list(map(PathLiteral, names))] if several else data_argument(files.sources, "texts", names)
    python = ["from pathlib import Path"] * several
    if saved:
        python.append(f"index = {call('svdlab.SearchIndex.load', saved.name)}")
        if not names:
            return saved.name, Recipe([saved], {}, [], python)
        python.append(call("index.add", *argument, **reading, **table_keywords(table)))
        adding = command("search add", [saved.name, *names], table_flags(table) | reading | {"o": "extended.npz"})
        return "extended.npz", Recipe([saved, *files.sources], reading, [adding], python)
    building = {
        "weights": index.weighted.weighting,
        "rank": index.space.rank if index.space.rank > BLEND_RANK else None,
        "language": collection.vocabulary.language,
        "passages": collection.passage_words,
        **reading,
        "matrix": collection.is_matrix if may_be_matrix(files.sources) else None,
    }
    python.append(f"index = {call('svdlab.SearchIndex.build', *argument, **building, **table_keywords(table))}")
    indexing = command("search index", names, table_flags(table) | building | {"o": "index.npz"})
    return "index.npz", Recipe(files.sources, building, [indexing], python)
