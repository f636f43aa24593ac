import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svdlab.errors import InputError, LimitError
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.tables import TableOptions, body, read_table


def read(text, keep_text=None, **options):
    content = text.encode() if isinstance(text, str) else text
    return read_table(Source("t.csv", content), TableOptions(**options), keep_text=keep_text)


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2\n3,4",
        "1.5, -2\n3, 4\n\n",
        "1.5 ,-2\n3 ,4",
        "a,b\r1.5,-2\r3,4\r",
        '"a","b"\n"1.5","-2"\n"3","4"',
        "a;b\n1,5;-2\n3;4",
        "sep=;\na;b\n1,5;-2\n3;4",
        "1,5 -2,0\n3,0 4,0",
        "a,b,\n1.5,-2,\n3,4,",
        "a,b\n1.5,-2,\n3,4,",
        "a,b\n1.5,-2\n3,4,,",
        "a,a\n1.5,-2\n,\n3,4",
        "1.5::-2\n3::4",
        "# a b\n1.5 -2\n# more\n3 4",
        "          a    b\nsite 1  1.5  -2.0\nsite 2  3.0  4.0",
        "     [,1] [,2]\n[1,]  1.5  -2\n[2,]  3  4",
        '"V1" "V2"\n"1" 1.5 -2\n"2" 3 4',
        ",0,1\n0,1.5,-2\n1,3,4",
        "Land,2019,2020\nA,1.5,-2\nB,3,4",
        "Device:,X200\nRuns,3\n\nn,a,b\nx,1.5,-2\ny,3,4",
        "Survey, 12 sites\nn,a,b\nx,1.5,-2\ny,3,4\n\nMade in May",
        ",Size,\nn,a,b\n,cm,kg\nx,1.5,-2\ny,3,4\nTotal,4.5,2\nMean,2.25,1",
        "n,a,b\nx,1.5,-2\ny,3,4\n,4.5,2",
        "a,b\n1.5,-2\n3,4\nTotal,2\nSource: report,2020",
        "day,a,kind,b\n01.02.2024,1.5,u,-2\n02.02.2024,3,v,4",
        "a,b\n150%,($2)\n300%,$4",
        "n,a,b\nx,$1.50,$(2.00)\ny,$3.00,$4.00",
        "Firm,2023,2022\nA,1.5,-2\nB,3,4",
        r"Find the SVD of $A_1 = \left(\begin{array}{cc} 1.5 & -2 \\ 3 & 4 \end{array}\right)$.",
        "[1.5 3; -2 4].'",
        "a;b\n1,5;2-\n3;4",
        "3/2,−2\n３,0.4D+01",
        "| a | b |\n|---|---|\n| 1.5 | -2 |\n| 3 | 4 |",
        "```csv\n1.5,-2\n3,4\n```",
        "[[1.5, -2], [3, 4]]",
        "np.array([[1.5, -2.],\n [3., 4e0]], dtype=float)",
        "[[1.5 -2]\n [3 4]]",
        "A = [3/2 -2; 3 4];",
        "[1.5 3; -2 4]'",
        "{{1.5, -2}, {3, 4}}",
        "1.5 -2; 3 4",
    ],
)
def test_every_spelling_gives_the_same_matrix(text):
    assert read(text).matrix().values.tolist() == [[1.5, -2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0,1,2\n3.5,4,5", [[0, 1, 2], [3.5, 4, 5]]),
        ("a;b\n0,435;1.234,5\n2;1 234,5", [[0.435, 1234.5], [2, 1234.5]]),
        ('a,b\n"1,234",5.5\n987,6', [[1234, 5.5], [987, 6]]),
        ("a,1,2,3\nb,4,5,6", [[1, 2, 3], [4, 5, 6]]),
        ("Survey, spring\n\n1,2,3\n2,5,6", [[1, 2, 3], [2, 5, 6]]),
        ("term,a,b\nall,1,0\nbe,1,1\ncat,0,3\ntotal,9,0", [[1, 0], [1, 1], [0, 3], [9, 0]]),
        ("010\n111", [[0, 1, 0], [1, 1, 1]]),
        ("100\n101", [[100], [101]]),
        ("7", [[7]]),
        ("Land,2019,2020,2021\nA,1,2,3\nB,7,2,8", [[1, 2, 3], [7, 2, 8]]),
        ("n;a;b\nx;,5;,25\ny;,75;,5\nz;−1;−2", [[0.5, 0.25], [0.75, 0.5], [-1, -2]]),
        ("n,a,b\nx,1,4\ny,2,8\nz,6,3\n\nMin,1,3\nMax,6,8\nMean,3,5\nSD,2.6,2.6\nn,3,3", [[1, 4], [2, 8], [6, 3]]),
        ("n,a,b\nAl,1,4\nBo,2,8\nCy,6,3\nMax,6,8\nMean,3.75,5.75", [[1, 4], [2, 8], [6, 3], [6, 8]]),
    ],
)
def test_lookalikes_are_told_apart(text, expected):
    assert read(text).matrix().values.tolist() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Title\n\na,b\n1,2\n\n3,4x\n5,6", "“4x” at row 6, column “b”"),
        ("1x,2\n3,4\n5,6", "“1x” at row 1, column 1"),
        ("n,x\na,oops\nb,3\nc,4", "“oops”"),
        ("a,b\n1,2\n3,4\noops,5", "“oops”"),
        ("a,b\n1,2\nNA,NA\n3,4", "row 3, column “a” is empty or missing"),
        (",2,3\n4,5,6\n7,8,9", "row 1, column 1 is empty"),
        ("a,b\n1,inf\n3,4", "not finite"),
        ("a,b,c\n1,2,3\n4,5\n7,8,9", "row 3 has 2 cells"),
        ("1,2,3,4\n4,5,6\n7,8,9", "row 1 has 4 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5", "header"),
        ("a\n1,5\n2,5", "one number or two"),
        ("a;b\n1.234;5\n987;6", "thousands"),
        ('a,b\n"1,234",5\n987,6', "thousands"),
        ('a,b\n1.5,5\n"1,234",6\n2.5,7', "thousands"),
        ('a,b,c\n"1,5",5.5,1.1\n"2,5",6.5,2.2', "decimal mark"),
        ("a,b\n12%,5\n3,6", "unit"),
        ("a,1,2,3\nb,4,1,6", "header or data"),
        ("Student,1,2,3\nAl,2,3,4\nBo,5,1,2\nCy,4,4,1", "header or data"),
        ("Gene,0,0,6,6\ng1,2,3,4,1\ng2,5,1,2,7", "header or data"),
        ("Drug,0.1,1,10,100\na,2,3,4,9\nb,5,1,2,7\nc,4,4,1,3\nd,1,8,2,3", "header or data"),
        ("File,101.1,88.2\nr1,2,3\nr2,5,1\nr3,4,4\nr4,1,8", "header or data"),
        (",Men,,Women,\nLand,2020,2021,2020,2021\nA,1,5,3,4\nB,7,2,8,1", "--skip-rows 1 for headings"),
        (r"\frac{1}{2} \begin{pmatrix}1&2\\3&4\end{pmatrix}", "outside its brackets"),
        (r"\left(\begin{matrix}1&2\\3&4\end{matrix}\right)^T", "outside its brackets"),
        ("np.diag([1, 2, 3])", "“np.diag” outside its brackets"),
        ("A <- matrix(c(1,2,3,4), nrow=2)", "R's code"),
        ("[1,5 2,5; 3,5 4,5]", "decimal marks"),
        ("# Created by Octave 8\n# type: matrix\n 1 2\n\n# type: matrix\n 5 6", "save -v7"),
        ("[1 2; 3]", "row 2"),
        ("[[1, ..., 2]]", "“...”"),
        ("[[__import__, 2]]", "not a number"),
        ("   1.0e+03 *\n\n 1.2 3.4\n 5.6 7.8", "MATLAB"),
        ("a,b\n", "no rows"),
        ("a,b\nx,y\nz,w", "no column of numbers"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(text, cause):
    with pytest.raises(InputError) as refusal:
        read(text).matrix()
    assert cause in str(refusal.value)


def test_options_settle_what_is_ambiguous():
    assert read("a;b\n1.234;5\n987;6", decimal=",").numbers()[0, 0] == 1234
    assert read("a\n1,5\n2,5", decimal=",").numbers().tolist() == [[1.5], [2.5]]
    assert read("a,1,2,3\nb,4,1,6", header=True).shape == (1, 3)
    assert read("[1,5 2; 3 4,5]", decimal=",").numbers().tolist() == [[1.5, 2], [3, 4.5]]
    assert read(",Men,\nLand,2020,2021\nA,1,5\nB,7,2", skip_rows=1).numbers().tolist() == [[1, 5], [7, 2]]
    assert read('"a" "b"\n"9" 1 2\n"4" 3 5', row_names=True).row_names == ["9", "4"]
    assert read("9,9\n1,2\n3,4", skip_rows=1, row_names=True).row_names == ["1", "3"]
    assert read("a,b\n1,2\n3x,4\n5,6", text_columns=("a",)).numeric_columns == ["b"]
    assert read("да,нет\n1,2".encode("cp1251"), encoding="cp1251").numeric_columns == ["да", "нет"]
    turned = read("n,a,b\nx,1,2\ny,3,4", transpose=True).matrix()
    assert (turned.values.tolist(), turned.row_names, turned.column_names) == ([[1, 3], [2, 4]], ["a", "b"], ["x", "y"])


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Größe", "cp1252"), ("Größe", "utf-8"), ("患者的体重和长度", "gbk"), ("长度", "utf-16")],
)
def test_one_word_among_many_digits_shows_the_encoding(name, encoding):
    assert read((f"{name};a\n" + "0,125;-1,5\n" * 40).encode(encoding)).numeric_columns == [name, "a"]


