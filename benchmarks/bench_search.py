"""Indexing against gensim's LSI with the same words, queries against bm25s, and MAP against both."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import bm25s
import numpy as np
from gensim import corpora, models, similarities

from benchmarks.harness import Row, command, timed
from svdlab.choices.search import ENGLISH
from svdlab.core.search.postings import Postings
from svdlab.core.search.words import chunks, stemmer, stop_words, words
from svdlab.formats.source import Source
from svdlab.jobs.search import asking, evaluation
from svdlab.jobs.search.indexing import BLEND_RANK, build_index
from svdlab.jobs.search.reading import open_collection

FILES = "corpus.jsonl", "queries.jsonl", "qrels.tsv"


def generated(count: int, length: int = 120, vocabulary: int = 100_000) -> list[str]:
    """Words by Zipf's law, of which each document takes half from two of 500 subjects."""
    rng = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    spelled = np.array(["".join(rng.choice(letters, rng.integers(3, 11))) for _ in range(vocabulary)], object)
    common = (vocabulary ** rng.random((count, length // 2))).astype(int)
    subjects = rng.integers(100, vocabulary // 5, (500, 300))
    own = subjects[
        rng.integers(0, 500, (count, 2)).repeat(length // 4, 1), (300 ** rng.random(common.shape)).astype(int)
    ]
    return [" ".join(spelled[row]) + "." for row in np.hstack([common, own])]


def as_source(texts: Sequence[str]) -> Source:
    return Source("corpus.jsonl", "\n".join(json.dumps({"text": text}) for text in texts).encode())


def tokenised(texts: Sequence[str]) -> list[list[str]]:
    """svdlab's terms for a peer, with the same saving: no chunk is read or stemmed twice."""
    stem, stopped = stemmer(ENGLISH), set(stop_words(ENGLISH))
    terms = cache(lambda chunk: [stem(word) for word in words(chunk.decode()) if word not in stopped])
    return [[term for chunk in chunks(text) for term in terms(chunk)] for text in texts]


class Gensim:
    def __init__(self, texts: Sequence[str], rank: int = BLEND_RANK) -> None:
        tokens = tokenised(texts)
        self.dictionary = corpora.Dictionary(tokens)
        bags = [self.dictionary.doc2bow(document) for document in tokens]
        self.weights = models.LogEntropyModel(bags)
        weighted = list(self.weights[bags])
        self.lsi = models.LsiModel(weighted, rank, self.dictionary, random_seed=0, dtype=np.float32)
        self.index = similarities.MatrixSimilarity(self.lsi[weighted], num_features=rank, corpus_len=len(bags))

    def scores(self, text: str) -> np.ndarray:
        return self.index[self.lsi[self.weights[self.dictionary.doc2bow(tokenised([text])[0])]]]


class Bm25s:
    def __init__(self, texts: Sequence[str]) -> None:
        self.model = bm25s.BM25()
        self.model.index(tokenised(texts), show_progress=False)

    def scores(self, text: str) -> np.ndarray:
        return self.model.get_scores(tokenised([text])[0] or [""])


def quality(folder: Path) -> Row:
    corpus, queries, qrels = (Source.from_path(folder / name) for name in FILES)
    seconds, index = timed(lambda: build_index(open_collection([corpus])), 1)
    texts, tests = list(index.collection.texts), evaluation.load_qrels(index.collection, queries, qrels)
    peer_seconds, gensim = timed(partial(Gensim, texts), 1)
    found = {
        name: evaluation.evaluate(tests, asking.scorer_of(index, name)).average_precision for name in ("blend", "lsi")
    }
    for name, peer in ("gensim", gensim), ("bm25s", Bm25s(texts)):
        found[name] = np.mean([tests.evaluate(case, peer.scores(case.text)).average_precision for case in tests.cases])
    remark = "MAP " + ", ".join(f"{name} {score:.3f}" for name, score in found.items())
    return Row(f"Index {folder.name}", seconds, "gensim", peer_seconds, remark)


def deerwester(folder: Path) -> Row:
    """Their setting: raw counts of unstemmed words that two documents have, and precision at nine levels of recall."""
    corpus, queries, qrels = (Source.from_path(folder / name) for name in FILES)
    collection = open_collection([corpus], language="none")
    postings, stopped = collection.postings, set(stop_words(ENGLISH))
    kept = (postings.frequencies > 1) & [word not in stopped for word in collection.vocabulary.spellings]
    counts = postings.sparse(postings.counts * np.repeat(kept, postings.frequencies)).copy()
    counts.eliminate_zeros()
    index = build_index(replace(collection, postings=Postings.of(counts)), "counts")
    tests = evaluation.load_qrels(index.collection, queries, qrels)
    lsi, terms = (
        evaluation.evaluate(tests, asking.scorer_of(index, method, 100)).precisions[1:10].mean()
        for method in ("lsi", "terms")
    )
    return Row(
        "Deerwester et al. on MED", remark=f"LSI-100 {lsi:.3f}, term matching {terms:.3f}; published .51 and .45"
    )


def speed(count: int) -> Iterator[Row]:
    texts = generated(count)
    source = as_source(texts)
    seconds, index = timed(lambda: build_index(open_collection([source])), 2)
    peer_seconds, gensim = timed(partial(Gensim, texts), 1)
    yield Row(f"Index {count:,} generated documents", seconds, "gensim", peer_seconds)
    collection, scorer = index.collection, asking.scorer_of(index)
    queries = [" ".join(text.split()[57:63]) for text in texts[:50]]
    seconds = timed(lambda: [asking.search(collection, scorer, collection.vocabulary.query(text)) for text in queries])[
        0
    ]
    yield Row("A query, with ten snippets", seconds / len(queries))
    seconds = timed(lambda: [scorer.scores(collection.vocabulary.query(text)) for text in queries])[0]
    for name, peer in ("gensim", gensim), ("bm25s, which has no LSI", Bm25s(texts)):
        peer_seconds = timed(lambda peer=peer: [peer.scores(text) for text in queries])[0]
        yield Row("A query's scores", seconds / len(queries), name, peer_seconds / len(queries))


def commands(count: int) -> Iterator[Row]:
    texts = generated(count)
    with tempfile.TemporaryDirectory() as folder:
        corpus, saved = Path(folder, "corpus.jsonl"), Path(folder, "index.npz")
        corpus.write_bytes(as_source(texts).read())
        seconds, megabytes = command("search", "index", corpus, "-o", saved)
        remark = f"{megabytes:.0f} MB; the index is {saved.stat().st_size / 1e6:.0f} MB"
        yield Row(f"`svdlab search index`, {count:,} documents", seconds, remark=remark)
        seconds, megabytes = command("search", "query", saved, *texts[0].split()[57:63])
        yield Row(f"`svdlab search query`, {count:,} documents", seconds, remark=f"{megabytes:.0f} MB")


def run(data: Path | None) -> Iterator[Row]:
    if data:
        yield from map(quality, sorted((data / "search").iterdir()))
        yield deerwester(data / "search" / "med")
    yield from speed(20_000)
    for count in 20_000, 200_000:
        yield from commands(count)
