from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from svdlab.formats.tables import read_table
from svdlab.jobs import pca
from svdlab.samples.tables import IRIS as IRIS_SAMPLE

IRIS = pd.DataFrame(datasets.load_iris().data, [f"plant {n}" for n in range(150)], ["a", "b", "c", "d"])

# R: prcomp(iris[1:4], scale = TRUE)
DEVIATIONS = [1.7083611, 0.9560494, 0.3830886, 0.1439265]
FIRST_LOADINGS = [0.5210659, -0.2693474, 0.5804131, 0.5648565]


@pytest.mark.parametrize(
    ("table", "note"),
    [
        (IRIS, ""),
        (IRIS + 1e8, ""),
        (IRIS.assign(dose=0.1), "constant"),
        (IRIS.assign(blank=np.nan), ""),
        (IRIS.assign(n=range(1, 151)), "row numbers"),
        (IRIS.assign(plant_id=[900, 14, None] * 50), "ids"),
        (IRIS.assign(target=[0, 1, 2] * 50), "groups"),
        (IRIS.assign(lead=["<0.1", "<0.1", "0.4"] * 50), "“lead”"),
        (IRIS.assign(kind=["x", None, "y"] * 50), ""),
        (pd.concat([IRIS, pd.DataFrame({"a": [9.0], "b": [1.0], "c": [1.0]}, ["gappy"])]), "1 of 151"),
    ],
)
def test_rs_figures_whatever_else_the_table_holds(svdlab, table, note):
    table.to_csv("iris.csv")
    outcome = svdlab("pca", "iris.csv", "--loadings", "loadings.csv", "--json")
    assert (outcome.json["rows"], outcome.json["columns"]) == (150, ["a", "b", "c", "d"])
    assert np.allclose(np.sqrt(outcome.json["eigenvalues"]), DEVIATIONS)
    assert np.allclose(pd.read_csv("loadings.csv")["PC1"], FIRST_LOADINGS)
    assert note in outcome.err


def test_exports_keep_the_names_and_the_order_of_the_rows(svdlab):
    gappy = IRIS.copy()
    gappy.loc["plant 3", "b"] = np.nan
    gappy.to_csv("iris.csv")
    svdlab("pca", "iris.csv", "-o", "scores.csv", "--reconstruction", "back.xlsx", "--no-scale")
    scores, back = pd.read_csv("scores.csv", index_col=0), pd.read_excel("back.xlsx", index_col=0, engine="openpyxl")
    assert list(scores.index) == list(back.index) == list(IRIS.index)
    assert scores.loc["plant 3"].isna().all()
    assert np.allclose(back.dropna(), gappy.dropna())
    assert svdlab("pca", "iris.csv", "--impute", "--json").json["rows"] == 150
    assert svdlab("pca", "iris.csv", "--columns", "a, c", "--json").json["rows"] == 150


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("a,b\n1,2\n3,4x\n5,7\n2,2\n8,1\n", [], "4x"),
        ("a,b\n1,2\n3,5\n", ["--columns", "a,z"], "“z”"),
        ("a,b\n1.5,2\n1.5,2\n", [], "varies"),
        ("a,b\n1,\n2,\n,3\n,4\n", [], "missing values"),
        ("a,b\n1e200,2\n3,5\n", [], "rescale"),
    ],
)
def test_a_table_without_a_pca_is_refused_by_cause(svdlab, text, options, cause):
    Path("t.csv").write_text(text)
    assert svdlab("pca", "t.csv", *options).refused(cause)


def test_new_rows_are_found_by_name_and_scaled_as_the_old_ones():
    table = read_table(IRIS_SAMPLE.source)
    analysis = pca.analyse(table)
    new = pca.new_rows(analysis, type(table)("new", table.frame.iloc[:5, ::-1]))
    assert np.allclose(analysis.model.scores(new.values)[:, 0], [-2.257141, -2.074013, -2.356335, -2.291707, -2.381863])


def test_groups_that_are_coded_as_numbers_get_a_note(svdlab):
    IRIS.assign(site=[0, 1, 2] * 50).to_csv("iris.csv")
    assert "may be groups: “site”" in svdlab("pca", "iris.csv").err


def test_ids_stay_beside_the_scores(svdlab):
    IRIS.assign(id=range(1001, 1451, 3)).to_csv("iris.csv", index=False)
    svdlab("pca", "iris.csv", "-o", "scores.csv")
    assert list(pd.read_csv("scores.csv")["id"]) == list(range(1001, 1451, 3))