def test_utf16_without_a_byte_order_mark_needs_its_name():
    source = Source("t.csv", "é,a\n1,2\n3,5".encode("utf-16-le"))
    with pytest.raises(InputError, match="name its encoding"):
        read_table(source)
    assert read_table(source, TableOptions(encoding="utf-16-le")).numeric_columns == ["é", "a"]


def test_gaps_are_nan_among_numbers_and_words_among_text():
    table = read("x,land,y\n1,NA,n/a\n#N/A,DE,2\n-,NA,?\n4,,5")
    np.testing.assert_equal(table.numbers(), [[1, np.nan], [np.nan, 2], [np.nan, np.nan], [4, 5]])
    assert table.frame["land"].tolist()[:3] == ["NA", "DE", "NA"]


def test_a_typo_spoils_only_its_own_column():
    table = read("a,b\n1,2\n3x,4\n5,6")
    assert table.numeric_columns == ["a", "b"]
    assert table.numbers(["b"]).ravel().tolist() == [2, 4, 6]


def test_an_id_past_two_to_the_53_keeps_its_digits_beside_a_gap():
    frame = read("id,a\n9007199254740993,1\n,#NULL!\n9007199254740995,3").frame
    assert frame["id"].dropna().tolist() == ["9007199254740993", "9007199254740995"]
    np.testing.assert_equal(frame["a"].to_numpy(), [1, np.nan, 3])


