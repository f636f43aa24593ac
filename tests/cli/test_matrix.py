from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io

from svdlab.samples.textbook import TERMS_5X4

VALUES = np.array([[1.5, 2], [3, -4], [0.435, 6]])
U, S, VH = np.linalg.svd(VALUES, full_matrices=False)


@pytest.fixture
def table(svdlab):
    Path("t.csv").write_bytes("Ort;Länge;Größe\nKöln;1,5;2\n=Ulm;3;-4\nHof;0,435;6\n".encode("cp1252"))
    return "t.csv"


def test_all_values_unless_told_a_rank(svdlab, table):
    report = svdlab("decompose", table, "--json").json
    assert (report["shape"], report["singular_values"]) == ([3, 2], pytest.approx(S))
    assert svdlab("decompose", table, "--json", "--rank", 1).json["singular_values"] == pytest.approx(S[:1])
    assert "more than this data has" in svdlab("decompose", table, "--rank", 9).err


def test_the_table_options(svdlab, table):
    options = "--separator", "semicolon", "--decimal", "comma", "--skip-rows", 2, "--no-header", "--transpose"
    report = svdlab("decompose", table, "--json", *options).json
    assert report["singular_values"] == pytest.approx(np.linalg.svd(VALUES[1:], compute_uv=False))


def product(path):
    if path.endswith(".npz"):
        saved = np.load(path)
        return saved["U"] * saved["S"] @ saved["Vh"]
    if path.endswith(".mat"):
        saved = scipy.io.loadmat(path)
        return saved["U"] @ saved["S"] @ saved["V"].T
    if path.endswith(".xlsx"):
        saved = pd.read_excel(path, None, index_col=0, engine="openpyxl")
    else:
        saved = dict(list(pd.read_csv(path, index_col=[0, 1]).groupby("factor")))
    return saved["U"].to_numpy() * saved["S"].to_numpy() @ saved["V"].to_numpy().T


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".npz", ".mat"])
def test_factors_and_approximation_in_each_format(svdlab, table, suffix):
    assert svdlab("decompose", table, "--rank", 1, "-o", f"f{suffix}", "--approximation", f"a{suffix}").code == 0
    assert product(f"f{suffix}") == pytest.approx(S[0] * np.outer(U[:, 0], VH[0]))
    assert svdlab("decompose", f"a{suffix}", "--json").json["singular_values"] == pytest.approx([S[0], 0], abs=1e-12)


def test_a_cut_through_equal_values_is_noted(svdlab):
    Path("terms.csv").write_bytes(TERMS_5X4.source.read())
    assert "are equal" in svdlab("decompose", "terms.csv", "--rank", 2).err
    assert not svdlab("decompose", "terms.csv", "--rank", 3).err


def test_refusals_leave_no_output(svdlab, table):
    Path("typo.csv").write_text("1,2\n3,4x\n5,6\n")
    assert svdlab("decompose", "typo.csv", "-o", "f.csv").refused("4x")
    assert svdlab("decompose", table, "-o", "f.doc").refused(".npz")
    assert svdlab("decompose", table, "-o", table).refused("replace the input")
    assert svdlab("decompose", table, "--rank", 1, "--noise").refused("one way")
    assert sorted(path.name for path in Path().iterdir()) == ["t.csv", "typo.csv"]


def test_solve_complete_and_split_write_their_files_and_reports(svdlab):
    rng = np.random.default_rng(0)
    values, right = rng.standard_normal((40, 2)) @ rng.standard_normal((2, 12)), rng.standard_normal(40)
    np.save("a.npy", values)
    np.save("b.npy", right)
    facts = svdlab("solve", "a.npy", "b.npy", "--null-space", "null.csv", "--report", "solve.html", "--json").json
    assert facts["solution"] == pytest.approx(np.linalg.lstsq(values, right)[0])
    assert values @ np.loadtxt("null.csv", delimiter=",", encoding="utf-8-sig") == pytest.approx(np.zeros((40, 10)))

    cell = np.arange(values.size).reshape(values.shape) == 41
    np.save("gaps.npy", np.where(cell, np.nan, values))
    assert svdlab("complete", "gaps.npy", "-o", "whole.npz", "--report", "complete.html", "--json").json["rank"] == 2
    assert np.load("whole.npz")["A"] == pytest.approx(values, abs=1e-4)

    np.save("wrong.npy", values + 50 * cell)
    first = svdlab("split", "wrong.npy", "-o", "suspects.csv", "--report", "split.html", "--json").json["suspects"][0]
    assert (first["row"], first["column"]) == (4, "column 6")
    for name in "solve", "complete", "split":
        assert f"svdlab {name}" in Path(f"{name}.html").read_text()


def test_a_clean_narrow_table_has_no_gross_errors(svdlab):
    rng = np.random.default_rng(1)
    np.savetxt("m.csv", rng.normal(size=(200, 2)) @ rng.normal(size=(2, 10)) + rng.normal(0, 0.01, (200, 10)))
    assert "cells: 0 of 2,000" in svdlab("split", "m.csv").out


def test_a_column_of_years_is_fitted_as_a_trend(svdlab):
    Path("a.csv").write_text("one,year\n" + "".join(f"1,{year}\n" for year in range(2001, 2013)))
    np.savetxt("b.csv", np.arange(5, 28, 2))
    assert np.ravel(svdlab("solve", "a.csv", "b.csv", "--json").json["solution"]) == pytest.approx([-3997, 2])


def test_rows_in_another_order_whose_names_do_not_all_match_are_refused(svdlab):
    Path("a.csv").write_text("node,k1,k2\nleft,1,0\nmid,0,2\nright,1,1")
    Path("b.csv").write_text("node,f\nRight,3\nleft,1\nmid,4")
    assert svdlab("solve", "a.csv", "b.csv").refused("“Right”")
