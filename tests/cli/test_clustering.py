from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn import datasets

from svdlab.errors import LimitError
from svdlab.formats.limits import Limits
from svdlab.formats.tables import read_table
from svdlab.formats.tables.writing import write_table
from svdlab.jobs import clustering
from svdlab.jobs.clustering import profiles
from svdlab.jobs.observations import observe
from svdlab.jobs.observations.preparation import Preparation
from svdlab.samples.tables import IRIS as IRIS_SAMPLE
from svdlab.samples.tables import SHAPES
from tests.cli.test_pca import IRIS


def test_cluster_keeps_the_table_and_leaves_the_true_groups_out(svdlab):
    points, truth = datasets.make_moons(300, noise=0.05, random_state=0)
    table = pd.DataFrame(
        {"name": [f"=p{n}" for n in range(300)], "x": points[:, 0], "y": points[:, 1], "cluster": truth}
    )
    table.loc[7, "y"] = np.nan
    table.to_csv("moons.csv", index=False)
    facts = svdlab("cluster", "moons.csv", "--clusters", 2, "-o", "out.xlsx", "--json").json
    found = pd.read_excel("out.xlsx", engine="openpyxl")
    assert (facts["columns"], facts["ari"]) == (["x", "y"], 1)
    assert openpyxl.load_workbook("out.xlsx").active.cell(2, 1 + found.columns.get_loc("cluster")).data_type == "n"
    assert found["name"].equals(table["name"])
    assert found["cluster (2)"].equals(table["cluster"])
    assert list(found.index[found["cluster"].isna()]) == [7]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("code", ["0{}", "+49170000{}", "1234567890123456789{}", "12{}/80"])
def test_codes_are_no_measurements_and_come_out_as_they_went_in(svdlab, suffix, code):
    table = IRIS[:10].assign(code=[code.format(number % 5) for number in range(10)])
    Path(f"in{suffix}").write_bytes(write_table(table, suffix))
    assert svdlab("cluster", f"in{suffix}", "--clusters", 2, "-o", "out.parquet", "--json").json["columns"] == list(
        "abcd"
    )
    assert list(pd.read_parquet("out.parquet")["code"]) == list(table["code"])


def test_more_clusters_than_points_gives_a_cluster_a_point(svdlab):
    Path("t.csv").write_text("x,y\n1,5\n3,2\n8,9\n")
    assert "only 3" in svdlab("cluster", "t.csv", "--clusters", 9, "-o", "out.csv").err
    assert list(pd.read_csv("out.csv")["cluster"]) == [1, 2, 3]


@pytest.mark.parametrize(("sample", "count"), list(zip(SHAPES, [2, 2, 6, 31], strict=True)))
def test_each_generated_sample_opens_on_its_true_count(sample, count):
    clusters = clustering.cluster_table(read_table(sample.source), Preparation(label="group")).clusters
    assert len(clusters.sizes) == count
    assert clusters.ari > 0.95


def test_the_textbook_graph_just_within_and_just_past_the_limit():
    points = clustering.to_points(observe(read_table(IRIS_SAMPLE.source)))
    assert len(clustering.find_eigenpairs(points, 1.0, limits=Limits(cells=150**2)).vectors) == 150
    with pytest.raises(LimitError, match="149 rows"):
        clustering.find_eigenpairs(points, 1.0, limits=Limits(cells=150**2 - 1))


def test_profiles_and_kmeans_labels_are_exported(svdlab):
    Path("iris.csv").write_bytes(IRIS_SAMPLE.source.read())
    svdlab(
        "cluster", "iris.csv", "--clusters", 3, "-o", "o.csv", "--kmeans", "--profiles", "p.csv", "--report", "r.html"
    )
    found, means = pd.read_csv("o.csv"), pd.read_csv("p.csv", index_col=0)
    assert set(found["k-means"]) == {1, 2, 3}
    assert np.allclose(means[1:5].T, found.groupby("cluster")[list(found)[:4]].mean())
    assert list(means.loc["(rows)"]) == list(found.groupby("cluster").size())
    assert "species: setosa (100%, overall 33%)" in Path("r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("scale", "power"), [(True, 0), ("pareto", 0.5), (False, 1)])
def test_scaling_leaves_a_power_of_each_deviation(scale, power):
    data = observe(read_table(IRIS_SAMPLE.source), Preparation(scale=scale))
    assert np.allclose(clustering.to_points(data).values.std(axis=0, ddof=1), data.values.std(axis=0, ddof=1) ** power)


def test_a_trait_is_named_from_a_test_value_of_two():
    """The mean of 20 rows out of 40, drawn without replacement, has a standard deviation of 0.160."""
    deviations = pd.DataFrame({"named": [0.33, -0.33], "unnamed": [0.31, -0.31]}, [1, 2])
    found = profiles.Profiles(np.array([20, 20]), deviations, deviations, pd.DataFrame(index=[1, 2]))
    assert list(profiles.summary_table(found)["High"]) == ["named (+0.3)", ""]
