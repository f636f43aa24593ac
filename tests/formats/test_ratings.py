import gzip
import io
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

from svdlab.errors import AmbiguousInput, InputError, LimitError
from svdlab.formats.limits import Limits
from svdlab.formats.ratings.arrangement import RatingColumns
from svdlab.formats.source import Source
from svdlab.formats.tables import TableOptions
from svdlab.jobs.recommender.fitting import open_ratings
from svdlab.samples import textbook
from tests.authoring import zipped

RNG = np.random.default_rng(0)
USERS, ITEMS = np.divmod(RNG.choice(30 * 40, 400, replace=False), 40)
CLEAN = pd.DataFrame({"user": USERS + 1, "item": ITEMS + 101, "rating": RNG.integers(1, 11, 400) / 2})
STAMPED = CLEAN.assign(timestamp=978300760 + np.arange(400))
GRID = CLEAN.pivot(index="user", columns="item", values="rating")


def opened(content, name="r.csv", options=TableOptions(), names=None, **overrides):  # noqa: B008
    source = Source(name, content.encode() if isinstance(content, str) else content)
    return open_ratings(source, options, RatingColumns(**overrides), names)


def triples(data):
    cells = data.ratings.matrix.tocoo()
    return set(zip(data.users[cells.row], data.items[cells.col], cells.data, strict=True))


def csv(frame, names=None, **style):
    return (frame.set_axis(names.split(","), axis=1) if names else frame).to_csv(**{"index": False, **style})


def workbook(frame):
    frame.to_excel(file := io.BytesIO(), index=False)
    return file.getvalue()


SAME = {
    "u.data": csv(STAMPED, sep="\t", header=False),
    "ratings.dat": csv(STAMPED, header=False).replace(",", "::"),
    "spaces": csv(CLEAN, sep=" ", header=False),
    "decimal commas": csv(CLEAN, sep=";", decimal=",", header=False),
    "time before rating": csv(STAMPED.iloc[:, [0, 1, 3, 2]], header=False),
    "rating first": csv(CLEAN.iloc[:, [2, 0, 1]], header=False),
    "rating second": csv(CLEAN.iloc[:, [0, 2, 1]], header=False),
    "dates": csv(CLEAN.assign(day="2024-01-31"), header=False),
    "date first": csv(CLEAN.assign(day="2024-01-31").iloc[:, [3, 0, 1, 2]], header=False),
    "unfamiliar ids": csv(CLEAN, "org_id,offer_id,mark"),
    "reordered": csv(CLEAN.iloc[::-1, [1, 2, 0]], "movieId,Rating,userId"),
    "row numbers": CLEAN.to_csv(),
    "german": csv(CLEAN, "Kunde,Artikel,Note", sep=";", decimal=","),
    "german with row numbers": csv(CLEAN, "Kunde,Artikel,Note", index=True),
    "books": csv(CLEAN, "User-ID,ISBN,Book-Rating"),
    "reviews": csv(STAMPED.assign(helpful=3), "reviewerID,asin,overall,unixReviewTime,helpful"),
    "extras": csv(CLEAN.assign(a="x", b=9.5, c=7).iloc[:, ::-1], "review_id,price,user_name,stars,business_id,userId"),
    "workbook": workbook(STAMPED),
    "parquet": STAMPED.to_parquet(),
    "grid": GRID.to_csv(),
    "grid of zeros": GRID.fillna(0).to_csv(),
    "grid with a blank corner": GRID.rename_axis(None).to_csv(),
    "grid with decimal commas": GRID.to_csv(sep=";", decimal=","),
    "grid in a workbook": workbook(GRID.reset_index()),
}


@pytest.mark.parametrize("kind", SAME)
def test_the_same_ratings_however_saved(kind):
    data, clean = opened(SAME[kind]), opened(csv(CLEAN))
    assert triples(data) == {(str(user), str(item), rating) for user, item, rating in CLEAN.itertuples(index=False)}
    assert (data.ratings.matrix != clean.ratings.matrix).nnz == 0
    assert not data.ratings.are_counts


