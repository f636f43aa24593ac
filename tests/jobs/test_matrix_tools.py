"""Solving, completion, gross errors and complex matrices, against NumPy and planted truths."""

import io

import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import svdlab
from svdlab.core.imputation import impute_missing
from svdlab.core.matrix import gross_errors
from svdlab.formats.source import Source
from svdlab.formats.tables import read_table
from svdlab.formats.tables.factors import write_in_table
from svdlab.jobs import matrix as job
from svdlab.jobs.matrix import completion, solving
from svdlab.samples import matrices

pytestmark = pytest.mark.filterwarnings("ignore::svdlab.errors.InputNote")

COMPLEX = np.array([[1 + 2j, -1j], [3, -0.5 - 4j], [0, 2]])


def table(content, name="a.txt"):
    return read_table(Source(name, content.encode() if isinstance(content, str) else content), allow_complex=True)


def planted(m, n, rank, seed=0):
    rng = np.random.default_rng(seed)
    return rng.standard_normal((m, rank)) @ rng.standard_normal((rank, n)), rng


@settings(max_examples=30)
@given(st.integers(2, 7), st.integers(1, 7), st.integers(1, 7), st.booleans(), st.integers(0, 999))
def test_solutions_and_subspaces_agree_with_numpy(m, n, rank, is_complex, seed):
    rng = np.random.default_rng(seed)
    left, middle, right = (
        rng.integers(1, 9, shape) + (1j * rng.integers(-3, 4, shape) if is_complex else 0)
        for shape in ((m, rank), (rank, n), (m, 2))
    )
    matrix = 1.0 * left @ middle
    result, rank = svdlab.solve(matrix, right), np.linalg.matrix_rank(matrix)
    expected = np.linalg.lstsq(matrix, right)[0]
    assert np.allclose(result.x, expected)
    assert result.residual == pytest.approx(np.linalg.norm(matrix @ expected - right), abs=1e-8)
    assert np.allclose(result.pseudoinverse(), np.linalg.pinv(matrix, rtol=None))
    null, left_null = (result.basis(name).to_numpy() for name in ("null space", "left null space"))
    assert (null.shape, left_null.shape) == ((n, n - rank), (m, m - rank))
    assert np.allclose(matrix @ null, 0)
    assert np.allclose(left_null.conj().T @ matrix, 0)
    columns, rows = (result.basis(name).to_numpy() for name in ("column space", "row space"))
    assert np.allclose(columns @ columns.conj().T @ matrix @ rows @ rows.conj().T, matrix)


def test_cross_validation_tames_a_blur():
    blur, right = (
        read_table(sample.source) for sample in (matrices.BLUR, matrices.right_side(matrices.BLUR.source, 48))
    )
    assert np.abs(solving.solve(blur, right).solution.values).max() > 1000
    assert solving.solve(blur, right, "gcv").solution.values.max() == pytest.approx(1, abs=0.15)


def test_the_right_hand_side_is_matched_by_name():
    result = solving.solve(table("eq,x,y\nfirst,2,0\nsecond,0,4\n"), table("eq,b\nsecond,8\nfirst,2\n"))
    assert result.solution.values.ravel() == pytest.approx([1, 2])


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: svdlab.solve(np.eye(3), [1, 2]), "has 2 values in each column, but the matrix has 3 rows"),
        (lambda: svdlab.solve(np.eye(2), [1, np.inf]), "row 2, column 1 is inf"),
        (lambda: svdlab.solve(np.zeros((2, 2)), [1, 2]), "only zeros"),
        (lambda: svdlab.complete([[1, 2], [np.nan, np.nan], [3, 4]]), "row 2 has no known cell"),
        (lambda: svdlab.complete([[1, np.nan], [np.inf, 2]]), "row 2, column 1 is inf"),
        (lambda: completion.complete(table("n,a,b\nx,1,2\ny,,\nz,3,4\n")), r"row 3 \(“y”\) has no known cell"),
        (lambda: svdlab.decompose([[1, np.nan], [1, 2]]), "row 1, column 2 is empty.*svdlab complete"),
        (lambda: svdlab.split(COMPLEX), "needs real numbers"),
    ],
)
def test_bad_input_is_named(work, message):
    with pytest.raises(svdlab.InputError, match=message):
        work()


