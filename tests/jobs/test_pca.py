"""CA, MCA, FAMD, varimax and outliers, against other programs."""

import numpy as np
import pandas as pd
import prince
import pytest
from scipy import stats
from sklearn.covariance import MinCovDet
from statsmodels.multivariate.factor_rotation import rotate_factors

import svdlab
from svdlab.figures.point_labels import LINE, PLACES, place_labels
from svdlab.jobs import pca
from svdlab.jobs.observations.preparation import Preparation
from svdlab.jobs.pca import tables
from tests.jobs.test_observations import WINE, gene_counts, table_of

WORDS = pd.DataFrame(
    {name: pd.qcut(WINE[name], 3, list("abc")).astype(object) for name in ("alcohol", "hue", "proline")}
)
MIXED = WORDS.join(WINE[["ash", "flavanoids"]])


def same(ours, theirs):
    return np.allclose(np.abs(np.asarray(ours, float)), np.abs(np.asarray(theirs, float)), atol=1e-7)


@pytest.mark.parametrize(
    ("method", "frame", "peer"),
    [("ca", gene_counts()[:9], prince.CA), ("mca", WORDS, prince.MCA), ("famd", MIXED, prince.FAMD)],
    ids=["ca", "mca", "famd"],
)
def test_coordinates_and_contributions_are_princes(method, frame, peer):
    analysis, theirs = (
        pca.analyse(table_of(frame), Preparation(method=method)),
        peer(n_components=3, engine="scipy").fit(frame),
    )
    model, rows = analysis.model, tables.row_measures(analysis.model, pca.diagnose(analysis, 3), len(frame))
    assert same(model.eigenvalues[:3], theirs.eigenvalues_)
    assert model.explained.sum() == pytest.approx(1)
    assert same(rows["Scores"], theirs.row_coordinates(frame))
    assert same(rows["Contributions, %"] / 100, theirs.row_contributions_)
    if method == "famd":
        assert same(model.coordinates[2, :3], rows["Scores"][frame["alcohol"] == "a"].mean(axis=0))
        assert same(model.contributions[:2, :3], theirs.column_contributions_.loc[["ash", "flavanoids"]])
    else:
        assert same(model.coordinates[:, :3], theirs.column_coordinates(frame))
        assert same(model.contributions[:, :3], theirs.column_contributions_)


def test_pca_is_princes_but_for_the_divisor():
    model, theirs = pca.analyse(table_of(WINE)).model, prince.PCA(n_components=3, engine="scipy").fit(WINE)
    assert same(model.scores(WINE.to_numpy(), 3) * np.sqrt(178 / 177), theirs.row_coordinates(WINE))
    assert same(model.contributions[:, :3], theirs.column_contributions_)


def test_a_missing_answer_counts_the_same_however_it_is_written():
    blank, written = (WORDS.assign(hue=WORDS["hue"].mask(WORDS.index < 5, word)) for word in (None, "NA"))
    fitted = [pca.analyse(table_of(frame), Preparation(method="mca")).model for frame in (blank, written)]
    assert [model.count for model in fitted] == [173, 173]


def test_varimax_is_statsmodels_and_its_scores_are_uncorrelated():
    plain, turned = svdlab.PCA(3).fit(WINE), svdlab.PCA(3, rotate="varimax").fit(WINE)
    loadings = plain.components_.T * np.sqrt(plain.explained_variance_)
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    theirs = rotate_factors(loadings / lengths, "varimax")[0] * lengths
    assert np.allclose(abs(turned.loadings_), abs(theirs[:, np.argsort(-np.sum(theirs**2, axis=0))]), atol=1e-3)
    assert np.allclose(np.cov(turned.transform(WINE).T), np.diag(turned.explained_variance_))
    assert np.allclose(turned.inverse_transform(turned.transform(WINE)), plain.inverse_transform(plain.transform(WINE)))


def test_outliers_that_mask_each_other_are_found():
    values = np.random.default_rng(0).standard_normal((100, 3))
    values[:18] += 12
    flagged = pca.diagnose(pca.analyse(table_of(pd.DataFrame(values).add_prefix("x"))), 3).outlyingness > 1
    assert flagged[:18].all() and flagged.sum() <= 21
    assert (MinCovDet(random_state=0).fit(values).mahalanobis(values)[flagged] > stats.chi2.ppf(0.975, 3)).all()


def test_annotations_relate_to_components_as_scipy_says():
    analysis = pca.analyse(table_of(WINE.assign(kind=WORDS["hue"])), Preparation(supplementary=("ash",)))
    shares, p_values = tables.association_tables(analysis, 2)
    second = analysis.model.scores(analysis.data.values)[:, 1]
    line, anova = stats.pearsonr(second, WINE["ash"]), stats.f_oneway(*(second[WORDS["hue"] == at] for at in "abc"))
    assert shares.loc["ash", "PC2"] == pytest.approx(line.statistic**2)
    assert np.allclose(p_values.loc[["ash", "kind"], "PC2"], [line.pvalue, anova.pvalue], rtol=1e-6, atol=0)


def test_names_do_not_overprint():
    pixels = np.random.default_rng(0).normal(150, 40, (60, 2))
    placed = place_labels(pixels, np.full(60, 50), (300, 300), np.zeros(2))
    centres = np.array([pixels[at] + np.multiply(PLACES[place], (29, LINE / 2 + 4)) for at, place in placed.items()])
    assert 15 < len(placed) < 60
    assert (np.abs(centres[:, None] - centres) < (50, LINE)).all(axis=2).sum() == len(placed)
