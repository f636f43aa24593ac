import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svdlab.core.ranks import RankRule
from svdlab.core.search import vocabulary, words
from svdlab.core.search.passages import passages
from svdlab.errors import InputError, LimitError
from svdlab.formats.documents.loading import DocumentOptions
from svdlab.formats.limits import Limits
from svdlab.formats.search_index import index_bytes, read_index, write_index
from svdlab.formats.source import Source
from svdlab.jobs.search import asking, topics
from svdlab.jobs.search.indexing import build_index
from svdlab.jobs.search.reading import open_collection
from svdlab.jobs.search.snippets import snippet
from svdlab.samples.documents import DOCSTRINGS
from svdlab.samples.textbook import TERMS_5X4, TERMS_18X9

METHODS = "blend", "lsi", "qr", "terms", "bm25"
VERSION_1 = Source.from_path(Path(__file__).with_name("search-index-1.npz"))
VERSION_2 = Source.from_path(Path(__file__).with_name("search-index-2.npz"))


def index_of(*lines, weighting=None):
    return build_index(
        open_collection([Source("a.txt", "\n".join(lines).encode())], DocumentOptions(lines=True)), weighting
    )


def hits(index, text, method=None, rank=None):
    scorer = asking.scorer_of(index, method, rank)
    return asking.search(index.collection, scorer, index.collection.vocabulary.query(text))


@pytest.fixture(scope="module")
def medical():
    return build_index(open_collection([TERMS_18X9.source]))


@pytest.mark.parametrize(
    ("sample", "text", "method", "rank", "expected"),
    [
        (TERMS_5X4, "1 3", "lsi", 3, [0.809017, 0.647936, 0.809017, 0.647936]),
        (TERMS_18X9, "发热 高烧", "lsi", 4, [0.856639, 0.999821, 0.995258, 0.121094, 0, 0, 0.904734, 0.139551, 0]),
        (TERMS_18X9, "发热 高烧", "qr", 4, [0.885976, 0.999423, 1, 0.231455, 0, 0, 0.813941, 0.215998, 0]),
    ],
)
def test_the_textbooks_scores(sample, text, method, rank, expected):
    index = build_index(open_collection([sample.source]))
    scores = asking.scorer_of(index, method, rank).scores(index.collection.vocabulary.query(text))
    assert scores == pytest.approx(expected, abs=1e-6)


def test_the_textbooks_errors(medical):
    by_svd = [0.80744, 0.69453, 0.56917, 0.41689, 0.31125, 0.22919, 0.12751, 0.08800]
    by_qr = [0.91127, 0.77812, 0.67493, 0.48616, 0.39030, 0.26298, 0.14444, 0.08918]
    assert medical.spectrum.errors[:8] == pytest.approx(by_svd, abs=1e-5)
    assert asking.factor_by_qr(medical.weighted)[1][:8] == pytest.approx(by_qr, abs=1e-5)


def test_the_textbooks_traps(medical):
    scorer = asking.scorer_of(medical, "lsi", 2)
    assert scorer.scores(medical.collection.vocabulary.query("发热 高烧"))[[4, 8]].tolist() == [0, 0]
    assert not scorer.scores(medical.collection.vocabulary.query("颈椎")).any()
    tied = build_index(open_collection([TERMS_5X4.source]))
    assert "not unique" in asking.rank_notes(tied, asking.scorer_of(tied, "lsi", 2), 2)[0]
    assert not asking.rank_notes(tied, asking.scorer_of(tied, "lsi", 3), 3)


def test_a_hit_without_the_querys_words_names_those_that_found_it(medical):
    found = {hit.id: hit for hit in hits(medical, "发热 高烧")}
    assert (found["d7"].shares_words, found["d7"].related_words[0]) == (False, "感冒")
    assert (found["d2"].shares_words, found["d2"].related_words) == (True, ())


def test_topics_related_terms_and_the_map_are_lapacks(medical):
    left, values, right = np.linalg.svd(medical.weighted.matrix().toarray())
    names, query = list(medical.collection.vocabulary.spellings), medical.collection.vocabulary.query("发热")
    for term, weight in topics.topics(medical, 1)[0].terms:
        assert weight == pytest.approx(abs(left[names.index(term), 0]))
    terms = left[:, :4] * values[:4]
    terms /= np.linalg.norm(terms, axis=1, keepdims=True)
    related = topics.related_terms(medical, query, 4)
    assert len(related) > 5
    assert related == pytest.approx({name: terms[1] @ terms[names.index(name)] for name in related})
    documents = right[:4].T * values[:4]
    documents /= np.linalg.norm(documents, axis=1, keepdims=True)
    assert np.allclose(abs(topics.map_points(medical, query, 4, (0, 1))[0]), abs(documents[:, :2]))


def test_rank_rules_and_limits(medical):
    assert build_index(medical.collection, rule=RankRule("energy", 0.9)).rank == 5
    assert "the rank is 9" in build_index(medical.collection, rule=RankRule("fixed", 500)).notes[0]
    with pytest.raises(LimitError, match="dense"):
        asking.factor_by_qr(medical.weighted, limits=Limits(cells=100))


