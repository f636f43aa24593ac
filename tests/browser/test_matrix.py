import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

VALUES = np.array([[0.435, 2, 1.5], [3, -4.25, 1], [1234.5, 6, 2], [7, 8, 9.5]])


def paste(visitor, text):
    visitor.page.get_by_role("textbox", name="Text").fill(text)
    visitor.page.keyboard.press("Control+Enter")
    visitor.settle()


def test_upload_a_german_excel_csv_and_download_its_factors(visit):
    frame = pd.DataFrame(VALUES, ["Köln", "=Ulm", "![x](http://127.0.0.1:9/x)", "<b>Hof"], ["Länge", "Größe", "Maß"])
    visitor = visit("matrix")
    visitor.upload({"messung.csv": frame.to_csv(sep=";", decimal=",", lineterminator="\r\n").encode("cp1252")})
    visitor.sees("separated by semicolon, decimal comma")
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
    paste(visitor, "[3 0; 4 5]")
    expect(visitor.figure("Condition number")).to_have_text("3")
    visitor.click("Factors")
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
    visitor.sees("the matrix has 1,024")
    expect(visitor.figure("Stored numbers")).to_have_text("130")
    assert not visitor.errors


def test_a_worked_solution_is_exact_and_travels_in_the_link(visit):
    teacher = visit("matrix")
    teacher.page.get_by_text("Or paste it").click()
    paste(teacher, "[3 0; 4 5]")
    expect(teacher.page.get_by_role("textbox", name="Text")).to_be_visible()
    link = teacher.page.url.split("/", 3)[3]

    student = visit(link)
    student.sees("Every step is exact")
    student.page.get_by_test_id("stPopoverButton").nth(2).click()
    expect(student.page.get_by_test_id("stPopoverBody").get_by_test_id("stCode")).to_contain_text(r"3 \sqrt{5}")
    student.page.keyboard.press("Escape")
    assert rb"\frac{1}{\sqrt{10}}" in student.download("Worked solution")
    expect(student.page.locator(".katex-error")).to_have_count(0)

    student.upload({"own.csv": b"1,0,0\n0,2,0\n0,0,7\n"})
    expect(student.figure("Condition number")).to_have_text("7")
    assert "typed" not in student.page.url
    student.click("Use this text", "button")
    expect(student.figure("Condition number")).to_have_text("3")
    assert not student.errors


def test_a_wrong_answer_is_placed_and_an_exercise_follows(visit):
    visitor = visit("matrix?matrix_typed=[3+0%3B4+5]&matrix_tab=Check+my+answer")

    def answer(**factors):
        for name, text in factors.items():
            visitor.page.get_by_role("textbox", name=f"Your {name}").fill(text)
            visitor.click("Check", "button")

    answer(U="1/√10 3/√10; 3/√10 -1/√10", Σ="3√5, √5", V="1/√2 -1/√2; 1/√2 1/√2")
    visitor.sees("Column 2 of U is not Av/σ")
    answer(V="1/√2 1/√2; 1/√2 -1/√2")
    visitor.sees("Your answer is right")
    visitor.click("Give me an exercise", "button")
    visitor.sees("Type all three factors")
    assert not visitor.errors


def test_gaps_are_completed_on_request(visit):
    visitor = visit("matrix")
    visitor.upload({"gaps.csv": b"town,a,b,c\nUlm,1,2,3\nHof,2,4,6\nAue,3,6,\nJena,4,8,12\nGera,7,14,21\n"})
    visitor.sees("row 4, column “c” is empty")
    visitor.click("Complete the matrix", "button")
    expect(visitor.figure("Cells filled")).to_have_text("1")
    saved = pd.read_csv(io.BytesIO(visitor.download("Completed matrix")), index_col="town")
    assert saved["c"].to_dict() == pytest.approx({"Ulm": 3, "Hof": 6, "Aue": 9, "Jena": 12, "Gera": 21}, abs=1e-3)
    assert not visitor.errors


def test_solve_a_complex_system_and_find_gross_errors(visit):
    visitor = visit("matrix?matrix_typed=[2i+0%3B0+4]&matrix_task=solve")
    for text, shown in {"1 2 3": "has 3 values", "[2; 8]": "0-1i"}.items():
        visitor.page.get_by_role("textbox", name="Right-hand side b").fill(text)
        visitor.page.keyboard.press("Enter")
        visitor.sees(shown)
    assert visitor.download("Solution").count(b"i\n") == 2
    visitor.select("Or try a sample", "Readings with gross errors")
    assert len(pd.read_csv(io.BytesIO(visitor.download("Suspect cells")))) > 3
    assert not visitor.errors
