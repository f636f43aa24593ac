"""Many queries at once: TREC runs, and scores against judgements."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from svdlab.choices.search import RUN_DEPTH
from svdlab.core.arrays import Array
from svdlab.core.search.measures import Measures, measure
from svdlab.core.search.scoring import Scorer, best
from svdlab.core.search.space import TopicSpace
from svdlab.core.search.vocabulary import Query
from svdlab.errors import InputError
from svdlab.formats.documents import trec
from svdlab.formats.documents.loading import DocumentOptions, read_documents
from svdlab.formats.documents.records import Records, TextColumns
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.search_index import Collection, Index
from svdlab.formats.source import Source
from svdlab.progress import Progress, silent, stage
from svdlab.wording import listed

CURVE_RANKS = (1, 2, 3, 4, 5, 7, 10, 15, 25, 35, 50, 75, 100, 150, 200, 300, 500, 750, 1000)


@dataclass(frozen=True, eq=False)
class JudgedQuery:
    """A query, the documents that are judged for it with their grades, and the grades of absent documents too."""

    text: str
    query: Query
    documents: Array
    grades: Array
    all_grades: Array


@dataclass(frozen=True, eq=False)
class TestCollection:
    """Documents with judged queries. `tie_order` is how trec_eval orders equal scores: by id, descending."""

    collection: Collection
    cases: tuple[JudgedQuery, ...]
    tie_order: Array
    notes: tuple[str, ...]

    def evaluate(self, case: JudgedQuery, scores: Array, most: int = RUN_DEPTH) -> Measures:
        grades = np.zeros(len(self.tie_order), int)
        grades[case.documents] = case.grades
        found = self.tie_order[best(self.collection.by_document(scores)[self.tie_order], most)]
        return measure(grades[found], case.all_grades)


@dataclass(frozen=True, eq=False)
class Run:
    """The queries, how many hits each had, and the mean scores of the `judged` ones."""

    queries: Records
    hit_counts: list[int]
    measures: Measures | None
    judged: int
    notes: tuple[str, ...]

    @property
    def facts(self) -> dict[str, float]:
        scores = {"map": self.measures.average_precision, "ndcg@10": self.measures.ndcg} if self.measures else {}
        return {"queries": len(self.hit_counts), "without_hits": self.hit_counts.count(0), **scores}


def read_queries(source: Source, *, limits: Limits = COMMAND_LIMITS) -> Records:
    """JSON Lines or a table, with an id and a text; or a query on each line, numbered from 1."""
    source.check(limits)
    return read_documents([source], DocumentOptions(TextColumns(of_queries=True), lines=True), limits, silent)


def run_lines(
    collection: Collection, scorer: Scorer, queries: Records, most: int = RUN_DEPTH, *, progress: Progress = silent
) -> Iterator[str]:
    """Each query's part of a TREC run, which is empty if it finds nothing."""
    ids = [trec.trec_id(name) for name in collection.ids]
    for done, (name, text) in enumerate(zip(queries.ids, queries.texts, strict=True)):
        progress(done, len(queries.ids))
        scores = collection.by_document(scorer.scores(collection.vocabulary.query(text))).astype(np.float32)
        found = best(scores, most)
        hits = zip(map(ids.__getitem__, found.tolist()), scores[found].tolist(), strict=True)
        yield trec.run_lines(trec.trec_id(name), hits, f"svdlab-{scorer.method}")


def write_run(
    collection: Collection,
    scorer: Scorer,
    queries: Source,
    judgements: Source | None,
    most: int,
    path: Path,
    *,
    progress: Progress = silent,
) -> Run:
    """Write the TREC run of the queries, and score it if there are judgements."""
    asked = read_queries(queries)
    tests = load_qrels(collection, queries, judgements) if judgements else None
    measures = evaluate(tests, scorer, most, progress=progress) if tests else None
    counts = []
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        for lines in run_lines(collection, scorer, asked, most, progress=progress):
            file.write(lines)
            counts.append(lines.count("\n"))
    return Run(asked, counts, measures, len(tests.cases) if tests else 0, asked.notes + (tests.notes if tests else ()))


def load_qrels(
    collection: Collection, queries: Source, judgements: Source, *, limits: Limits = COMMAND_LIMITS
) -> TestCollection:
    asked, judged = read_queries(queries, limits=limits), trec.read_judgements(judgements, limits)
    places = {trec.trec_id(name): place for place, name in enumerate(collection.ids)}
    cases, absent = [], set[str]()
    for name, text in zip(asked.ids, asked.texts, strict=True):
        if grades := judged.get(trec.trec_id(name)):
            present = {places[document]: grade for document, grade in grades.items() if document in places}
            absent |= grades.keys() - places.keys()
            arrays = (np.array(list(part), int) for part in (present, present.values(), grades.values()))
            cases.append(JudgedQuery(text, collection.vocabulary.query(text), *arrays))
    if not cases:
        raise InputError(f"{judgements.name} judges no query of {queries.name}: give both the same ids.")
    if not any(len(case.documents) for case in cases):
        example = f"“{min(absent)}” where the collection has “{collection.ids[0]}”"
        raise InputError(f"{judgements.name} judges no document of this collection, with {example}: use the same ids.")
    notes = []
    if unjudged := len(asked.ids) - len(cases):
        notes.append(f"Left out, as they have no judgements: {unjudged:,} of the {len(asked.ids):,} queries.")
    if not_given := len(judged) - len(cases):
        notes.append(
            f"Left out of the means, as they are judged but not among the queries: {not_given:,} of {len(judged):,}."
        )
    if absent:
        notes.append(f"Judged, but not in the collection, so counted as missed: {listed(sorted(absent))}.")
    return TestCollection(
        collection, tuple(cases), np.array([places[name] for name in sorted(places)[::-1]]), tuple(notes)
    )


def evaluate(tests: TestCollection, scorer: Scorer, most: int = RUN_DEPTH, *, progress: Progress = silent) -> Measures:
    """Average over the judged queries that were given, one that finds nothing counting as 0."""
    found = [tests.evaluate(case, scorer.scores(case.query), most) for case in _each(tests.cases, progress)]
    return Measures(
        float(np.mean([each.average_precision for each in found])),
        float(np.mean([each.ndcg for each in found])),
        np.mean([each.precisions for each in found], axis=0),
    )


def compare(tests: TestCollection, scorers: Sequence[Scorer], *, progress: Progress = silent) -> list[Measures]:
    return [
        evaluate(tests, scorer, progress=stage(progress, at / len(scorers), (at + 1) / len(scorers)))
        for at, scorer in enumerate(scorers)
    ]


def map_by_rank(
    tests: TestCollection, index: Index, space: TopicSpace, *, progress: Progress = silent
) -> dict[int, float]:
    """The MAP of the cosine in this space, at ranks up to the index's highest."""
    highest = min(space.rank, index.space.rank)
    ranks = [*(rank for rank in CURVE_RANKS if rank < highest), highest]
    total = np.zeros(len(ranks))
    for case in _each(tests.cases, progress):
        cosines = space.cosines(space.fold_in(index.weighted, case.query, highest), ranks)
        total += [tests.evaluate(case, scores).average_precision for scores in cosines]
    return dict(zip(ranks, (total / len(tests.cases)).tolist(), strict=True))


def _each(cases: Sequence[JudgedQuery], progress: Progress) -> Iterator[JudgedQuery]:
    for done, case in enumerate(cases):
        progress(done, len(cases))
        yield case
