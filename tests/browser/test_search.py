import io

import pandas as pd
from playwright.sync_api import expect

from tests.authoring import docx, pdf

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
    assert not visitor.errors
