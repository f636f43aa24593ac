import io

import pandas as pd
from playwright.sync_api import expect
from sklearn import datasets, metrics


def test_clustering_from_upload_to_export(visit):
    points, truth = datasets.make_blobs(240, 5, centers=3, random_state=0)
    visitor = visit("clustering")
    visitor.upload({"blobs.csv": pd.DataFrame(points).add_prefix("x").assign(label=truth).to_csv(index=False).encode()})
    visitor.sees("240 × 5")
    expect(visitor.figure("Agreement")).to_have_text("1.000")
    found = pd.read_csv(io.BytesIO(visitor.download("Table with clusters")))
    assert metrics.adjusted_rand_score(truth, found["cluster"]) == 1
    assert metrics.adjusted_rand_score(truth, found["k-means"]) == 1
    visitor.click("Textbook", "radio")
    for tab in "Profiles", "Heat map", "Embedding", "Affinity":
        visitor.click(tab)
        assert not visitor.errors
