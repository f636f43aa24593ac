import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from svdlab.core import engine, svd
from svdlab.core.gram import GramOperator
from svdlab.errors import InputError

SPECTRA = {
    "flat": lambda n: np.linspace(1, 0.9, n),
    "slow": lambda n: 1 / np.arange(1, n + 1),
    "steep": lambda n: 0.5 ** np.arange(n),
    "repeated": lambda n: np.where(np.arange(n) < n // 4, 2.0, 1 / np.arange(1, n + 1)),
    "deficient": lambda n: np.maximum(3.0 - np.arange(n), 0),
    "one giant": lambda n: np.r_[1e7, np.linspace(1, 0.1, n - 1)],
    "zero": np.zeros,
}


def with_spectrum(values, rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    left, right = (np.linalg.qr(rng.standard_normal((size, len(values))))[0] for size in (rows, columns))
    return (left * values) @ right.T


def assert_right(matrix, k, tol):
    """The promise of `svd`, against LAPACK."""
    dense = (matrix.toarray() if sparse.issparse(matrix) else matrix).astype(float)
    result = svd(matrix, k, tol)
    assert np.array_equal(dense, matrix.toarray() if sparse.issparse(matrix) else matrix)
    scale = np.abs(dense).max() or 1
    exact, k = np.linalg.svd(dense / scale, compute_uv=False), min(k, *dense.shape)
    u, s, vt = result.u.astype(float), result.s / scale, result.vt.astype(float)
    floor = (1e-5 if tol else 1e-10) * exact[0]
    assert (u.shape, vt.shape) == ((dense.shape[0], k), (k, dense.shape[1]))
    assert np.all(np.diff(s) <= 0)
    assert np.all(np.abs(s - exact[:k]) <= tol * exact[:k] + floor)
    for vectors in u.T, vt:
        assert np.abs(vectors @ vectors.T - np.eye(k)).max() <= (1e-3 if tol else 1e-9)
    assert np.linalg.norm(dense / scale - (u * s) @ vt) <= (1 + tol) * np.linalg.norm(exact[k:]) + 10 * floor
    shorter = u.T if len(u) < vt.shape[1] else vt
    assert np.all(shorter.max(axis=1) >= (1 - 1e-5) * np.abs(shorter).max(axis=1))


@pytest.mark.parametrize("iterate", [False, True], ids=["gram", "lanczos"])
@given(
    rows=st.integers(1, 200),
    columns=st.integers(1, 200),
    k=st.integers(1, 70),
    spectrum=st.sampled_from(list(SPECTRA)),
    tol=st.sampled_from([0, 1e-6, 0.01]),
    scale=st.sampled_from([1, 1e150, 1e-150, 1e12]),
    kind=st.sampled_from([np.asarray, np.asfortranarray, sparse.csr_array, sparse.coo_matrix]),
)
def test_every_route_keeps_the_promise(iterate, rows, columns, k, spectrum, tol, scale, kind):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "_lanczos_is_cheaper", lambda *_: iterate)
        assert_right(kind(scale * with_spectrum(SPECTRA[spectrum](min(rows, columns)), rows, columns)), k, tol)


@pytest.mark.parametrize("tol", [0, 0.01])
@pytest.mark.parametrize("k", [1, 6, 40])
@pytest.mark.parametrize("spectrum", SPECTRA)
def test_a_large_sparse_matrix_with_a_known_spectrum(spectrum, k, tol):
    exact = np.sort(SPECTRA[spectrum](600))[::-1]
    matrix = sparse.diags_array(np.random.default_rng(0).permutation(exact), shape=(600, 900))
    assert np.all(np.abs(svd(matrix, k, tol).s - exact[:k]) <= tol * exact[:k] + (1e-5 if tol else 1e-10) * exact[0])


@pytest.mark.parametrize("k", [1, 3, 10])
@pytest.mark.parametrize("rest", [0.99, 0.1])
def test_a_value_just_above_a_crowd_is_found(k, rest):
    values = np.r_[1.03, np.ones(3000), np.linspace(rest, 0, 3000)]
    assert svd(sparse.diags_array(np.random.default_rng(k).permutation(values)), k, 0.01).s[0] > 1.03 * 0.99


def test_a_sparse_matrix_large_enough_for_threads():
    assert_right(sparse.random_array((700, 1500), density=0.25, rng=0, dtype=np.float32), 60, 0.01)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, np.float32])
@pytest.mark.parametrize("tol", [0, 0.01])
def test_any_real_type_and_stride(dtype, tol):
    assert_right(np.random.default_rng(0).integers(0, 3, (400, 600)).astype(dtype)[::2, ::3], 12, tol)


def test_the_same_input_gives_the_same_result_and_routes_agree_on_signs():
    matrix = with_spectrum(SPECTRA["slow"](500), 700, 500)
    assert np.array_equal(svd(matrix, 9, 0.01).u, svd(matrix, 9, 0.01).u)
    assert np.allclose(svd(sparse.csr_array(matrix), 5).vt, svd(matrix).vt[:5], atol=1e-6)


def test_lists_are_read_and_a_rank_too_high_gives_all():
    result = svd([[1, 1], [7, 7]], 5)
    assert np.allclose(result.s, [10, 0])
    assert np.allclose(result.u[:, 0], [0.14142136, 0.98994949])


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_nan_and_infinity_never_reach_a_solver(bad, kind):
    matrix = np.ones((300, 200))
    matrix[7, 9] = bad
    with pytest.raises(InputError, match="NaN or infinity"):
        svd(kind(matrix), 3, 0.01)


@pytest.mark.parametrize("arguments", [([1, 2],), (np.ones((0, 3)),), ([["a"]],), ([[1]], 0), ([[1]], 1, -1)])
def test_what_has_no_svd_is_refused(arguments):
    with pytest.raises(InputError):
        svd(*arguments)


def test_progress_can_cancel():
    def cancel(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        svd(sparse.random_array((3000, 3000), density=0.001, rng=0), 10, progress=cancel)


@pytest.mark.parametrize("spectrum", ["steep", "deficient", "one giant"])
def test_left_and_right_vectors_keep_their_signs_tied(spectrum):
    matrix = with_spectrum(SPECTRA[spectrum](400), 500, 400)
    result = svd(sparse.csr_array(matrix), 30)
    assert np.allclose(matrix @ result.vt.T, result.u * result.s, atol=1e-9 * result.s[0])


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_the_gram_operator_in_parts_is_the_plain_product(kind):
    rng = np.random.default_rng(0)
    wide, rows = rng.standard_normal((200, 1500)), rng.standard_normal((16, 200))
    assert np.allclose(GramOperator(kind(wide), 16)(rows), rows @ wide @ wide.T)


@pytest.mark.parametrize("shape", [(200, 900), (900, 200)])
def test_the_right_vectors_alone_are_those_of_the_svd(shape):
    matrix = with_spectrum(SPECTRA["slow"](200), *shape)
    values, vectors = engine.right_singular_vectors(matrix, 3, 0.01)
    assert np.allclose(values, [1, 1 / 2, 1 / 3], rtol=0.01)
    assert np.allclose(vectors, svd(matrix).vt[:3], atol=0.01)