def test_a_grid_of_items_by_users():
    assert triples(opened(GRID.T.to_csv(), options=TableOptions(transpose=True))) == triples(opened(csv(CLEAN)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("user,item,rating\n007,1,0\n7,1,2\n", {("007", "1", 0), ("7", "1", 2)}),
        ("u1,tea,4\nu1,jam,2\nu2,tea,5\n", {("u1", "tea", 4), ("u1", "jam", 2), ("u2", "tea", 5)}),
        ("1,1,5\n1,2,3\n2,1,4\n", {("1", "1", 5), ("1", "2", 3), ("2", "1", 4)}),
        ("5,3,0\n0,0,1\n4,0,0\n", {("0", "0", 5), ("0", "1", 3), ("1", "2", 1), ("2", "0", 4)}),
        ("name,Tea,Book\nu1,0,4\nu2,5,0\n", {("u1", "Book", 4), ("u2", "Tea", 5)}),
        ("name,Tea,Jam\nu1,0,4\nu2,5,\n", {("u1", "Tea", 0), ("u1", "Jam", 4), ("u2", "Tea", 5)}),
        ("Tea,Jam\n0,4\n5,0\n", {("0", "Jam", 4), ("1", "Tea", 5)}),
        ("user,item,rating\na,x,1\na,x,2\n,x,3\nb,x,\n", {("a", "x", 2)}),
        ("user,item,rating,date\na,x,1,02/01/2021\na,x,2,25/12/2020\n", {("a", "x", 1)}),
        ("id,name,film,rating\n1,a,x,4\n2,a,y,3\n", {("a", "x", 4), ("a", "y", 3)}),
        ("user,item,liked\na,x,True\na,y,False\n", {("a", "x", 1), ("a", "y", 0)}),
        ("user,item,rating,timestamp\na,x,1,20\na,x,2,3\n", {("a", "x", 1)}),
    ],
)
def test_small_tables(text, expected):
    assert triples(opened(text)) == expected


@pytest.mark.parametrize("sample", [textbook.RATINGS_7X5, textbook.RATINGS_11X11], ids=lambda sample: sample.title)
def test_the_textbooks_grids(sample):
    grid = np.loadtxt(sample.source.open(), delimiter=",")
    scipy.io.mmwrite(file := io.BytesIO(), sparse.coo_array(grid), symmetry="general")
    for content in sample.source.read(), file.getvalue():
        assert np.array_equal(opened(content).ratings.matrix.toarray(), grid)


def test_a_zip_of_one_table_with_its_readme():
    data = opened(zipped({"u/mine.tsv": SAME["u.data"].encode(), "u/README.txt": b"About"}), "r.zip")
    assert triples(data) == triples(opened(csv(CLEAN)))
    assert not data.notes


def test_a_guess_is_said_and_can_be_overruled():
    assert "If it is a grid" in opened("1,1,5\n1,2,3\n2,1,4\n").notes[0]
    assert "month first" in opened("user,item,rating,date\na,x,1,02/01/2021\n").notes[0]
    assert opened("1,1,5\n1,2,3\n2,1,4\n", layout="grid").ratings.matrix.nnz == 9
    assert triples(opened("a,b,c,d\n4,x,9,007\n", user="4", item="B", rating="a")) == {("007", "x", 4)}


@pytest.mark.parametrize(
    "text",
    [
        "user,item\na,x\na,x\nb,y\n",
        "user,item,timestamp,price\na,x,1,9\na,x,2,9\nb,y,3,5\n",
        "InvoiceNo,StockCode,Quantity,CustomerID\n1,x,2,a\n2,y,1,b\n3,y,-1,c\n",
        "user_id,song_id,play_count\na,x,2\nb,y,1\n",
        "Name,Email,Total,Lineitem quantity,Lineitem name\n#1,a,9,2,x\n#2,b,5,1,y\n",
        "Datum;Kunde;Artikel;Menge\n01.02.2024;a;x;1\n02.02.2024;a;x;1\n02.02.2024;b;y;1\n",
    ],
)
def test_purchases_and_plays_are_counts(text):
    assert triples(data := opened(text)) == {("a", "x", 2), ("b", "y", 1)}
    assert data.ratings.are_counts


