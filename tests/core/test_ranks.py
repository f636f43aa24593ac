from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

from svdlab.core import svd
from svdlab.core.ranks import RankRule, Spectrum, break_even_rank, extend_to_rank, frobenius_norm, stored_numbers
from svdlab.errors import InputError
from svdlab.jobs.notes import lowered_rank

MATRIX = np.random.default_rng(0).standard_normal((150, 120)) * 0.97 ** np.arange(120)
U, S, VT = np.linalg.svd(MATRIX, full_matrices=False)


def rank_by(matrix, rule):
    def up_to(ceiling):
        return SimpleNamespace(spectrum=Spectrum.of(matrix, svd(matrix, ceiling).s))

    return extend_to_rank(rule, up_to, up_to(2))[1]


def error_at(rank):
    return np.linalg.norm(MATRIX - (U[:, :rank] * S[:rank]) @ VT[:rank]) / np.linalg.norm(MATRIX)


@pytest.mark.parametrize("known", [10, 120])
def test_curves_need_only_the_leading_values(known):
    spectrum = Spectrum.of(MATRIX, S[:known])
    assert np.allclose(spectrum.errors, [error_at(rank) for rank in range(1, known + 1)])
    assert np.allclose(spectrum.energy, (np.cumsum(S**2) / np.sum(S**2))[:known])


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("rule", [RankRule("energy", 0.99), RankRule("error", 0.1)])
def test_a_rule_finds_the_lowest_rank_that_meets_it(rule, kind):
    rank = rank_by(kind(MATRIX), rule)
    assert error_at(rank) <= 0.1 < error_at(rank - 1)


def test_all_the_energy_is_the_rank():
    assert rank_by(MATRIX[:, :3] @ MATRIX[:3], RankRule("energy", 1)) == 3


def test_a_fixed_rank_stops_at_the_highest_and_says_so():
    rule = RankRule("fixed", 500)
    assert rule.rank(Spectrum.of(MATRIX, S[:10])) is None
    assert rule.rank(Spectrum.of(MATRIX, S)) == 120
    assert "120" in lowered_rank(rule, 120)[0]


@pytest.mark.parametrize(("shape", "omega"), [((100, 100), 2.858), ((100, 200), 2.171), ((1000, 100), 1.609)])
def test_the_noise_threshold_has_gavish_and_donohos_coefficients(shape, omega):
    assert Spectrum(np.ones(100), 10, shape).noise_threshold == pytest.approx(omega, abs=1e-3)


def test_the_noise_rule_finds_a_planted_rank():
    rng = np.random.default_rng(1)
    noisy = rng.standard_normal((200, 6)) @ rng.standard_normal((6, 150)) + rng.standard_normal((200, 150))
    assert rank_by(noisy, RankRule("noise")) == 6


def test_ties_and_plain_shares():
    spectrum = Spectrum(np.array([4.0, 2, 2, 0, 0]), 24**0.5, (5, 5))
    assert [rank for rank in range(1, 6) if spectrum.cuts_a_tie(rank)] == [2]
    assert np.allclose(spectrum.plain_shares, [0.5, 0.75, 1, 1, 1])


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_the_norm_neither_overflows_nor_vanishes(scale):
    assert frobenius_norm(np.array([[3.0, 4.0]]) * scale) / scale == pytest.approx(5)


def test_storage():
    assert stored_numbers((32, 32), 2) == 130
    assert break_even_rank((32, 32)) == 15


@pytest.mark.parametrize("rule", [("fixed", 0), ("energy", 90), ("energy", np.nan), ("error", -1)])
def test_a_rule_out_of_range_is_refused(rule):
    with pytest.raises(InputError):
        RankRule(*rule)
