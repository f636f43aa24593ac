import io

from PIL import Image
from playwright.sync_api import expect

from tests.filming import crossing, decoded, distance, encoded, scenery

PLAYING = "() => [...document.querySelectorAll('video')].some(v => v.currentTime > 0.3 && v.videoWidth === %d)"


def test_upload_play_the_export_and_download(visit):
    visitor = visit("background")
    visitor.upload({"square.mp4": encoded(crossing(40, 200, 150)[0])})
    visitor.sees("40 in 1.6 s")
    assert distance(Image.open(io.BytesIO(visitor.download("Clean background"))), scenery(200, 150)) < 3
    visitor.click("Make it", "button")
    visitor.page.locator("video").scroll_into_view_if_needed()
    visitor.page.wait_for_function(PLAYING % 200)
    assert decoded(visitor.download("Foreground video"))[0].shape == (40, 150, 200, 3)
    assert not visitor.errors


def test_every_tab_and_method_opens(visit):
    visitor = visit("background")
    visitor.click("Play")
    visitor.page.wait_for_function(PLAYING % 720)
    visitor.click("Singular vectors")
    visitor.sees("Right singular vectors")
    visitor.click("The matrix")
    visitor.click("Textbook", "radio")
    visitor.sees("Its part of rank 1")
    visitor.slide("Rank k", 1)
    visitor.sees("Its part of rank 2")
    visitor.click("Robust PCA", "radio")
    expect(visitor.figure("Working size")).to_have_text("174 × 116")
    assert not visitor.errors


def test_a_click_on_the_motion_curve_jumps_there(visit):
    visitor = visit("background")
    point = visitor.page.locator(".js-plotly-plot").first.locator(".scatterlayer .point").nth(10)
    point.scroll_into_view_if_needed()
    point.hover(force=True)
    expect(visitor.page.locator(".hovertext")).to_be_visible()
    visitor.page.mouse.down()
    visitor.page.mouse.up()
    visitor.sees("0.40 s")
    expect(visitor.page.get_by_role("slider", name="Frame")).to_have_value("10")


def test_a_moving_camera_and_a_bad_file_are_named(visit):
    visitor = visit("background")
    visitor.upload({"pan.mp4": encoded([scenery(320, 240)[60:180, left : left + 160] for left in range(0, 90, 3)])})
    visitor.sees("The camera moves")
    visitor.select("Or try a sample", "Six photos")
    visitor.sees("6 in 6.0 s")
    visitor.upload({"list.mp4": b"ffconcat version 1.0\nfile pan.mp4\n"})
    visitor.sees("list.mp4 cannot be read")


def test_a_second_video_is_shown_and_a_large_one_makes_its_background_with_progress(visit):
    visitor = visit("background")
    visitor.upload({"first.mp4": encoded(crossing()[0])})
    visitor.upload({"second.mp4": encoded([scenery(1920, 1080)] * 100, preset="ultrafast", qp="15")})
    visitor.sees("100 in 4.0 s")
    visitor.click("Make it", "button")
    assert distance(Image.open(io.BytesIO(visitor.download("Clean background"))), scenery(1920, 1080)) < 3
    visitor.select("Clip", "first.mp4")
    visitor.sees("30 in 1.2 s")
    assert not visitor.errors
