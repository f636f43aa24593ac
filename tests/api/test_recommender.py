"""A shop's use of the recommender: rules, baskets, similar items, and finding items."""

import pandas as pd
import pytest

import svdlab
from svdlab.errors import InputError, InputNote
from svdlab.formats.source import Source
from svdlab.jobs.recommender import finding, fitting
from svdlab.samples.ratings import GROCERIES

pytestmark = pytest.mark.filterwarnings("ignore::svdlab.errors.InputNote")

LINES = pd.read_csv(GROCERIES.source.open())
STAPLES = set(LINES.query("category == 'Staples'")["product"])
UNWANTED = ["Toilet paper", "Milk", "Cat food"]


@pytest.fixture(scope="module")
def model():
    return svdlab.Recommender().fit(LINES.assign(stock=LINES["product"].isin(UNWANTED).map({True: "no", False: "7"})))


def listed(model, **rules):
    """All that any kind of list holds, each of which must be full."""
    top, similar = model.recommend(repeats=True, **rules), model.similar(**rules)
    basket = model.recommend(items=["Flour", "Cat litter"], **rules)
    assert (len(top), len(similar), len(basket)) == (4000, 10 * LINES["product"].nunique(), 10)
    return {*top["item"], *similar["similar"], *basket["item"]}


def test_rules_hold_and_lists_stay_full(model):
    assert listed(model) >= {*STAPLES, *UNWANTED}
    assert listed(model, exclude_category="staples").isdisjoint(STAPLES)
    for rule in {"exclude_item": UNWANTED}, {"exclude": UNWANTED}, {"in_stock": True}:
        assert listed(model, **rule).isdisjoint(UNWANTED)


@pytest.mark.parametrize(
    "text",
    [
        "Toilet paper\nMilk\nCat food\n",
        "sku\nToilet paper\nMilk\nCat food\n",
        "toilet paper\r\nMILK\r\nCat food \r\n",
        "Reason;Product\nBread;Toilet paper\nrecalled;Milk\n;Cat food\n",
        "Toilet paper,Milk,Cat food\n",
    ],
)
def test_a_table_of_what_to_exclude(model, tmp_path, text):
    (path := tmp_path / "out.csv").write_text(text)
    found = model.recommend("Shopper 1", 1000, repeats=True, exclude=path)
    assert set(LINES["product"]).difference(found["item"]) == set(UNWANTED)


@pytest.mark.parametrize(
    "text",
    [
        "product\nMilk\nCat food\n",
        "product,in stock\nMilk,yes\nEggs,no\nCat food,Yes\nBread,\n",
        "Artikel;Menge\nMilk;0\nMilk;2,5\nEggs;-1\nCat food;3\n",
        "Milk,3\nEggs,0\nCat food,1\n",
    ],
)
def test_a_table_of_stock(model, tmp_path, text):
    (path := tmp_path / "stock.csv").write_text(text)
    assert set(model.recommend("nobody", stock=path)["item"]) == {"Milk", "Cat food"}


def test_items_and_categories_in_one_table(model):
    table = pd.DataFrame({"product": ["Flour", None], "category": ["Baking", "Staples"]})
    found = model.recommend("nobody", 1000, exclude=table)
    assert set(LINES["product"]).difference(found["item"]) == {"Flour", *STAPLES}


def test_a_rule_that_cannot_hold_is_not_passed_over(model):
    with pytest.warns(InputNote, match="does not have: “Mlik”"):
        model.recommend("Shopper 1", exclude=["Mlik", "Eggs"])
    for rule, cause in [
        ({"exclude": ["Mlik"]}, "names no item"),
        ({"exclude_category": "Pet"}, "choose from “Pets”"),
        ({"stock": pd.DataFrame({"product": ["Milk"], "stock": ["soon"]})}, "“soon” cannot be read"),
        ({"stock": pd.DataFrame({"product": ["Milk"], "stock": [0]})}, "leave no item"),
    ]:
        with pytest.raises(InputError, match=cause):
            model.recommend(**rule)


def test_repeats_only_on_request(model):
    had = LINES.rename(columns={"customer": "user", "product": "item"})[["user", "item"]]
    assert model.recommend().merge(had).empty
    again = model.recommend(repeats=True, explain=True)
    assert list(again) == ["user", "item", "rank", "why"]
    assert set(again.merge(had)["why"].str[:19]) == {"You chose it before"}


def test_bought_together_goes_by_orders():
    """Everybody has all four products, so only the orders tell the pairs."""
    pairs = [("1", "Gin"), ("2", "Tonic")], [("3", "Nails"), ("4", "Hammer")]
    rows = [(2 * user + at, user, *item) for user in range(5) for at in (0, 1) for item in pairs[at]]
    model = svdlab.Recommender().fit(pd.DataFrame(rows, columns=["order", "customer", "sku", "product name"]))
    found = model.similar(n=1, explain=True)
    assert list(found) == ["item", "similar", "rank", "score", "title", "similar_title", "why"]
    assert list(found["similar_title"]) == ["Tonic", "Gin", "Hammer", "Nails"]
    assert set(found["why"]) == {"Bought together in 5 orders"}
    assert model.recommend(items="hammer", n=1, explain=True).iloc[0][["item", "why"]].tolist() == [
        "3",
        "Goes with Hammer",
    ]


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("The Matrix", "Matrix, The (1999)"),
        ("godfather the", "Godfather, The (1972)"),
        ("Leon", "Léon (1994)"),
        ("oceans 11", "Ocean's 11 (1960)"),
        ("千寻", "千与千寻"),
        ("12000", "Film 12000"),
    ],
)
def test_finding_an_item_by_its_words(films, query, title):
    assert films.titles[finding.search(films, query)[0]] == title


def test_words_that_fit_several_items_are_asked_about(films):
    assert list(films.items[finding.items_called(films, ["Matrix, The (1999)", "2, léon 1994"])]) == ["1", "2", "5"]
    with pytest.raises(InputError, match="may be “Matrix, The"):
        finding.items_called(films, ["matrix"])


@pytest.fixture(scope="module")
def films():
    titles = [
        "Matrix Reloaded, The (2003)",
        "Matrix, The (1999)",
        "Godfather: Part II, The (1974)",
        "Godfather, The (1972)",
    ]
    titles += [
        "Napoleon (1927)",
        "Léon (1994)",
        "Ocean's 11 (1960)",
        "千与千寻",
        *(f"Film {n}" for n in range(8, 12001)),
    ]
    table = pd.DataFrame({"user": "a", "item": range(12001), "title": titles})
    return fitting.open_ratings(Source("films.csv", table.to_csv(index=False).encode()))


def test_lists_for_nobody_are_refused_and_one_user_in_two_spellings_is_one(model):
    for ask in model.recommend, model.similar:
        with pytest.raises(InputError, match="at least one user or item"):
            ask([])
    assert len(model.recommend(["Shopper 1", "Shopper  1"])) == 10
