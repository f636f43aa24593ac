"""From a raw table to the matrix that PCA and clustering work on."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import savgol_filter
from sklearn import datasets

from svdlab.errors import InputError
from svdlab.figures.pca import describe_as_usual
from svdlab.formats.source import Source
from svdlab.formats.tables import TableOptions, read_table
from svdlab.jobs import pca
from svdlab.jobs.observations import observe, recognition
from svdlab.jobs.observations.annotations import annotate
from svdlab.jobs.observations.preparation import Preparation

WINE = datasets.load_wine(as_frame=True).data


def gene_counts():
    """Genes × samples, in which depth varies fivefold and a tenth of the genes answer to the treatment."""
    rng = np.random.default_rng(0)
    means = rng.lognormal(4, 1.5, (900, 1)) * rng.uniform(1, 5, 12)
    means[:90, 6:] *= 4
    samples = [f"{group}_{n}" for group in ("control", "treated") for n in range(1, 7)]
    return pd.DataFrame(rng.poisson(means), [f"g{n}" for n in range(900)], samples)


def spectra():
    rng, axis = np.random.default_rng(0), np.arange(400, 800, 2)
    peaks = np.exp(-(((axis - np.array([[480], [600], [700]])) / 25) ** 2))
    return pd.DataFrame(rng.random((20, 3)) @ peaks + rng.random((20, 1)), columns=axis)


def table_of(frame, index=True, **options):
    return read_table(Source("t.csv", frame.to_csv(index=index).encode()), TableOptions(**options))


@pytest.mark.parametrize(("words", "expected"), [("wt,wt,ko,ko", True), ("m,s,kg,kg", False), ("%,%,g/L,g/L", False)])
def test_groups_below_the_header_mark_samples_and_units_do_not(words, expected):
    table = read_table(Source("t.csv", f"n,a,b,c,d\n,{words}\nx,1,2,3,4\ny,5,3,8,1".encode()))
    assert recognition.observations_are_columns(table) is expected


def test_counts_and_spectra_are_recognised_and_plain_tables_are_not():
    genes, curves, wine = table_of(gene_counts()), table_of(spectra(), False), table_of(WINE)
    assert [recognition.observations_are_columns(table) for table in (genes, curves, wine)] == [True, False, False]
    presets = map(recognition.fitting_preset, (recognition.transposed(genes), curves, wine))
    assert list(presets) == ["counts", "spectra", None]
    assert curves.shape == (20, 200)


def test_the_preset_for_counts_is_deseqs_normalisation_and_new_rows_get_the_same():
    counts = gene_counts()
    analysis = pca.analyse(table_of(counts, transpose=True), Preparation.of("counts"))
    logs = np.log(counts[(counts > 0).all(axis=1)])
    normalised = counts / np.exp(logs.sub(logs.mean(axis=1), axis=0)).median()
    logged = np.log2(normalised[normalised.mean(axis=1) >= 10] + 1)
    assert set(analysis.data.columns) == set(logged.var(axis=1).nlargest(500).index)
    assert np.allclose(analysis.data.values, logged.loc[list(analysis.data.columns)].T)
    assert np.allclose(pca.new_rows(analysis, table_of(counts.iloc[::-1, 2:5])).values, analysis.data.values[2:5])


def test_snv_the_derivative_and_pareto_by_their_definitions():
    values = spectra().to_numpy()
    snv = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, ddof=1, keepdims=True)
    analysis = pca.analyse(table_of(spectra()), Preparation.of("spectra", derivative=1, window=7, scale="pareto"))
    assert np.allclose(analysis.data.values, slopes := savgol_filter(snv, 7, 2, 1))
    assert analysis.model.eigenvalues.sum() == pytest.approx(slopes.std(axis=0, ddof=1).sum())


def test_a_sheet_is_joined_by_name_and_its_mismatches_are_listed():
    samples = table_of(gene_counts(), transpose=True)
    sheet = pd.DataFrame({"batch": list("xyx"), "sample": ["Treated-6", "control_1", "other"]})
    found = annotate(samples, table_of(sheet, False), "names")
    assert found.frame["batch"].dropna().to_dict() == {"control_1": "y", "treated_6": "x"}
    assert list(found.frame["group"]) == ["control"] * 6 + ["treated"] * 6
    assert "“control_2”" in found.notes[0] and "“other”" in found.notes[1]
    with pytest.raises(InputError, match="rows that differ"):
        annotate(samples, table_of(sheet.assign(sample="control_1"), False))
    with pytest.raises(InputError, match="12 observations"):
        annotate(samples, None, ("a", "b"))


def test_mostly_empty_columns_go_before_most_rows_do():
    gappy = WINE.assign(rare=WINE["ash"].where(WINE.index % 9 == 0), hue=WINE["hue"].where(WINE.index > 4))
    data = observe(table_of(gappy))
    assert (len(data.rows), data.columns) == (173, tuple(WINE))


def test_imputing_leaves_known_cells_exactly_as_they_were():
    gappy = (WINE - 2).mask(np.random.default_rng(0).random(WINE.shape) < 0.1)
    table = table_of(gappy)
    known, filled = table.numbers(), observe(table, Preparation(impute=True)).values
    assert np.isfinite(filled).all()
    assert np.array_equal(filled[~np.isnan(known)], known[~np.isnan(known)])


def test_a_name_that_repeats_or_stands_last_still_names_its_row():
    data = observe(table_of(WINE[:6].assign(name=list("abcdea")), False))
    assert data.names(np.array([0, 1, 5])) == ["a (row 2)", "b", "a (row 7)"]
    assert list(observe(data.table, Preparation(leave_out=("a (row 7)", "b"))).rows) == [0, 2, 3, 4]


def test_supplementary_rows_and_columns_are_exported_but_not_fitted(svdlab):
    WINE.add_prefix("w", axis=0).to_csv("w.csv")
    options = "--colour", "hue", "--supplementary-row", "w0", "--leave-out", "w1", "--report", "r.html", "--json"
    facts = svdlab("pca", "w.csv", "-o", "s.csv", *options).json
    scores = pd.read_csv("s.csv", index_col=0)
    assert np.allclose(facts["eigenvalues"], np.linalg.eigvalsh(WINE[2:].drop(columns="hue").corr())[::-1])
    assert np.allclose(scores["hue"], WINE["hue"])
    assert list(scores["supplementary"][:3].fillna("")) == ["yes", "", "no"]


@pytest.mark.filterwarnings("ignore::svdlab.errors.InputNote")
@pytest.mark.parametrize(
    ("frame", "transpose", "how", "rotation"),
    [
        (gene_counts(), True, Preparation.of("counts", groups="names", leave_out=("control_2",)), None),
        (WINE, False, Preparation(scale="pareto", supplementary=("hue",)), "varimax"),
        (WINE.mask(WINE * 100 % 17 < 1), False, Preparation(impute=True, leave_out=("0", "121")), None),
        (WINE.assign(kind=np.where(WINE["hue"] > 1, "a", "b")), False, Preparation(method="famd"), None),
        ((WINE[["alcohol", "ash", "hue"]] * 2).round(), False, Preparation(method="mca"), None),
        (gene_counts()[:8], False, Preparation(method="ca"), None),
    ],
    ids=["counts", "varimax", "imputed", "famd", "mca", "ca"],
)
def test_every_chart_draws_and_the_command_and_the_python_repeat_the_scores(svdlab, frame, transpose, how, rotation):
    frame.to_csv("t.csv")
    analysis = pca.rotate(
        pca.analyse(read_table(Path("t.csv"), TableOptions(transpose=transpose)), how, 2), rotation, 2
    )
    described, names, scores = describe_as_usual(analysis), {}, analysis.model.scores(analysis.data.values)
    assert {"Scores", "Outliers", "Scree plot"} <= set(described.figures())
    assert svdlab(*shlex.split(described.recipe.commands[0])[1:]).code == 0
    assert np.allclose(pd.read_csv("scores.csv").iloc[:, -2:].dropna(), scores)
    exec(described.recipe.script, names)
    assert np.allclose(names["result"], scores)
    assert "Scores" in names["model"].figures(names["table"])


def test_a_very_wide_table_reads_as_a_narrow_one_does():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 2100)).round(3), list("abcd")).add_prefix("x")
    for frame in wide, wide.assign(x2000=[1, None, 2, 3]), wide.assign(x150=list("uvuv")):
        pd.testing.assert_frame_equal(table_of(frame).frame, frame, check_dtype=False, check_index_type=False)
