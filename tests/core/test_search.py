from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from svdlab.core.qr import pivoted_qr
from svdlab.core.search import words
from svdlab.core.search.counting import count_terms
from svdlab.core.search.postings import Postings
from svdlab.core.search.scoring import Scorer, best, bm25
from svdlab.core.search.space import qr_space, svd_space
from svdlab.core.search.vocabulary import Query, Vocabulary
from svdlab.core.search.weights import LOCAL, weigh


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The ﬁrst ＥＮＧＩＮＥ's", "the first engine s"),
        ("π is 3.14, not 1,000,000 or 1,2.", "π is 3.14 not 1000000 or 1 2"),
        ("snake_case co\u00adoperate", "snake case cooperate"),
        ("SARS感染。咳", "sars 感 染 感染 咳"),
        ("cafe\u0301 हिन्दी", "café हिन्दी"),
        ("ｶﾒら", "カ メ ら カメ メら"),
    ],
)
def test_words(text, expected):
    assert words.words(text) == expected.split()


@given(st.text("aZ19.,-' \n_é\u0301\u00adﬁ感冒。１"))
def test_no_word_crosses_a_chunk(text):
    assert [word for chunk in words.chunks(text) for word in words.words(chunk.decode())] == words.words(text)


@given(st.lists(st.text("abs 1.感冒", max_size=30), min_size=1, max_size=5))
def test_a_document_as_a_query_is_its_own_column(texts):
    vocabulary, postings = count_terms(texts)
    for column, text in enumerate(texts):
        query = vocabulary.query(text)
        assert Counter(dict(zip(query.rows, query.counts, strict=True))) == Counter(
            dict(zip(*postings.columns(np.array([column]))[0], strict=True))
        )
        assert not query.unknown


@pytest.mark.parametrize(
    ("language", "text", "query"),
    [
        ("english", "résumés", "RESUME"),
        ("english", "baked", "baking"),
        ("german", "Häuser Straße", "haus strasse"),
        ("french", "chevaux été", "cheval ete"),
        ("russian", "книгами", "книга"),
        ("none", "Łódź", "lodz"),
    ],
)
def test_other_forms_of_a_word_find_it(language, text, query):
    assert len(count_terms([text], language)[0].query(query).rows) == len(query.split())


def test_unknown_words_are_named_as_typed_and_stop_words_apart():
    query = count_terms(["engines 发热"])[0].query("The Zzyzx engine 发热咳嗽")
    assert (query.unknown, query.ignored, len(query.rows)) == (("Zzyzx", "咳嗽"), ("the",), 4)


def test_labels_match_whole_and_longest_first():
    query = Vocabulary.of_labels(["感染", "呼吸道感染", "New York", "new", "C++"]).query("呼吸道感染，new  york c++ 感")
    assert (query.rows.tolist(), query.unknown) == ([1, 2, 4], ("感",))


def random_counts(terms, documents, density=0.1):
    rng = np.random.default_rng(0)
    chance = density * np.linspace(1, 0.05, terms)[:, None]
    return rng.integers(1, 5, (terms, documents)) * (rng.random((terms, documents)) < chance).astype(float)


def test_log_entropy_and_bm25_follow_their_formulas():
    counts = np.array([[2.0, 1, 0], [0, 3, 0], [1, 1, 1]])
    shares = counts / counts.sum(1, keepdims=True)
    expected = np.log1p(counts) * (1 + np.log(shares**shares).sum(1, keepdims=True) / np.log(4))
    expected /= np.linalg.norm(expected, axis=0) ** 0.5
    assert np.allclose(weigh(Postings.of(counts)).matrix().toarray(), expected)
    saturated = counts[0] / (counts[0] + 1.5 * (0.25 + 0.75 * counts.sum(0) / 3))
    assert np.allclose(bm25(Postings.of(counts), Query(np.array([0]), np.array([2]))), 2 * np.log(1.6) * saturated)


