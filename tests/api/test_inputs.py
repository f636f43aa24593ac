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


def test_a_stock_table_is_read_by_its_words_whatever_their_heading(tmp_path):
    (stock := tmp_path / "s.csv").write_text("product_id,status\n101,out of stock\n102,in stock\n")
    orders = pd.DataFrame({"user": list("aaabbbcc"), "item": [100, 101, 102, 100, 101, 102, 100, 101]})
    assert svdlab.Recommender().fit(orders).recommend(items=["100"], stock=stock)["item"].tolist() == ["102"]
