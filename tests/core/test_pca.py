import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from svdlab.core.imputation import fit_imputer, impute_missing
from svdlab.core.pca import diagnostics
from svdlab.core.pca.components import pca
from svdlab.core.pca.outliers import outlier_limits
from svdlab.core.pca.summary import Summary, summarise


def planted(rows, columns, rank=3, noise=0.3, seed=0):
    rng = np.random.default_rng(seed)
    signal = rng.standard_normal((rows, rank)) @ rng.standard_normal((rank, columns))
    return signal + noise * rng.standard_normal((rows, columns))


@given(
    rows=st.integers(2, 120),
    columns=st.integers(1, 14),
    noise=st.sampled_from([0, 1e-6, 1]),
    offset=st.sampled_from([0, 1e8]),
    scale=st.booleans(),
)
def test_components_are_lapacks_under_any_offset(rows, columns, noise, offset, scale):
    shifted = planted(rows, columns, noise=noise) + offset
    centred = shifted - offset - (shifted - offset).mean(axis=0)
    centred /= centred.std(axis=0, ddof=1) if scale else 1
    exact = np.linalg.svd(centred, compute_uv=False)[: rows - 1]
    model = pca(shifted, scale=scale)
    assert np.allclose(model.spectrum.values, exact, rtol=0, atol=1e-9 * exact[0])
    assert np.allclose(model.eigenvalues, exact**2 / (rows - 1))
    assert model.explained.sum() == pytest.approx(1)
    assert np.allclose(model.reconstruction(model.scores(shifted)), shifted, rtol=0, atol=1e-6)


def test_shares_are_of_the_total_when_few_components_are_computed():
    values = planted(60, 400)
    assert np.allclose(pca(values, 2).explained, pca(values).explained[:2])


def test_correlations_contributions_and_cos2_by_their_definitions():
    values = planted(50, 5) * [1, 2, 3, 4, 5]
    model = pca(values, scale=False)
    assert np.allclose(model.correlations, np.corrcoef(values.T, model.scores(values).T)[:5, 5:])
    rows, centred = diagnostics.distances(model, values, 2), values - values.mean(axis=0)
    assert np.allclose(rows.cos2, rows.scores**2 / np.sum(centred**2, axis=1, keepdims=True))
    assert np.allclose([*rows.contributions().sum(axis=0), *model.contributions.sum(axis=0)], 1)


def test_t2_in_all_components_is_the_mahalanobis_distance():
    values = planted(40, 4)
    centred, found = values - values.mean(axis=0), diagnostics.distances(pca(values), values, 4)
    t2 = outlier_limits(pca(values), found).t2(found.scores)
    assert np.allclose(t2, np.sum(centred @ np.linalg.inv(np.cov(values.T)) * centred, axis=1))
    assert not found.q.any()


def test_one_normal_row_in_a_hundred_passes_each_limit():
    values = planted(40_000, 10)
    found = diagnostics.distances(model := pca(values, scale=False), values, 3)
    limits = outlier_limits(model, found)
    assert limits.t2_limit == pytest.approx(stats.chi2.ppf(0.99, 3), rel=1e-3)
    assert np.mean(limits.t2(found.scores) > limits.t2_limit) == pytest.approx(0.01, abs=0.002)
    assert np.mean(found.q > limits.q_limit) == pytest.approx(0.01, abs=0.002)


@pytest.mark.parametrize("shape", [(300, 20), (30, 200)])
def test_parallel_analysis_finds_a_planted_rank(shape):
    model = pca(planted(*shape))
    chance = diagnostics.parallel_analysis(model)
    rng = np.random.default_rng(1)
    tops = [np.linalg.eigvalsh(np.corrcoef(rng.standard_normal(shape).T))[-1] for _ in range(60)]
    assert chance[0] == pytest.approx(np.percentile(tops, 95), rel=0.04)
    assert diagnostics.suggested_components(model, chance) == 3


def test_an_ellipse_lies_at_the_chi_squared_quantile():
    points = planted(500, 2)
    outline = diagnostics.ellipse(points) - points.mean(axis=0)
    assert np.allclose(np.sum(outline @ np.linalg.inv(np.cov(points.T)) * outline, axis=1), stats.chi2.ppf(0.95, 2))


def test_imputing_comes_near_the_noise_and_keeps_what_is_known():
    values = planted(200, 12, noise=0.1)
    gaps = np.random.default_rng(1).random(values.shape) < 0.1
    filled, _ = impute_missing(np.where(gaps, np.nan, values))
    assert np.array_equal(filled[~gaps], values[~gaps])
    assert np.sqrt(np.mean((filled - values)[gaps] ** 2)) < 0.2


def test_the_summaries_of_parts_join_into_that_of_the_whole():
    values, origin = planted(300, 4) + np.arange(300)[:, None], np.full(4, 7.0)
    stacked = np.vstack([summarise(part).bordered(origin) for part in np.split(values, [1, 10, 200])])
    whole = Summary.from_bordered(np.linalg.qr(stacked, mode="r"), origin)
    assert whole.count == 300
    assert np.allclose(whole.mean, values.mean(axis=0))
    assert np.allclose(whole.factor.T @ whole.factor / 299, np.cov(values.T))


def test_the_t2_limit_of_a_small_table_is_the_beta_laws():
    values = planted(12, 5)
    limits = outlier_limits(model := pca(values), diagnostics.distances(model, values, 2))
    f = stats.f.ppf(0.99, 2, 12 - 2 - 1) * 2 / (12 - 2 - 1)
    assert limits.t2_limit == pytest.approx(11**2 / 12 * f / (1 + f))


def test_the_imputers_noise_is_not_underestimated_from_few_rows():
    imputer = fit_imputer(planted(12, 300, noise=0.5), 3)
    assert np.median(imputer.factors.noise * imputer.scale**2) == pytest.approx(0.25, rel=0.12)
