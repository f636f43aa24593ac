import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn import datasets, decomposition, preprocessing

from tests.jobs.test_observations import gene_counts

TAG = "<a href='https://example.org'>b</a>"


def test_pca_from_upload_to_export(visit):
    iris = datasets.load_iris(as_frame=True)
    table = iris.data.set_axis([TAG, "width", "petal", "petal width"], axis=1).set_axis([f"p{n}" for n in range(150)])
    visitor = visit("pca")
    visitor.upload({"iris.csv": table.assign(kind=np.array([TAG, "y", "z"])[iris.target]).to_csv().encode()})
    expect(visitor.figure("PC1")).to_have_text("73.0%")
    expect(visitor.page.locator(".legendtext").first).to_have_text(TAG)
    for tab in "3-D", "Biplot", "Variance", "Variables", "Observations", "Annotations", "Outliers", "Scores":
        visitor.click(tab)
        assert not visitor.errors

    scores = pd.read_csv(io.BytesIO(visitor.download("Scores")), index_col=0)
    expected = decomposition.PCA(2).fit_transform(preprocessing.scale(iris.data)) * np.sqrt(149 / 150)
    assert list(scores.index) == list(table.index)
    assert np.allclose(scores[["PC1", "PC2"]], expected)

    visitor.page.get_by_text("Project new rows").click()
    visitor.upload({"more.csv": table[:8].to_csv().encode()}, uploader=2)
    assert np.allclose(pd.read_csv(io.BytesIO(visitor.download("New rows")))[["PC1", "PC2"]], expected[:8])


def test_counts_open_as_named_samples_and_a_selected_one_is_left_out(visit):
    visitor = visit("pca")
    visitor.upload({"counts.csv": gene_counts().to_csv().encode()})
    expect(visitor.figure("Observations")).to_have_text("12 × 500")
    visitor.sees("look like sequencing counts")
    plot = visitor.page.locator(".js-plotly-plot").first
    expect(plot.locator(".legendtext")).to_have_text(["control", "treated"])
    plot.scroll_into_view_if_needed()
    area = plot.locator(".nsewdrag").bounding_box()
    visitor.page.mouse.move(area["x"] + 30, area["y"] + 8)
    visitor.page.mouse.down()
    visitor.page.mouse.move(area["x"] + area["width"] / 2, area["y"] + area["height"] - 8, steps=5)
    visitor.page.wait_for_timeout(200)
    visitor.page.mouse.up()
    visitor.click("Leave out 6 rows", "button")
    expect(visitor.figure("Observations")).to_have_text("6 × 500")
    assert "leave_out" in visitor.page.url and "control" not in visitor.page.url
