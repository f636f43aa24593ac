import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from skimage import data

from svdlab.formats.source import Source
from svdlab.formats.svdz import read_svdz


def photo(width=213, height=157):
    buffer = io.BytesIO()
    Image.fromarray(data.chelsea()).resize((width, height)).save(buffer, "PNG")
    return buffer.getvalue()


def test_upload_change_the_rank_and_download(visit):
    visitor = visit("compress")
    visitor.upload({"cat.png": photo()})
    visitor.sees("213 × 157")
    visitor.page.get_by_role("slider", name="Rank k").press("Home")
    visitor.slide("Rank k", 4)
    visitor.sees("Numbers at rank 5")

    original = np.asarray(Image.open(io.BytesIO(photo())), float).transpose(2, 0, 1)
    u, s, vt = np.linalg.svd(original, full_matrices=False)
    best = ((u[..., :5] * s[:, None, :5]) @ vt[:, :5]).transpose(1, 2, 0).clip(0, 255)
    assert np.abs(np.asarray(Image.open(io.BytesIO(visitor.download("PNG")))) - best).max() < 0.51

    packed = visitor.download(".svdz")
    assert np.abs(read_svdz(Source("cat.svdz", packed)).pixels - best).mean() < 3
    visitor.upload({"cat.svdz": packed})
    visitor.sees("Bits a pixel")


def test_every_tab_and_rule_opens(visit):
    visitor = visit("compress")
    for tab, shown in {
        "1:1 crop": "From the left",
        "Error map and SSIM": "Black is exact",
        "Several ranks": "Rank 150",
        "Layers": "Sum of the first 5",
    }.items():
        visitor.click(tab)
        visitor.sees(shown)
    visitor.click("PSNR", "radio")
    expect(visitor.figure("PSNR")).to_contain_text("30.")
    visitor.click("Grey", "radio")
    visitor.click("Energy", "radio")
    assert not visitor.errors


def test_a_link_reopens_the_view(visit):
    visitor = visit("compress")
    visitor.select("Or try a sample", "Cat")
    visitor.page.get_by_role("slider", name="Rank k").press("Home")
    visitor.slide("Rank k", 2)
    visitor.sees("Numbers at rank 3")
    friend = visit("compress?" + visitor.page.url.split("?")[1])
    friend.sees("451 × 300")
    friend.sees("Numbers at rank 3")


def test_an_upload_survives_a_change_of_page_and_nobody_else_sees_it(visit):
    visitor = visit("compress")
    visitor.upload({"![a](marker.png) **b** www.example.org :red[c] :smile:.png": photo()})
    visitor.sees("213 × 157")
    visitor.click("Home", "link")
    visitor.click("Upload & Compress", "link")
    visitor.sees("213 × 157")
    caption = visitor.page.get_by_test_id("stCaptionContainer").filter(has_text="Using")
    assert "![a](marker.png) **b** www.example.org :red[c] :smile:.png" in caption.inner_text().replace("\u2060", "")
    assert caption.locator("a, img, strong").count() == 0
    visit("compress").sees("600 × 400")
    visitor.click("Remove", "button")
    visitor.sees("600 × 400")


def test_a_bad_file_is_named_and_the_page_recovers(visit):
    visitor = visit("compress")
    visitor.upload({"cut.png": photo()[:500]})
    visitor.sees("cut.png cannot be read")
    visitor.select("Or try a sample", "Rocket")
    visitor.sees("640 × 427")
    assert not visitor.errors