def test_tf_idf_follows_its_formula():
    counts = np.array([[2.0, 1, 0], [0, 3, 0], [1, 1, 1]])
    expected = counts * np.log([[4 / 2], [4 / 1], [4 / 3]])
    expected /= np.linalg.norm(expected, axis=0) ** 0.5
    assert np.allclose(weigh(Postings.of(counts), "tf-idf").matrix().toarray(), expected)


def test_a_product_from_a_sample_of_long_rows_is_near_the_whole_one():
    weighted, rows, vector = weigh(Postings.of(random_counts(5, 4000, 0.8))), np.arange(5), np.linspace(1, 2, 4000)
    assert np.allclose(weighted.rows_times(rows, vector, 300), weighted.matrix() @ vector, rtol=0.1)


def test_the_columns_of_several_documents_come_in_the_order_asked():
    counts, documents = random_counts(40, 9, 0.5), np.array([7, 2, 4])
    for document, (rows, values) in zip(documents, Postings.of(counts).columns(documents), strict=True):
        assert np.array_equal(np.bincount(rows, values, 40), counts[:, document])


@pytest.mark.parametrize("weighting", LOCAL)
@pytest.mark.parametrize("shape", [(120, 30), (20, 60)])
def test_lsi_is_lapacks_and_at_full_rank_qr_agrees(weighting, shape):
    weighted = weigh(Postings.of(random_counts(*shape, 0.3)), weighting)
    query, matrix = Query(np.array([0, 3, shape[0] - 2]), np.array([1, 2, 1])), weighted.matrix().toarray()
    left, values, _ = np.linalg.svd(matrix)
    folded, documents = weighted.vector(query) @ left[query.rows, :7], left[:, :7].T @ matrix
    expected = folded @ documents / np.linalg.norm(folded) / np.linalg.norm(documents, axis=0).clip(1e-30)
    space, spectrum = svd_space(weighted, 200)
    assert np.allclose(spectrum.values, values)
    assert np.allclose(Scorer(weighted, space, "lsi", 7).scores(query), expected)
    by_qr = Scorer(weighted, qr_space(weighted)[0], "qr", space.rank).scores(query)
    assert np.allclose(by_qr, Scorer(weighted, space, "lsi", space.rank).scores(query), atol=1e-6)


@pytest.mark.parametrize("shape", [(900, 450), (450, 900)])
def test_a_large_collection_has_its_values_within_the_tolerance(shape):
    weighted = weigh(Postings.of(sparse.csr_array(random_counts(*shape))))
    expected = np.linalg.svd(weighted.matrix().toarray(), compute_uv=False)[:30]
    assert np.allclose(svd_space(weighted, 30)[1].values, expected, rtol=0.03)


def test_ties_keep_their_order_and_zeros_are_no_hits():
    scores = np.array([0, 0.5, 0.9, 0.5 + 1e-15, -1, 0.5])
    assert (best(scores, 3).tolist(), best(scores, 5).tolist()) == ([2, 1, 3], [2, 1, 3, 5])


def test_the_routes_for_many_documents_agree_with_lapack():
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.03, (900, 420)).astype(float)
    counts[:, 7] = counts[:, 3]
    weighted = weigh(Postings.of(counts))
    matrix, query = weighted.matrix().toarray(), Query(np.array([0, 5]), np.array([1, 2]))
    space, spectrum = svd_space(weighted, 420)
    assert space.rank == 419
    assert np.allclose(spectrum.values[:419], np.linalg.svd(matrix, compute_uv=False)[:419], rtol=1e-3)
    factors, (space, errors) = pivoted_qr(matrix), qr_space(weighted)
    assert space.rank == 419 and np.allclose(errors, factors.errors, atol=1e-6)
    folded, documents = weighted.vector(query) @ factors.q[query.rows, :200], factors.r[:200]
    expected = folded @ documents / np.linalg.norm(folded) / np.linalg.norm(documents, axis=0)
    assert np.allclose(Scorer(weighted, space, "qr", 200).scores(query), expected, atol=1e-6)