def test_completion_finds_the_rank_and_predicts_its_own_error():
    truth, rng = planted(200, 60, 11)
    seen, gaps = truth + rng.normal(0, 0.3, truth.shape), rng.random(truth.shape) < 0.3
    result = svdlab.complete(np.where(gaps, np.nan, seen))
    filled = result.matrix.to_numpy()
    assert result.rank == 11
    assert np.array_equal(filled[~gaps], seen[~gaps])
    assert result.holdout_error == pytest.approx(np.sqrt(np.mean((filled - seen)[gaps] ** 2)), rel=0.15)


def test_imputing_does_not_depend_on_the_columns_units():
    truth, rng = planted(80, 6, 2)
    values = np.where(rng.random(truth.shape) < 0.1, np.nan, truth + rng.normal(0, 0.1, truth.shape))
    units = 10.0 ** np.array([-170, -3, 0, 2, 6, 170])
    assert impute_missing(values * units)[0] / units == pytest.approx(impute_missing(values)[0], abs=1e-6)


def test_a_completed_table_keeps_its_other_columns_and_names_a_blank_row():
    given = table("town,a,kind,b\nUlm,1,x,2\nHof,2,y,\n,,,\nAue,3,x,6\nJena,5,y,10\n")
    result = completion.complete(given)
    saved = pd.read_csv(io.BytesIO(write_in_table(given, result.matrix, ".csv")))
    assert (list(saved), list(saved["kind"])) == (["town", "a", "kind", "b"], list("xyxy"))
    assert any("Row 4 has no known cell" in note for note in result.notes)


@pytest.mark.parametrize("size", [15, 1e9])
def test_the_suspects_are_the_planted_errors(size):
    truth, rng = planted(150, 40, 3)
    clean, wrong = truth + rng.normal(0, 0.1, truth.shape), rng.random(truth.shape) < 0.02
    result = svdlab.split(clean + size * wrong)
    assert np.array_equal(result.repaired != clean + size * wrong, wrong)
    assert np.abs(result.repaired - truth).max(axis=None) < 1
    assert svdlab.split(clean).suspects.empty


@pytest.mark.parametrize("shape", [(1000, 10), (200, 8), (10, 200)])
def test_a_narrow_table_has_no_suspects_but_its_errors(shape):
    truth, rng = planted(*shape, 3 if shape[0] > 10 else 2)
    clean, wrong = truth + rng.normal(0, 0.01, shape), np.zeros(shape, bool)
    wrong[[1, 4, 7], [2, 5, 6]] = True
    assert svdlab.split(clean).suspects.empty
    assert np.array_equal(svdlab.split(clean + 20 * wrong).repaired != clean + 20 * wrong, wrong)


@pytest.mark.parametrize(("second", "is_kept"), [(4.9, False), (5.1, True)])
def test_a_second_suspect_is_judged_as_if_the_first_were_missing(second, is_kept):
    precision = np.linalg.inv([[1, 0.9, 0], [0.9, 1, 0], [0, 0, 1]])
    kept = gross_errors._unexplained(np.array([[50, second, 0]]), precision, np.array([[True, True, False]]))
    assert list(kept[0, :2]) == [True, is_kept]


@pytest.mark.parametrize(
    "write",
    [
        lambda file: np.save(file, COMPLEX),
        lambda file: scipy.io.savemat(file, {"A": COMPLEX}),
        lambda file: scipy.io.mmwrite(file, COMPLEX),
        lambda file: scipy.io.mmwrite(file, sparse.coo_array(COMPLEX)),
        lambda file: np.savetxt(file, COMPLEX),
        lambda file: file.write(b"[1 + 2i, -i; 3, -0.5-4i; 0, 2]"),
        lambda file: file.write(b"[1-2i 3 0; i -0.5+4i 2]'"),
        lambda file: file.write(repr(COMPLEX).encode()),
    ],
)
def test_a_complex_matrix_opens_decomposes_and_exports(write):
    write(file := io.BytesIO())
    found = job.analyse(table(file.getvalue())).decomposition
    saved = scipy.io.loadmat(io.BytesIO(job.factors_file(found, 2, ".mat")))
    assert np.allclose(saved["U"] @ saved["S"] @ saved["V"].conj().T, COMPLEX)
    assert np.allclose(table(job.approximation_file(found, 2, ".csv")).matrix().values, COMPLEX)
    assert job.factors_file(found, 2, ".xlsx").startswith(b"PK")
    errors = job.compare_with_qr(found).errors["Frobenius"]
    assert errors["Pivoted QR"][0] >= errors["SVD"][0]