def test_ids_stay_as_written():
    table = read("007\t1\t4.5\n7\t1.0\t3\n007\t2\t1", keep_text=lambda names: names[:2], row_names=False)
    assert table.frame.to_numpy().tolist() == [["007", "1", 4.5], ["7", "1.0", 3], ["007", "2", 1]]
    assert table.frame["column 1"].cat.codes.tolist() == [0, 1, 0]


@pytest.mark.parametrize("separator", ["::", "|", "\t"])
def test_titles_keep_their_commas_and_colons(separator):
    titles = ["Toy Story: Part 2, The (1995)", "Yao, yao (1995)", "Heat, The"]
    table = read("\n".join(f"{number}{separator}{title}" for number, title in enumerate(titles)))
    assert table.frame["column 2"].tolist() == titles


def test_one_column_of_prose_keeps_its_commas():
    texts = ["Well, then", "One, two, three", "Red, green, blue, or none"]
    assert read("\n".join(["text", *texts])).frame["text"].tolist() == texts


def test_blocks_join_up_across_quoted_line_breaks(monkeypatch):
    monkeypatch.setattr(body, "BLOCK_CHARACTERS", 20)
    monkeypatch.setattr(body, "BLOCK_CHARACTERS_A_COLUMN", 0)
    frame = pd.DataFrame({"x": np.arange(400) / 2, "text": [f'He said "{n}",\nthen\n\nleft: ok' for n in range(400)]})
    assert read(frame[:30].to_csv(index=False)).frame.to_numpy().tolist() == frame[:30].to_numpy().tolist()
    monkeypatch.setattr(body, "BLOCK_CHARACTERS", 3000)
    with pytest.raises(InputError, match="“1o” at row 402"):
        read(frame.to_csv(index=False) + "1o,end\n").numbers()


def test_a_decimal_comma_that_first_shows_far_down():
    assert read("a;b\n" + "1;2\n" * 500 + "0,435;3\n").numbers()[-1, 0] == 0.435


def test_the_limit_on_cells():
    source = Source("t.csv", b"1,2,3\n" * 10)
    assert read_table(source, limits=Limits(cells=30)).shape == (10, 3)
    with pytest.raises(LimitError):
        read_table(source, limits=Limits(cells=29))


@settings(max_examples=200)
@given(
    seed=st.integers(0, 10**6),
    separator=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    parts=st.sets(st.sampled_from(["header", "row names", "title", "footnote"])),
)
def test_random_tables_in_random_dialects_come_back(seed, separator, decimal, encoding, quoting, line_end, parts):
    rng = np.random.default_rng(seed)
    m, n = rng.integers(3, 15), rng.integers(2, 7)
    values = (rng.standard_normal((m, n)) * 10.0 ** rng.integers(0, 5)).round(rng.choice([0, 1, 2, 4]))
    rows = [[f"{value:.10g}".replace(".", decimal) for value in row] for row in values]
    columns, names = ["Länge", "Größe", "b, c", "mass", "x1", "t (s)"][:n], [f"Köln {row}" for row in range(m)]
    if "row names" in parts:
        rows = [[name, *row] for name, row in zip(names, rows, strict=True)]
    if "header" in parts:
        rows.insert(0, ["site"] * ("row names" in parts) + columns)
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end).writerows(rows)
    title, footnote = "Survey of 12 sites in spring and summer 2024" + 2 * line_end, line_end + "Source: field notes"
    content = title * ("title" in parts) + text.getvalue() + footnote * ("footnote" in parts)
    matrix = read(content.encode(encoding)).matrix()
    np.testing.assert_allclose(matrix.values, values)
    assert matrix.column_names == (columns if "header" in parts else None)
    assert matrix.row_names == (names if "row names" in parts else None)


def test_a_title_that_begins_like_a_total_is_data():
    assert read_table(Source("t.csv", b"id,text\n1,hello\n2,there\n3,Total recall")).shape == (3, 2)
