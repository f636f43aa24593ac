import io
from urllib.parse import urlencode

import pandas as pd
from playwright.sync_api import expect

from svdlab.samples.ratings import FILMS, GROCERIES

TAG = "![x](https://example.org/x.png)"


def test_from_upload_to_a_new_users_list_and_a_saved_model(visit):
    ratings = pd.read_csv(FILMS.source.open()).query("user <= 200")
    favourite = ratings["film"].mode()[0]
    visitor = visit("recommender")
    visitor.upload({"mine.csv": ratings.replace(favourite, TAG).to_csv(index=False, sep=";").encode()})
    expect(visitor.figure("Users")).to_have_text("200")

    visitor.click("Be a new user")
    visitor.sees("these are the most popular")
    visitor.select("Items to rate", TAG)
    visitor.page.keyboard.press("Escape")
    visitor.sees("made from your choices")
    own = pd.read_csv(io.BytesIO(visitor.download("Your list")))
    assert own["item"][0].split()[0] == favourite.split()[0]
    assert own["why"][0] == f"Because you liked {TAG}"
    reasons = visitor.page.get_by_text("Because you liked")
    expect(reasons.first).to_be_visible()
    visitor.page.get_by_role("slider").last.press("Home")
    expect(reasons).to_have_count(0)
    visitor.settle()
    assert pd.read_csv(io.BytesIO(visitor.download("Your list")))["rating"].mean() < own["rating"].mean()

    for tab in "Similar items", "Evaluate":
        visitor.click(tab)
        assert not visitor.errors
    lists = visitor.download("Everyone's lists")
    assert len(pd.read_csv(io.BytesIO(lists))) == 2000
    visitor.upload({"saved.npz": visitor.download("Model")})
    visitor.sees("A saved model")
    assert visitor.download("Everyone's lists") == lists


def test_the_textbooks_numbers_from_a_link(visit):
    settings = {"recommender_sample": "Textbook dishes, 11 × 11", "recommender_method": "svd-space"}
    visitor = visit(f"recommender?{urlencode(settings)}")
    lists = pd.read_csv(io.BytesIO(visitor.download("Everyone's lists")), index_col=["user", "item"])
    assert lists["rating"][3, 6] == 2.942372
    for method in "Item-based", "Mean plus biases", "Popularity":
        visitor.select("Method", method)
        assert not visitor.errors


def test_clicks_and_a_user_who_has_everything(visit):
    visitor = visit("recommender")
    visitor.upload({"clicks.csv": b"a,b\nu1,tea\nu1,jam\nu2,tea\n"})
    visitor.sees("had every item")
    visitor.page.get_by_text("Layout and columns").click()
    visitor.select("User column", "b")
    visitor.sees("user “b”, item “a”")
    visitor.click("Similar items")
    assert not visitor.errors


def test_item_names_do_not_pass_to_other_ratings(visit):
    visitor, ratings = visit("recommender"), b"user,item,rating\na,1,5\nb,2,4\n"
    visitor.upload({"films.csv": ratings})
    visitor.page.get_by_text("Item names").click()
    visitor.upload({"names.csv": b"id,title\n1,Alien\n2,Heat\n"}, uploader=3)
    assert b"Heat" in visitor.download("Everyone's lists")
    visitor.upload({"books.csv": ratings + b"c,1,3\n"})
    expect(visitor.figure("Users")).to_have_text("3")
    assert b"Heat" not in visitor.download("Everyone's lists")


def test_slow_work_is_not_started_unasked(visit):
    rows = "".join(f"{row % 15_000},{row % 7001},{row % 4 + 1}\n" for row in range(30_000))
    visitor = visit(f"recommender?{urlencode({'recommender_method': 'item-based'})}")
    visitor.upload({"wide.csv": f"user,item,rating\n{rows}".encode()})
    visitor.sees("Everyone's lists would take minutes")
    visitor.click("Evaluate")
    visitor.sees("Include the textbook's methods")
    assert not visitor.errors


def test_from_an_order_export_to_similar_products_without_a_category(visit):
    lines = pd.read_csv(GROCERIES.source.open()).replace("Jalapeños", "Jalapeños, Green")
    lines["sku"] = pd.factorize(lines["product"])[0] + 500
    headings = ["Name", "Created at", "Email", "Lineitem name", "Lineitem quantity", "Category", "Lineitem sku"]
    visitor = visit("recommender")
    visitor.upload({"orders.csv": lines.set_axis(headings, axis=1).to_csv(index=False).encode()})
    expect(visitor.figure("Customers")).to_have_text("400")
    visitor.sees("the lists beat popularity")
    visitor.click("Allow repeats", "button")
    visitor.sees("You chose it before")
    assert "recommender_repeats=true" in visitor.page.url

    visitor.select("Leave out categories", "Staples")
    visitor.page.keyboard.press("Escape")
    visitor.sees("The rules leave out 8 of")
    visitor.click("Similar items")
    search(visitor, "Find an item", "green jalapenos")
    visitor.sees("Bought with Jalapeños, Green")
    similar = pd.read_csv(io.BytesIO(visitor.download("Similar items")))
    categories = lines.groupby("product")["category"].first()
    assert similar.groupby("item").size().to_dict() == dict.fromkeys(lines["sku"], 10)
    assert "Staples" not in set(similar["similar_title"].map(categories))
    assert categories[similar.query("title == 'Flour'")["similar_title"].iloc[0]] == "Baking"
    assert "Staples" not in visitor.page.url

    visitor.click("For a basket")
    for words, name in ("flour", "Flour"), ("litter cat", "Cat litter"):
        search(visitor, "Search all items", words)
        visitor.select("Items in the basket", name)
        visitor.page.keyboard.press("Escape")
    basket = pd.read_csv(io.BytesIO(visitor.download("Your list")))
    assert set(basket["title"].map(categories)) == {"Baking", "Pets"}
    assert not visitor.errors


def search(visitor, label, words):
    box = visitor.page.get_by_role("textbox", name=label).locator("visible=true")
    box.fill(words)
    box.press("Enter")
    visitor.settle()
