import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn import datasets, decomposition, preprocessing

TAG = "<a href='https://example.org'>b</a>"


def test_pca_from_upload_to_export(visit):
    iris = datasets.load_iris(as_frame=True)
    table = iris.data.set_axis([TAG, "width", "petal", "petal width"], axis=1).set_axis([f"p{n}" for n in range(150)])
    visitor = visit("pca")
    visitor.upload({"iris.csv": table.assign(kind=np.array([TAG, "y", "z"])[iris.target]).to_csv().encode()})
    expect(visitor.figure("First eigenvalue")).to_have_text("2.918")
    expect(visitor.page.locator(".legendtext").first).to_have_text(TAG)
    for tab in "3-D", "Biplot and circle", "Variance", "Columns", "Rows", "Outliers", "Scores":
        visitor.click(tab)
        assert not visitor.errors

    scores = pd.read_csv(io.BytesIO(visitor.download("Scores")), index_col=0)
    expected = decomposition.PCA(2).fit_transform(preprocessing.scale(iris.data)) * np.sqrt(149 / 150)
    assert list(scores.index) == list(table.index)
    assert np.allclose(scores[["PC1", "PC2"]], expected)

    visitor.page.get_by_text("Project new rows").click()
    visitor.upload({"more.csv": table[:8].to_csv().encode()}, uploader=1)
    assert np.allclose(pd.read_csv(io.BytesIO(visitor.download("New rows")))[["PC1", "PC2"]], expected[:8])
