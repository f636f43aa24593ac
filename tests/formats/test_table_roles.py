"""What each column and row of a table is for."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

from svdlab.errors import AmbiguousInput, InputError
from svdlab.formats.source import Source
from svdlab.formats.tables import TableOptions, read_table

MEASURES = pd.DataFrame(np.random.default_rng(0).integers(5, 90, (6, 2)), columns=["a", "b"])


def read(content, name="t.csv", **options):
    content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    return read_table(Source(name, content.encode() if isinstance(content, str) else content), TableOptions(**options))


@pytest.mark.parametrize(
    ("heading", "cells", "role"),
    [
        ("patient_id", [907, 12, 55, 8, 310, 41], "name"),
        ("n", [1, 2, 3, 4, 5, 6], "name"),
        ("class", [0, 1, 0, 1, 1, 0], "group"),
        ("Jahr", [1990, 1995, 2000, 2005, 2010, 2020], "time"),
        ("Wavelength (nm)", [400.5, 402, 404, 406, 408, 410], "time"),
        ("Gesamt", MEASURES.sum(axis=1), "left-out"),
        ("Total", [9, 3, 7, 1, 8, 2], "measure"),
        ("year", [0.5, 3, 7, 1, 8, 2], "measure"),
        ("time", [9.6, 9.9, 9.8, 10.1, 9.7, 10], "measure"),
        ("acid", [9, 3, 7, 1, 8, 2], "measure"),
    ],
)
def test_a_heading_gives_a_role_only_if_the_numbers_bear_it_out(heading, cells, role):
    frame = pd.concat([pd.Series(cells, name=heading), MEASURES], axis=1)
    assert read(frame).roles[heading].role == role
    assert read(frame, roles=((heading, "measure"),)).roles[heading].role == "measure"


def test_transposing_makes_observations_of_the_measures_alone():
    table = read(
        "gene,entrez_id,length,s1,s2,s3\nA,7157,2500,1,2,9\nB,672,7000,4,0,6\nB,1956,900,7,8,3\n", transpose=True
    )
    assert table.row_names == ["s1", "s2", "s3"]
    assert table.with_role("measure") == ["A", "B", "B (2)"]
    assert all(name in " ".join(table.notes) for name in ("entrez_id", "length"))


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4), (0, 2, 3, 4, 1)], ids=["above", "below"])
def test_a_row_of_words_becomes_a_group(order):
    rows = ["gene,s1,s2,s3,s4", "state,ill,ill,well,well", "A,1,2,9,4", "B,4,0,6,3", "C,7,8,3,1"]
    table = read("\n".join(rows[at] for at in order), transpose=True)
    assert table.frame[table.with_role("group")].to_dict("list") == {"state": ["ill", "ill", "well", "well"]}
    assert table.numbers().shape == (4, 3)


def test_a_subtotal_may_stand_above_its_rows():
    table = read("area,x,y\nNorth total,30,13\na,10,4\nb,20,9\nSouth total,12,7\nc,5,1\nd,7,6")
    assert table.row_names == list("abcd")


def test_subtotals_go_with_a_note_and_a_firm_called_total_stays():
    sums = read("town,x,y\nA,1,20\nB,2,10\nZwischensumme,3,30\nC,5,7\nD,6,2\nZwischensumme,11,9\nSumme,14,39")
    assert sums.numbers().tolist() == [[1, 20], [2, 10], [5, 7], [6, 2]] and sums.notes
    assert read("firm,x,y\nNorth,10,4\nSouth,20,9\nTotal,17,5").row_names == ["North", "South", "Total"]


def test_a_bad_cell_is_named_by_its_row_in_the_file_and_can_count_as_missing():
    text = "Survey\n\na,b\n1,2\n\n3,oops\n5,6\n7,9\n"
    with pytest.raises(InputError, match="row 6"):
        read(text).numbers()
    np.testing.assert_equal(read(text, missing=("oops",)).numbers()[:, 1], [2, np.nan, 6, 9])


def test_each_offered_reading_opens_the_table():
    text = "a;b\n1.234;5\n7;2.500\n3;4\n"
    with pytest.raises(AmbiguousInput, match="--decimal") as asked:
        read(text)
    corners = {read(text, **{option: value}).numbers()[0, 0] for option, value in asked.value.readings.values()}
    assert corners == {1.234, 1234}


@pytest.mark.parametrize(
    ("heading", "encoding"), [("病人的體重與身高", "big5"), ("売上の合計と件数", "cp932"), ("Рост пациента", "cp1251")]
)
def test_older_encodings_are_read_packed_or_not(heading, encoding):
    content = f"{heading},b\n1,2\n3,5\n".encode(encoding)
    assert read(content).numeric_columns == read(gzip.compress(content), "t.csv.gz").numeric_columns == [heading, "b"]


@pytest.mark.parametrize(
    "typed", ["[sqrt(4) 1/2; -3 2^2]", "［2，0.5；－3，4］", r"\begin{bmatrix} 2 & \frac{1}{2} \\ -3 & 4 \end{bmatrix}"]
)
def test_a_typed_matrix_in_other_notations(typed):
    assert read(typed).matrix().values.tolist() == [[2, 0.5], [-3, 4]]


@pytest.mark.parametrize("typed", ["1 2 | 5\n3 400 | 6", "1, 2 | 5\n3, 400 | 6\n", "[1 2|5; 3 400|6]"])
def test_the_bar_of_an_augmented_matrix_is_passed_over(typed):
    assert read(typed).matrix().values.tolist() == [[1, 2, 5], [3, 400, 6]]


def test_a_parquet_index_is_never_a_measure():
    MEASURES.set_axis([50, 3, 77, 8, 1, 20]).to_parquet(file := io.BytesIO())
    assert read(file.getvalue(), "t.parquet").with_role("measure") == ["a", "b"]


def test_a_video_is_called_a_video():
    with pytest.raises(InputError, match="video") as refusal:
        read(b"\0\0\0\x18ftypmp42" + bytes(100), "clip.mp4")
    assert "UTF-8" not in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        "Ann,6,5,4,3,2,1\nBob,1,3,2,6,5,4\nCy,2,1,4,3,6,5\nDi,3,6,1,2,4,5\nEd,4,2,6,5,1,3",
        "Ann,5,4,0,0,0\nBob,1,0,2,4,0\nCy,0,5,4,0,1\nDi,4,0,5,2,0\nEd,3,5,0,2,1",
        "gene,WT,WT,KO,KO\nGAPDH,90,91,95,99\nTP53,4,1,7,2\nBRCA1,3,9,2,5\nCDK2,8,2,6,3\nSOX9,1,7,2,4",
    ],
)
def test_a_first_row_that_is_in_order_by_chance_is_data(text):
    assert read(text).shape[0] == 5


@pytest.mark.parametrize(
    "typed", ["np.uint8([[1, 2]])", "Exercise 3\n% Table 2\n\\begin{bmatrix} 1 & 2 \\end{bmatrix}"]
)
def test_a_type_or_a_caption_is_no_operation(typed):
    assert read(typed).matrix().values.tolist() == [[1, 2]]
