import base64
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
    visitor.sees("Stored numbers at rank 5")

    original = np.asarray(Image.open(io.BytesIO(photo())), float).transpose(2, 0, 1)
    u, s, vt = np.linalg.svd(original, full_matrices=False)
    best = ((u[..., :5] * s[:, None, :5]) @ vt[:, :5]).transpose(1, 2, 0).clip(0, 255)
    assert np.abs(np.asarray(Image.open(io.BytesIO(visitor.download("PNG")))) - best).max() < 0.51

    packed = visitor.download(".svdz")
    assert np.abs(read_svdz(Source("cat.svdz", packed)).pixels - best).mean() < 3
    visitor.upload({"cat.svdz": packed})
    visitor.sees("Bits a pixel")


def preview(visitor, rank):
    canvas = visitor.page.locator(f'canvas[data-rank="{rank}"]')
    address = canvas.evaluate("canvas => canvas.toDataURL()")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).convert("RGB"), int)


def test_all_follows_the_held_slider_without_the_server_and_agrees_with_it_on_release(visit):
    visitor = visit("compress")
    page, before = visitor.page, preview(visitor, 20)
    box = page.get_by_role("slider", name="Rank k").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, middle := box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"], middle, steps=5)
    held = preview(visitor, 1)
    assert np.abs(held - before).mean() > 10
    expect(page.locator('[data-forecast="Stored numbers at rank 1"]')).to_be_visible()
    expect(page.locator(".annotation-text")).to_have_text([" k = 1"] * 3)
    assert "rank=" not in page.url

    page.mouse.up()
    visitor.settle()
    expect(page.locator("[data-forecast]")).to_have_count(0)
    assert "compress_rank=1" in page.url
    assert np.abs(np.asarray(Image.open(io.BytesIO(visitor.download("PNG")))) - held).max() <= 1


def test_play_runs_up_from_rank_one_and_a_touch_sets_the_rank(visit):
    visitor = visit("compress?compress_rank=150", has_touch=True)
    visitor.click("Grey", "radio")
    visitor.page.get_by_role("button", name="Play").click()
    visitor.page.get_by_role("button", name="Pause").click()
    visitor.settle()
    assert int(visitor.page.get_by_role("spinbutton", name="Rank, up to").input_value()) < 150
    slider = visitor.page.get_by_role("slider", name="Rank k")
    slider.tap(position={"x": slider.bounding_box()["width"] - 2, "y": 15})
    visitor.sees("Stored numbers at rank 400")
    assert (
        np.abs(np.asarray(Image.open(io.BytesIO(visitor.download("PNG")))) - preview(visitor, 400)[..., 0]).max() <= 1
    )


def test_every_tab_and_rule_opens(visit):
    visitor = visit("compress")
    for tab, shown in {
        "1:1 crop": "From the left",
        "Error map and SSIM": "Black is exact",
        "Several ranks": "Rank 50,",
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
    visitor.sees("Stored numbers at rank 3")
    friend = visit("compress?" + visitor.page.url.split("?")[1])
    friend.sees("451 × 300")
    friend.sees("Stored numbers at rank 3")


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
