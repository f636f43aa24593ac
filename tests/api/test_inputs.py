"""What a notebook holds, in its less usual forms."""

import numpy as np
import pandas as pd
import pytest

import svdlab
from svdlab.errors import InputError


def test_masked_cells_and_none_are_missing():
    for data in np.ma.masked_equal([[1, 2], [3, -999], [5, 7]], -999), [[1, 2], [3, None], [5, 7]]:
        with pytest.raises(InputError, match=r"row 2, column 2 is empty"):
            svdlab.decompose(data)
    with pytest.raises(InputError, match="masked"):
        svdlab.svd(np.ma.masked_equal([[1, 2], [3, -999]], -999))


def test_rows_of_unequal_length_are_refused():
    with pytest.raises(InputError, match="equally long"):
        svdlab.decompose([[1, 2], [3]])


def test_an_added_series_replaces_no_document_by_its_row_numbers():
    index = svdlab.SearchIndex.build(pd.Series(["Bees make honey.", "Glaciers carve valleys."]))
    assert index.add(pd.Series(["Stars shine."])).search("honey")["id"].tolist() == ["0"]


def test_columns_with_numbers_for_names_may_come_in_any_order():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 4)))
    model = svdlab.PCA(2).fit(frame)
    np.testing.assert_array_equal(model.transform(frame[[3, 2, 1, 0]]), model.transform(frame))


CELLS = pd.DataFrame({"a": [1.0, 2, 4, 3], "b": [2.0, 7, 1, 5]})


@pytest.mark.parametrize(
    "frame",
    [
        CELLS > 2,
        CELLS * 1j,
        CELLS.astype(pd.SparseDtype(float)),
        CELLS.set_axis(["a", "a"], axis=1),
        CELLS.set_axis(pd.cut([1, 2, 3, 4], 4)),
        CELLS.set_axis(pd.MultiIndex.from_product([[1, 2], [1, 2]])),
    ],
)
def test_any_frame_of_numbers_is_a_matrix(frame):
    np.testing.assert_allclose(svdlab.decompose(frame).s, np.linalg.svd(frame.to_numpy(complex))[1])


@pytest.mark.filterwarnings("ignore::svdlab.errors.InputNote")
def test_a_frame_in_another_order_keeps_its_labels():
    frame = pd.DataFrame([[1, 2], [2, np.nan], [3, 6]], [7, 3, 5])
    filled = svdlab.complete(frame).matrix
    assert filled.mask(frame.isna()).equals(frame.astype(float))
    with pytest.raises(InputError, match="different orders"):
        svdlab.solve(CELLS, CELLS["a"][::-1])


def test_truncated_svd_takes_a_files_columns_by_name(tmp_path):
    CELLS.to_csv(first := tmp_path / "1.csv", index=False)
    CELLS[["b", "a"]].to_csv(second := tmp_path / "2.csv", index=False)
    model = svdlab.TruncatedSVD(1).fit(first)
    np.testing.assert_allclose(model.transform(second), CELLS @ model.components_.T)


def test_options_are_taken_as_meant_or_refused(tmp_path):
    (path := tmp_path / "t.csv").write_text("ab;a;b\n1,5;2;3\n3;4;1\n")
    table = svdlab.read_observations(path, columns="ab", separator="semicolon", decimal="comma")
    assert table.to_dict("list") == {"ab": [1.5, 3]}
    for wrong, cause in ({"header": 0}, "True or False"), ({"label": "AB"}, "no column “AB”"):
        with pytest.raises(InputError, match=cause):
            svdlab.read_observations(path, **wrong)


def test_a_stock_table_is_read_by_its_words_whatever_their_heading(tmp_path):
    (stock := tmp_path / "s.csv").write_text("product_id,status\n101,out of stock\n102,in stock\n")
    orders = pd.DataFrame({"user": list("aaabbbcc"), "item": [100, 101, 102, 100, 101, 102, 100, 101]})
    assert svdlab.Recommender().fit(orders).recommend(items=["100"], stock=stock)["item"].tolist() == ["102"]


@pytest.mark.filterwarnings("ignore::svdlab.errors.InputNote")
def test_a_column_of_names_labels_the_completed_rows():
    frame = pd.DataFrame({"town": ["Ulm", "Hof", "Aue"], "a": [1, 2, 3], "b": [2, np.nan, 6]})
    assert list(svdlab.complete(frame).matrix.index) == ["Ulm", "Hof", "Aue"]
