import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

VALUES = np.array([[0.435, 2, 1.5], [3, -4.25, 1], [1234.5, 6, 2], [7, 8, 9.5]])


def test_upload_a_german_excel_csv_and_download_its_factors(visit):
    frame = pd.DataFrame(VALUES, ["Köln", "=Ulm", "![x](http://127.0.0.1:9/x)", "<b>Hof"], ["Länge", "Größe", "Maß"])
    visitor = visit("matrix")
    visitor.upload({"messung.csv": frame.to_csv(sep=";", decimal=",", lineterminator="\r\n").encode("cp1252")})
    visitor.sees("separator semicolon, decimal comma, header, row names")
    visitor.sees("<b>Hof")
    saved = pd.read_csv(io.BytesIO(visitor.download("All factors")), index_col=[0, 1])
    u, s, v = (saved.loc[factor] for factor in "USV")
    assert u.to_numpy() * s.to_numpy() @ v.to_numpy().T == pytest.approx(VALUES)
    assert (list(u.index[:2]), list(v.index)) == (["Köln", "'=Ulm"], ["Länge", "Größe", "Maß"])


def test_an_ambiguous_file_is_settled_in_the_widget(visit):
    visitor = visit("matrix")
    visitor.upload({"a.csv": b"a;b\n1.234;0\n987;0\n0;1\n"})
    visitor.sees("thousands separator")
    visitor.select("Decimal mark", "comma")
    expect(visitor.figure("Condition number")).to_have_text("1580")
    visitor.page.get_by_text("Transpose", exact=True).click()
    visitor.sees("Rank of the 2 × 3 matrix")

    arrays = io.BytesIO()
    np.savez(arrays, first=np.eye(3), second=np.ones((4, 5)))
    visitor.upload({"two.npz": arrays.getvalue()})
    visitor.sees("Rank of the 3 × 3 matrix")
    visitor.select("Sheet or array", "second")
    expect(visitor.figure("Rank of the 4 × 5")).to_have_text("1")
    assert not visitor.errors


def test_every_tab_opens_on_a_pasted_matrix(visit):
    visitor = visit("matrix")
    visitor.page.get_by_text("Or paste it").click()
    visitor.page.get_by_role("textbox", name="Text").fill("[3 0; 4 5]")
    visitor.page.keyboard.press("Control+Enter")
    expect(visitor.figure("Condition number")).to_have_text("3")
    visitor.click("Numbers", "radio")
    visitor.sees("The diagonal of Σ")
    for tab, shown in {
        "Approximation": "Residual",
        "SVD against QR": "In the spectral norm",
        "Denoising": "The threshold picks k = 5",
        "By hand": "Why the signs must be tied",
        "Unit circle": "stretches them by 6.708 and 2.236",
    }.items():
        visitor.click(tab)
        visitor.sees(shown)
        assert not visitor.errors
    visitor.select("Or try a sample", "Handwritten digit")
    visitor.click("Approximation")
    visitor.sees("130 for 1,024")
    assert not visitor.errors