def test_the_sample_and_an_energy_rule_beyond_the_first_topics():
    collection = open_collection([DOCSTRINGS.source])
    index = build_index(collection, rule=RankRule("energy", 0.7))
    values = np.linalg.eigvalsh((index.weighted.matrix().T @ index.weighted.matrix()).toarray())[::-1]
    assert index.rank == pytest.approx(np.argmax(np.cumsum(values) >= 0.7 * values.sum()) + 1, abs=2)
    assert "random.gauss" in [hit.id for hit in hits(index, "Gaussian distributions")]
    with pytest.raises(LimitError, match="above 200"):
        build_index(collection, rule=RankRule("energy", 0.7), limits=Limits(cells=1000))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("weighting", ["log-entropy", "tf-idf"])
@pytest.mark.parametrize("lines", [["tide"], ["tide", "tide"], ["tide moon", "the", "bread"], ["tide"] * 500])
def test_tiny_and_repetitive_collections(method, weighting, lines):
    index = index_of(*lines, weighting=weighting)
    assert [hit.column for hit in hits(index, "tides", method)] == [
        at for at, line in enumerate(lines[:10]) if "tide" in line
    ]
    assert not hits(index, "the zzyzx", method)


def test_more_like_this_leaves_the_document_out():
    index = index_of("moon tide ocean", "yeast bread", "ocean tide")
    assert [hit.id for hit in asking.more_like(index.collection, asking.scorer_of(index), 0)] == ["3"]


@pytest.mark.parametrize(
    ("content", "is_matrix"),
    [
        ("term,a,b\nx,1,0\ny,2,1\n", True),
        ("text,likes,shares\ngood day,1,0\nbad day,2,1\n", False),
        ("post,likes,shares\nwhat a very good day that was,1,0\nand what a bad one this is,2,1\n", False),
        ("id,review,stars\n1,good,5\n2,bad,1\n", False),
    ],
)
def test_a_table_is_a_matrix_or_a_list_of_texts(content, is_matrix):
    assert open_collection([Source("a.csv", content.encode())]).is_matrix == is_matrix


@given(
    st.lists(st.sampled_from(["word ", "end. ", "感冒", "。", "\n"]), max_size=200).map("".join), st.integers(10, 40)
)
def test_passages_lose_nothing(text, length):
    assert "".join(passages(text, length)) == text


def test_a_snippet_marks_the_best_stretch_of_a_long_text():
    text = "Engines. " + "filler " * 3000 + "The diesel ENGINES roar. " + "filler " * 100
    found = snippet(text, {"diesel", "engines"})
    assert [piece for piece, marked in found.pieces if marked] == ["diesel", "ENGINES"]
    assert str(found).startswith("… filler") and len(str(found)) < 250
    assert snippet("的确咳嗽了", {"咳", "嗽", "咳嗽", "的"}).pieces == (("的确", False), ("咳嗽", True), ("了", False))


def test_version_1_opens_whatever_becomes_of_the_stemmer_and_the_stop_words(monkeypatch):
    index = read_index(VERSION_1)
    assert [hit.id for hit in hits(index, "baking")] == ["2"]
    monkeypatch.setattr(vocabulary, "stemmer", lambda _: str.upper)
    monkeypatch.setattr(words, "_FUNCTION_WORDS", "")
    for text, first in {"ENGINES": "1", "café": "2", "咳嗽": "3", "3.14 1,000": "4"}.items():
        assert hits(index, text)[0].id == first
    assert index.collection.vocabulary.query("the").ignored == ("the",)
    assert index.collection.texts[2] == "患者出现发热和咳嗽。"


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_index_answers_as_it_did(medical, method):
    for index in medical, index_of("发热 moon tide", "ocean tide", "bread"):
        assert hits(read_index(Source("i.npz", write_index(index))), "发热", method) == hits(index, "发热", method)


def test_version_1_with_passages_gives_the_hits_that_it_gave():
    found = hits(read_index(Source.from_path(Path(__file__).with_name("search-index-1-passages.npz"))), "tide")
    assert [(hit.id, hit.passage, round(hit.score, 4)) for hit in found] == [
        ("book.txt", 4, 1.0),
        ("book.txt", 3, 0.8795),
        ("sea.txt", None, 0.275),
    ]


def test_version_2_opens_with_its_pages_folders_and_fields():
    index = read_index(VERSION_2)
    assert [(hit.id, hit.page) for hit in hits(index, "zeppelin")] == [("air/ships.pdf", 2)]
    assert (index.collection.folders[0], index.collection.fields["year"][2]) == ("shelf/air", "2021")


@pytest.mark.parametrize("saved", [VERSION_1, VERSION_2])
def test_an_index_with_any_array_out_of_step_is_refused(saved):
    arrays = dict(np.load(saved.content))
    for name, array in arrays.items():
        buffer = io.BytesIO()
        np.savez(buffer, **arrays | {name: array[:-1]})
        with pytest.raises(InputError, match="damaged"):
            read_index(Source("i.npz", buffer.getvalue()))


def test_an_indexs_size_is_known_before_it_is_written():
    index = index_of(*(f"word{row} shared{row % 7} " * 20 for row in range(300)))
    assert 0 < len(write_index(index)) - index_bytes(index) < 10_000


def test_listing_topics_reports_progress_so_that_it_can_be_cancelled(medical):
    steps = []
    topics.topics(medical, 3, progress=lambda done, total: steps.append((done, total)))
    assert steps == [(0, 3), (1, 3), (2, 3)]
