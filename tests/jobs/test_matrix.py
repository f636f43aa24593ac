"""The Matrix job against the values that the textbooks print."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from svdlab.core import svd
from svdlab.core.matrix.demonstrations import PlaneMotion, noisy_matrix
from svdlab.core.matrix.steps import in_decimals
from svdlab.core.qr import pivoted_qr
from svdlab.core.ranks import RankRule, stored_numbers
from svdlab.errors import LimitError
from svdlab.formats.limits import Limits
from svdlab.formats.tables import NamedMatrix, read_table
from svdlab.jobs import matrix as job
from svdlab.samples import textbook

DIGIT_AT_RANK_2 = """
00000000000000000000000000000000
00000000000000000000000000000000
00000000000001111100000000000000
00000000000011111111000000000000
00000000000111111111100000000000
00000000001111111111110000000000
00000000001111111111110000000000
00000000011110000000001000000000
00000000111100000000001100000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001110000000
00000000111100000000001100000000
00000000001111111111111000000000
00000000001111111111110000000000
00000000001111111111110000000000
00000000000011111111100000000000
00000000000011111111000000000000
00000000000000000000000000000000
"""


def decomposed(sample):
    matrix = read_table(sample.source).matrix()
    return job.decompose(matrix, job.first_ceiling(matrix))


@pytest.mark.parametrize(
    ("sample", "values"),
    [
        (textbook.TWO_BY_TWO, "10 0"),
        (textbook.BLOCKS, "9.713023 4.472136 0.810665 0 0"),
        (
            textbook.RATINGS_11X11,
            "13.434282 11.819083 8.201761 6.869125 5.290630 3.912136 2.945625 2.354861 2.087021 0.708716 0",
        ),
        (textbook.TERMS_5X4, "2.288246 1.414214 1.414214 0.874032"),
        (textbook.TERMS_18X9, "7.714602 5.385165 5.204753 5.067129 3.626795 2.753916 2.490310 1.206702 1.150741"),
    ],
)
def test_singular_values(sample, values):
    assert decomposed(sample).factors.s == pytest.approx(np.array(values.split(), float), abs=5e-7)


def test_the_first_left_vector():
    assert np.abs(decomposed(textbook.TWO_BY_TWO).factors.u[:, 0]) == pytest.approx([0.14142136, 0.98994949], abs=5e-9)


def test_rank_three_rebuilds_the_blocks():
    result = decomposed(textbook.BLOCKS)
    assert result.factors.truncated(3).product() == pytest.approx(result.matrix.values, abs=1e-12)
    assert (result.spectrum.matrix_rank, result.spectrum.condition_number) == (3, np.inf)


def test_energy_and_the_ninety_per_cent_rule():
    spectrum = decomposed(textbook.RATINGS_11X11).spectrum
    assert spectrum.norm**2 == pytest.approx(497)
    assert 497 * spectrum.energy[1:5] == pytest.approx([320.170658, 387.439538, 434.624413, 462.615182], abs=5e-7)
    assert RankRule("energy", 0.9).rank(spectrum) == 5


@pytest.mark.parametrize(
    ("norm", "method", "errors"),
    [
        ("Frobenius", "SVD", [0.80744, 0.69453, 0.56917, 0.41689, 0.31125, 0.22919, 0.12751, 0.08800]),
        ("spectral", "SVD", [0.69805, 0.67466, 0.65682, 0.47012, 0.35697, 0.32280, 0.15642, 0.14916]),
        ("Frobenius", "Pivoted QR", [0.91127, 0.77812, 0.67493, 0.48616, 0.39030, 0.26298, 0.14444, 0.08918]),
    ],
)
def test_relative_errors(norm, method, errors):
    comparison = job.compare_with_qr(decomposed(textbook.TERMS_18X9))
    assert comparison.errors[norm][method] == pytest.approx([*errors, 0], abs=5e-6)


def test_the_digit_at_rank_two():
    result = decomposed(textbook.DIGIT)
    bits = result.factors.truncated(2).product() > 0.8
    assert ["".join(row) for row in np.where(bits, "1", "0")] == DIGIT_AT_RANK_2.split()
    assert result.is_bitmap
    assert stored_numbers(result.spectrum.shape, 2) == 130


@given(st.integers(1, 7), st.integers(1, 7), st.integers(0, 999))
def test_norms_qr_and_full_factors_agree_with_numpy(m, n, seed):
    values = np.random.default_rng(seed).integers(-3, 4, (m, n)).astype(float)
    values[0, 0] = 4
    result = job.decompose(NamedMatrix(values), min(m, n))
    assert list(result.norms.values()) == pytest.approx(
        [np.linalg.norm(values, o) for o in (2, "fro", "nuc", 1, np.inf)]
    )
    assert result.spectrum.matrix_rank == np.linalg.matrix_rank(values)

    steps = in_decimals(values, result.factors)
    assert steps.u @ steps.sigma.astype(float) @ steps.v.T == pytest.approx(values, abs=1e-12)
    assert steps.u.T @ steps.u == pytest.approx(np.eye(m), abs=1e-12)
    assert steps.gram @ steps.v == pytest.approx(steps.v * [space.value for space in steps.spaces], abs=1e-10)

    qr = pivoted_qr(values)
    for rank in range(1, min(m, n) + 1):
        rest = values - qr.truncated(rank).q @ qr.truncated(rank).r
        assert qr.errors[rank - 1] == pytest.approx(np.linalg.norm(rest) / np.linalg.norm(values), abs=1e-12)
        assert qr.spectral_error(rank) == pytest.approx(np.linalg.norm(rest, 2), abs=1e-12)


@given(st.lists(st.integers(-5, 5), min_size=4, max_size=4))
def test_the_unit_circle_ends_on_the_matrix(entries):
    values = np.reshape(entries, (2, 2))
    motion = PlaneMotion.of(svd(values))
    assert motion.at(0) == pytest.approx(np.eye(2))
    assert np.linalg.det(motion.at(1)) == pytest.approx(1)
    assert motion.at(3) == pytest.approx(values, abs=1e-12)


def test_the_threshold_finds_the_true_rank_under_noise():
    trial = noisy_matrix(5, 0.3)
    assert trial.best_rank == RankRule("noise").rank(trial.spectrum) == np.linalg.matrix_rank(trial.truth) == 5
    error = np.linalg.norm(trial.factors.truncated(7).product() - trial.truth) / np.linalg.norm(trial.truth)
    assert trial.errors[6] == pytest.approx(error)


def test_a_large_sparse_matrix_gives_its_top_values_and_refuses_all():
    matrix = NamedMatrix(sparse.diags_array(1 / np.arange(1, 5001)).tocsr())
    result = job.decompose(matrix, 3)
    assert result.factors.s[:3] == pytest.approx([1, 1 / 2, 1 / 3])
    assert result.spectrum.condition_number is None
    with pytest.raises(LimitError, match="rank of 100 or less"):
        job.decompose(matrix, 5000, limits=Limits(cells=10**6))


@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_the_errors_of_qr_do_not_depend_on_the_scale(scale):
    values = np.random.default_rng(0).standard_normal((6, 4))
    assert np.allclose(pivoted_qr(values * scale).errors, pivoted_qr(values).errors)