def test_unnamed_values_with_a_long_tail_are_counts():
    text = csv(CLEAN.assign(rating=np.ceil(RNG.lognormal(3, 1.5, 400))), header=False)
    assert opened(text).ratings.are_counts
    assert not opened(text, meaning="ratings").ratings.are_counts


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("user,item,rating\na,x,4\nb,x,5\nc,x,fuor\n", "“fuor” at row 4"),
        ("11,12,4\n11,13,5\n12,13,3\n13,14,4x4\n", "“4x4” at row 4"),
        ("user,item,food,service\na,x,4,1\nb,x,5,2\n", "“food”, “service” may hold the ratings"),
        ("0,0,0,0,0\n0,0,0,0,0\n", "holds no ratings"),
        ("1\n2\n3\n", "one column"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        opened(text)


def test_the_limit():
    with pytest.raises(LimitError, match="400 ratings"):
        open_ratings(Source("r.csv", csv(CLEAN).encode()), limits=replace(Limits(), ratings=399))


@pytest.mark.parametrize(
    ("ratings", "file", "text"),
    [
        ("ratings.csv", "movies.csv", 'movieId,title,genres\n101,"Amélie, Le (2001)",A|B\n102,Léon (1994),C\n'),
        ("ratings.dat", "movies.dat", "101::Amélie, Le (2001)::A|B\n102::Léon (1994)::C\n"),
        ("u.data", "u.item", "101|Amélie, Le (2001)|01-Jan-2001||0|1\n102|Léon (1994)|01-Jan-1994||1|0\n"),
    ],
)
def test_movielens_as_downloaded(ratings, file, text):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(f"ml/{ratings}", SAME.get(ratings, csv(STAMPED)))
        archive.writestr(f"ml/{file}", text.encode("cp1252"))
    assert list(opened(packed.getvalue(), "ml.zip").titles[:3]) == ["Amélie, Le (2001)", "Léon (1994)", "103"]


def test_titles_beside_the_ids():
    data = opened("userId,title,movieId,rating\na,Up,1,4\nb,Up,2,3\nb,It,3,3\n")
    assert list(data.labels) == ["Up [1]", "Up [2]", "It"]
    with pytest.raises(InputError, match="No id"):
        opened(csv(CLEAN), names=Source("n.csv", b"id,name\n1,Up\n2,It\n"))


ORDERS = pd.DataFrame(
    [(1001, "2025-03-01", "a", "x", 2), (1001, "2025-03-01", "a", "y", 1), (1002, "2025-03-02", "b", "y", 3)],
    columns=["Order", "Date", "Customer", "Product", "Qty"],
)
BOUGHT = {("a", "x", 2), ("a", "y", 1), ("b", "y", 3)}


@pytest.mark.parametrize(
    "headings",
    [
        "Order ID,Order Date,Customer ID,SKU,Quantity",
        "Name,Created at,Email,Lineitem name,Lineitem quantity",
        "Bestellnummer,Bestelldatum,Kundennummer,Artikelnummer,Menge",
        "Commande,Date,Client,Produit,Quantité",
        "Pedido,Fecha,Cliente,Producto,Cantidad",
        "订单号,下单时间,客户,商品名称,数量",
        "Заказ,Дата,Клиент,Товар,Количество",
    ],
)
def test_orders_in_the_common_languages(headings):
    data = opened(csv(ORDERS.set_axis(headings.split(","), axis=1).iloc[:, ::-1]))
    assert triples(data) == BOUGHT
    assert [data.found.order, data.found.time] == headings.split(",")[:2]
    assert data.ratings.baskets[0].toarray().tolist() == [[1, 1], [0, 1]]


def test_a_wide_export_with_a_sku_a_name_a_category_and_stock():
    wide = ORDERS.rename(columns={"Product": "Lineitem sku"}).assign(
        **{"Stock quantity": [0, 4, 4], "Lineitem name": ["Tea", "Jam", "Jam"], "Category": ["Drinks", "Food", "Food"]},
        **{f"Field {n}": n * 1.5 for n in range(70)},
        Discount=0.1,
    )
    assert triples(data := opened(csv(wide.iloc[:, ::-1]))) == BOUGHT
    assert [*data.titles, *data.categories, *data.stock] == ["Tea", "Jam", "Drinks", "Food", "0", "4"]


def test_orders_stand_for_customers_where_there_are_none():
    assert list(opened(csv(ORDERS.drop(columns="Customer").iloc[:, ::-1])).users) == ["1001", "1002"]


def test_an_order_number_is_not_taken_for_an_item_of_unfamiliar_heading():
    assert triples(opened(csv(ORDERS.rename(columns={"Product": "Ware"})))) == BOUGHT


def test_order_numbers_may_restart_with_each_customer():
    assert opened(csv(ORDERS.assign(Order=1))).ratings.baskets[0].shape[0] == 2


def test_returns_are_netted():
    data = opened(csv(ORDERS) + "1003,2025-03-03,a,x,-2\n1004,2025-03-03,b,y,-1\n")
    assert triples(data) == {("a", "y", 1), ("b", "y", 2)}
    assert data.ratings.repeat_share == 0 and "Returns" in data.notes[0]


@pytest.mark.parametrize("code", [99, -1])
def test_a_code_far_outside_the_scale_is_not_rated(code):
    stars = CLEAN.assign(rating=np.ceil(CLEAN["rating"]))
    data = opened(csv(stars.assign(rating=stars["rating"].mask(stars.index < 100, code))))
    assert triples(data) == triples(opened(csv(stars[100:])))
    assert "“not rated”" in data.notes[0]


def test_minus_one_within_the_scale_is_a_rating():
    assert opened(csv(CLEAN.assign(rating=np.arange(400) % 5 - 1))).ratings.matrix.nnz == 400


def test_a_pile_of_zeros_is_asked_about():
    text = csv(CLEAN.assign(rating=np.where(np.arange(400) % 2, 6 + np.arange(400) % 5, 0)))
    with pytest.raises(AmbiguousInput, match="--missing 0"):
        opened(text)
    assert opened(text, options=TableOptions(missing=("0",))).ratings.matrix.nnz == 200
    assert opened(text, meaning="ratings").ratings.matrix.nnz == 400


def test_one_id_however_it_is_spelled():
    data = opened("user,item,rating\n12000,Le\u0301on 2,1\n12000.0,jam,2\nb,L\u00e9on\u00a02,3\nB,jam,4\n")
    assert (set(data.users), set(data.items)) == ({"12000", "b", "B"}, {"Léon 2", "jam"})
    assert "only by case" in data.notes[0]


@pytest.mark.parametrize("products", ["products.csv", "a/Artikel.xlsx"])
def test_a_zip_of_orders_and_products(products):
    table = pd.DataFrame({"Price": [1, 2], "SKU": ["y", "x"], "Name": ["Jam", "Tea"], "Category": ["Food", "Drinks"]})
    files = {
        "customers.csv": b"Customer,Name\na,Ann\n",
        products: csv(table).encode() if products.endswith("csv") else workbook(table),
        "export 2025.csv": csv(ORDERS).encode(),
    }
    assert triples(data := opened(zipped(files), "shop.zip")) == BOUGHT
    assert [*data.titles, *data.categories] == ["Tea", "Jam", "Drinks", "Food"]
    with pytest.raises(InputError, match="more than one"):
        opened(zipped(files | {"export 2024.csv": csv(ORDERS).encode()}), "shop.zip")


BASKETS = [["whole milk", "bread", "tea"], ["tea"], ["bread", "jam"], ["jam", "tea", "bread", "eggs"], ["eggs", "tea"]]
PADDED = pd.DataFrame(basket + [""] * (4 - len(basket)) for basket in BASKETS)
BASKET_FILES = {
    "commas": "\n".join(map(",".join, BASKETS)),
    "commas and spaces": "\r\n".join(map(", ".join, BASKETS)),
    "tabs": "\n".join(map("\t".join, BASKETS)),
    "padded by a spreadsheet": csv(PADDED, header=False, sep=";"),
    "under headings": csv(PADDED, "Item 1,Item 2,Item 3,Item 4"),
    "after their numbers": PADDED.to_csv(header=False),
    "with a hint, a comment and empty lines": "sep=;\n# March\n" + "\n\n".join(map(";".join, BASKETS)),
    "under a title": "Orders of March\n\n" + "\n".join(map(",".join, BASKETS)),
    "under a title and headings": "Orders,March\n\n" + csv(PADDED, "Item 1,Item 2,Item 3,Item 4"),
    "after their numbers, under a title": "Orders of March,,,,\n" + PADDED.to_csv(header=False),
    "with gaps": csv(PADDED.iloc[:, ::-1], header=False),
    "UTF-16": "\n".join(map(",".join, BASKETS)).encode("utf-16"),
    "gzip": gzip.compress("\n".join(map(",".join, BASKETS)).encode()),
}


def baskets_of(data):
    return [set(data.items[row.indices]) for row in data.ratings.baskets[0]]


@pytest.mark.parametrize("kind", BASKET_FILES)
def test_baskets_one_to_a_line(kind):
    assert baskets_of(opened(BASKET_FILES[kind])) == list(map(set, BASKETS))


def test_baskets_of_numbers_and_of_one_size():
    assert baskets_of(opened("30 31 32 \n33 30 \n38 39 40 31 \n"))[1] == {"33", "30"}
    assert baskets_of(opened("tea,jam\njam,oil\n", layout="baskets")) == [{"tea", "jam"}, {"jam", "oil"}]


@pytest.mark.parametrize(
    ("title", "separator"), [("Groceries", ","), ("Sales, March\nShop 3", ","), ("All sales", " ")]
)
def test_a_title_above_many_baskets_is_named_and_left_out(title, separator):
    baskets = [[item.split()[-1] for item in basket] for basket in BASKETS * 5]
    text = "\n".join([title, "", *map(separator.join, baskets)])
    assert baskets_of(data := opened(text)) == list(map(set, baskets))
    assert title[:3] in data.notes[0]
    assert len(opened(text, options=TableOptions(skip_rows=0)).users) > len(baskets)


@pytest.mark.parametrize(("start", "copies"), [("# March\nolive oil\n", 1), ("caviar,champagne\n", 5)])
def test_a_first_line_that_may_be_a_title_or_a_rare_basket_is_asked_about(start, copies):
    text = start + "\n".join(map(",".join, BASKETS * copies))
    with pytest.raises(AmbiguousInput, match="in no other basket") as asked:
        opened(text)
    title, basket = (opened(text, options=TableOptions(**dict([way]))) for way in asked.value.readings.values())
    assert baskets_of(title) == baskets_of(basket)[1:] == list(map(set, BASKETS * copies))


@pytest.mark.parametrize(
    "text", ["oil\ntea,jam\njam\n", "olive oil\ntea,jam\nwhite rice\njam\n", "7\n" + "31,30\n30\n" * 20]
)
def test_a_first_basket_of_a_rare_item_is_no_title(text):
    assert len(opened(text, layout="baskets").users) == text.count("\n")


def answered(text, question, reading):
    with pytest.raises(AmbiguousInput, match=question) as asked:
        opened(text)
    option, value = next(way for words, way in asked.value.readings.items() if reading in words)
    return opened(text, **{option.removesuffix("_column"): value})


@pytest.mark.parametrize(
    "headings",
    [
        "N° commande,Date,Code client,Référence produit,Qté",
        "Nº Pedido,Fecha,Código Cliente,Código Producto,Cantidad",
        "订单编号,订单创建时间,买家会员名,商品标题,购买数量",
        "Receipt,Date,Email (Billing),Barcode,Qty",
    ],
)
def test_headings_as_shops_write_them(headings):
    assert triples(data := opened(csv(ORDERS, headings))) == BOUGHT
    assert data.found.order == headings.split(",")[0]


@pytest.mark.parametrize("extra", [{"Rate": 9.5}, {"SKU": None, "Customer ID": None}, {"Session ID": 5}])
def test_a_price_an_empty_column_or_a_session_takes_no_role(extra):
    assert triples(opened(csv(ORDERS.assign(**extra)))) == BOUGHT


def test_ids_stay_as_written_in_a_column_that_stands_in_for_an_empty_one():
    assert list(opened("Customer,Date,SKU,Barcode\n" + "a,2025-03-01,,007\n" * 3).items) == ["007"]


def test_an_unfamiliar_heading_among_several_is_asked_about():
    till = ORDERS.rename(columns={"Product": "Ware"}).assign(Cashier="Jo").iloc[:, [0, 1, 5, 2, 3, 4]]
    assert triples(answered(csv(till), "which column holds the items", "Ware")) == BOUGHT


def test_an_item_id_that_numbers_the_lines_is_asked_about():
    text = csv(CLEAN.assign(line=range(400)), "user,product_id,rating,item_id")
    assert triples(answered(text, "different in every row", "product_id")) == triples(opened(csv(CLEAN)))


def test_the_rows_of_an_anonymous_survey_stay_apart():
    survey = pd.DataFrame({"ID": [1, 2, 3], "Email": "anonymous", "Tea": [4, 5, 1], "Jam": [2, 3, 3], "Oil": 1})
    rows = answered(csv(survey), "which column", "a grid").ratings.matrix.toarray()
    assert rows.tolist() == [[2, 1, 4], [3, 1, 5], [3, 1, 1]]
    assert list(opened(csv(survey.assign(Email=list("abc")))).items) == ["Jam", "Oil", "Tea"]


def test_a_grid_whose_names_mostly_repeat_is_asked_about():
    text = "Date,Tea,Jam,Oil\n" + "1/2/2025,,4,1\n" * 3 + "1/2/2025,5,3,1\n"
    assert answered(text, "most rows repeat", "each row").ratings.matrix.shape == (4, 3)


def test_products_are_named_by_their_ids_where_their_skus_fit_no_item():
    names = Source("n.csv", b"ID,SKU,Name\n101,T-1,Tea\n102,J-1,Jam\n")
    assert list(opened(csv(CLEAN), names=names).titles[:2]) == ["Tea", "Jam"]


@pytest.mark.parametrize("guest", ["", "0", "Guest"])
def test_order_lines_with_no_customer_or_no_sku_are_kept(guest):
    lines = ["1,ann,T1,Tea", "1,,J1,Jam", "2,bob,,Tea", "2,bob,,Honey", *(f"{n},{guest},,Honey" for n in range(3, 10))]
    data = opened("\n".join(["Order ID,Customer ID,SKU,Product name,Quantity", *(f"{line},1" for line in lines)]))
    bought = {(user, item) for user, item, _ in triples(data)}
    guests = {(f"guest {n}", "Honey") for n in range(3, 10)}
    assert bought == {("ann", "T1"), ("ann", "J1"), ("bob", "T1"), ("bob", "Honey")} | guests
    assert list(data.labels) == ["Honey", "Jam", "Tea"]


def test_customer_0_stays_a_customer_and_a_line_of_an_unclear_order_is_skipped():
    data = opened("Order ID,Customer ID,SKU,Quantity\n1,0,a,1\n1,1,b,1\n1,,c,1\n2,0,b,1\n")
    assert list(data.users) == ["0", "1"] and "Skipped, with no user: 1 row." in data.notes


def test_an_item_is_in_stock_if_any_location_has_it():
    names = Source("stock.csv", b"sku,name,location,stock\na,Tea,North,3\na,Tea,South,0\nb,Jam,North,0\n")
    assert list(open_ratings(Source("orders.csv", b"user,item\n1,a\n2,b\n2,a\n"), names=names).stock) == ["3", "0"]


@pytest.mark.parametrize(
    ("headings", "line"),
    [
        ("user,movie,rate,views", "{user},{item},{stars},7"),
        ("user,title,rating,n_page", "{user},{item},{stars},{stars}00"),
        ("Timestamp,Name,Movie,Rating,Comment", "2025-03-01,{user},{item},{stars},fine"),
    ],
)
def test_a_further_column_takes_no_role_from_an_evident_list(headings, line):
    rated = {("ann", "Up", 5), ("ann", "Jaws", 2), ("bob", "Up", 3)}
    lines = [line.format(user=user, item=item, stars=stars) for user, item, stars in sorted(rated)]
    assert triples(opened("\n".join([headings, *lines]))) == rated


def test_row_numbers_before_order_lines_do_not_make_a_grid():
    lines = pd.DataFrame({"CustomerID": [7, 7, 7, 8, 8], "Description": list("abcab"), "Quantity": [1, 2, 1, 1, 3]})
    assert triples(opened(lines.to_csv())) == triples(opened(lines.to_csv(index=False)))
