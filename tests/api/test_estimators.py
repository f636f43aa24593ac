import numpy as np
import pytest
from scipy import sparse
from sklearn import datasets, decomposition, linear_model, pipeline, preprocessing
from sklearn.utils.estimator_checks import check_estimator

import svdlab

WINE, KINDS = datasets.load_wine(return_X_y=True, as_frame=True)


@pytest.mark.parametrize(
    "estimator", [svdlab.PCA(), svdlab.TruncatedSVD(1), svdlab.SpectralClustering(2), svdlab.LowRankImputer()], ids=repr
)
def test_scikit_learns_own_checks(estimator):
    check_estimator(estimator, on_skip=None)


def test_pca_is_scikit_learns_and_keeps_the_labels():
    table = WINE.set_axis([f"wine {n}" for n in range(len(WINE))])
    ours, theirs = svdlab.PCA(0.999, scale=False).set_output(transform="pandas"), decomposition.PCA(0.999)
    scores = ours.fit_transform(table)
    assert np.allclose(abs(scores), abs(theirs.fit_transform(table)))
    assert (list(scores.index), list(scores.columns)) == (list(table.index), ["PC1", "PC2"])
    assert ours.transform(table.iloc[:, ::-1]).equals(scores)
    assert np.allclose(ours.inverse_transform(scores), theirs.inverse_transform(theirs.transform(table)))
    assert len(ours.figures(table, KINDS)["Scores"].data) == 6


def test_a_pipeline_imputes_projects_and_classifies():
    gappy = WINE.mask(np.random.default_rng(0).random(WINE.shape) < 0.1)
    steps = svdlab.LowRankImputer(), svdlab.PCA(3), linear_model.LogisticRegression()
    assert pipeline.make_pipeline(*steps).fit(gappy, KINDS).score(gappy, KINDS) > 0.9
    filled = svdlab.LowRankImputer().set_output(transform="pandas").fit_transform(gappy)
    assert filled.where(gappy.notna()).equals(gappy)


def test_truncated_svd_is_scikit_learns_on_a_sparse_matrix():
    matrix = sparse.random_array((200, 60), density=0.1, rng=0).tocsr()
    ours, theirs = svdlab.TruncatedSVD(4).fit(matrix), decomposition.TruncatedSVD(4, algorithm="arpack").fit(matrix)
    for name in "components_", "singular_values_", "explained_variance_ratio_":
        assert np.allclose(abs(getattr(ours, name)), abs(getattr(theirs, name)), atol=1e-5)


def test_estimators_take_a_path(tmp_path):
    WINE.assign(name=[f"w{n}" for n in range(len(WINE))]).to_csv(
        path := tmp_path / "w.csv", sep=";", decimal=",", index=False
    )
    assert np.allclose(svdlab.PCA(2).fit(path).transform(path), svdlab.PCA(2).fit_transform(WINE))
    labels = svdlab.SpectralClustering(3).fit_predict(path)
    assert list(labels) == list(svdlab.SpectralClustering(3, scale=False).fit_predict(preprocessing.scale(WINE)))
    assert set(labels) == {0, 1, 2}
