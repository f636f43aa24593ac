import io

import pandas as pd
from playwright.sync_api import expect

from tests.authoring import docx, long_pdf, pdf

TAG = "<img src='https://example.org/a.png'> ![x](https://example.org/b.png)"
TABS = "LSI and term matching", "More like this", "Related terms", "Topics", "Map", "Evaluation"


def ask(visitor, text):
    box = visitor.page.get_by_role("textbox", name="Search for")
    box.fill(text)
    box.press("Enter")
    visitor.settle()
    return visitor.page.locator("li.hit").first


def test_a_pdf_a_docx_and_gbk_text_are_found_and_the_index_comes_back(visit):
    visitor = visit("search")
    visitor.sees("Shares no word with the query")
    visitor.upload(
        {
            "engines.pdf": pdf("A turbo-", "charger raises the power."),
            "bread.docx": docx("Yeast makes dough rise.", f"Baked {TAG}"),
            "感冒.txt": "患者出现发热和咳嗽的症状，医生诊断为呼吸道感染。".encode("gbk"),
            "locked.pdf": pdf("secret", locked=True),
        }
    )
    visitor.sees("has a password")
    for text, name, marked in ("turbochargers", "engines.pdf", "turbocharger"), ("咳嗽", "感冒.txt", "咳嗽"):
        hit = ask(visitor, text)
        expect(hit).to_contain_text(name)
        expect(hit.locator("mark")).to_have_text(marked)
    expect(ask(visitor, "baking zzyzx")).to_contain_text(TAG)
    visitor.sees("In no document: zzyzx")
    assert "baking" not in visitor.page.url
    assert pd.read_csv(io.BytesIO(visitor.download("Hits")))["id"].tolist() == ["bread.docx"]

    later = visit("search")
    later.upload({"saved.npz": visitor.download("Index")})
    expect(ask(later, "dough")).to_contain_text("bread.docx")
    later.upload({"bees.txt": b"Bees make honey."})
    expect(ask(later, "honey")).to_contain_text("bees.txt")
    expect(ask(later, "dough")).to_contain_text("bread.docx")
    later.click("bread.docx", "button")
    expect(later.page.locator(".reader")).to_contain_text(TAG)


def test_a_sentence_on_page_30_is_found_and_read_there(visit):
    paper = long_pdf(p30="Zeppelins need a mooring mast.", p35="Each mooring mast is tall.")
    visitor = visit("search")
    visitor.upload({"paper.pdf": paper, "ships.txt": b"A ship has a mast, and a mooring by the river."})
    ask(visitor, "zepelins")
    visitor.click("zeppelins", "button")
    expect(visitor.page.locator("li.hit").first).to_contain_text("paper.pdf, page 30")
    ask(visitor, 'zeppelin "mooring mast"')
    expect(visitor.page.locator("li.hit")).to_have_count(1)

    visitor.click("paper.pdf, page 30", "button")
    reader = visitor.page.locator(".reader")
    expect(reader.get_by_alt_text("Page 30")).to_be_visible()
    expect(reader.locator("mark.current")).to_be_in_viewport()
    assert visitor.download("Original") == paper
    visitor.click("Next match", "button")
    expect(reader.get_by_alt_text("Page 35")).to_be_visible()
    visitor.click("Previous match", "button")
    visitor.page.get_by_text("Text only").click()
    expect(reader).to_contain_text("Zeppelins need a mooring mast.")
    expect(reader.locator("mark.current")).to_have_text("mooring mast")
    visitor.click("Back to the hits", "button")
    expect(reader).to_have_count(0)
    expect(visitor.page.get_by_role("textbox", name="Search for")).to_have_value('zeppelin "mooring mast"')

    ask(visitor, "ship")
    visitor.click("ships.txt", "button")
    visitor.click("More like this", "button")
    visitor.click("Hits")
    ask(visitor, "zeppelin")
    visitor.click("More like this")
    expect(visitor.page.get_by_role("combobox", name="Document")).to_have_value("ships.txt")
    expect(visitor.page.locator("li.hit:visible")).to_contain_text("paper.pdf")
    assert not visitor.errors


def test_the_textbooks_matrix_in_every_tab_and_its_evaluation(visit):
    visitor = visit("search")
    visitor.select("Or try a sample", "Chinese terms")
    expect(visitor.page.locator("li.hit").nth(2)).to_contain_text("d7 score 0.905")
    visitor.select("Method", "Pivoted QR")
    expect(visitor.page.locator("li.hit").nth(2)).to_contain_text("d1 score 0.886")
    for tab in TABS:
        visitor.click(tab)
        assert not visitor.errors
    visitor.upload({"queries.txt": "发热 高烧\n颈椎".encode()}, uploader=1)
    visitor.upload({"qrels.txt": b"1 0 d2 1\n1 0 d7 1\n2 0 d5 1\n"}, uploader=2)
    visitor.sees("MAP against rank")
    visitor.sees("Means over 2 queries")


def test_a_table_of_texts(visit):
    visitor = visit("search")
    visitor.upload({"reviews.csv": b"id,review,stars\n007,The tide was high,5\n7,The bread was dry,2\n"})
    expect(ask(visitor, "tides")).to_contain_text("007 score")
    visitor.select("Filter by a column", "stars")
    visitor.select("Values to keep", "2")
    visitor.sees("No hits")
    assert "stars" not in visitor.page.url
    assert not visitor.errors
