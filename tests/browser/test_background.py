import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.filming import crossing, decoded, distance, encoded, picture, scenery

PLAYING = "() => [...document.querySelectorAll('video')].some(v => v.currentTime > 0.3 && v.videoWidth === %d)"


def test_upload_play_the_export_and_download(visit):
    visitor = visit("background")
    visitor.upload({"square.mp4": encoded(crossing(40, 200, 150)[0])})
    visitor.sees("40 in 1.6 s")
    assert distance(Image.open(io.BytesIO(visitor.download("Clean background"))), scenery(200, 150)) < 3
    visitor.click("Create video", "button")
    visitor.page.locator("video").last.scroll_into_view_if_needed()
    visitor.page.wait_for_function(PLAYING % 200)
    assert decoded(visitor.download("Foreground video"))[0].shape == (40, 150, 200, 3)
    assert not visitor.errors


def test_every_tab_and_method_opens(visit):
    visitor = visit("background")
    visitor.page.wait_for_function(PLAYING % 720)
    visitor.click("Singular vectors")
    visitor.sees("Right singular vectors")
    visitor.click("The matrix")
    visitor.click("Textbook", "radio")
    visitor.sees("Its part of rank 1")
    visitor.slide("Rank k", 1)
    visitor.sees("Its part of rank 2")
    visitor.click("Robust PCA", "radio")
    visitor.sees("Of its 20,184 rows")
    assert not visitor.errors


def test_a_click_on_the_motion_curve_jumps_there(visit):
    visitor = visit("background")
    visitor.click("Frame by frame")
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
    visitor.sees("The camera pans away")
    visitor.select("Or try a sample", "Six hand-held")
    expect(visitor.figure("Photos")).to_have_text("6")
    visitor.upload({"list.mp4": b"ffconcat version 1.0\nfile pan.mp4\n"})
    visitor.sees("list.mp4 cannot be read")
    visitor.upload({f"{number}.png": picture(frame) for number, frame in enumerate(crossing(3)[0])})
    expect(visitor.figure("Photos")).to_have_text("3")
    assert not visitor.errors


def test_photos_add_up_across_a_change_of_page(visit):
    visitor, (*five, sixth) = visit("background"), map(picture, crossing(6)[0])
    visitor.upload({f"{number}.png": photo for number, photo in enumerate(five)})
    visitor.click("Matrix", "link")
    visitor.click("Background", "link")
    expect(visitor.figure("Photos")).to_have_text("5")
    visitor.upload({"5.png": sixth})
    expect(visitor.figure("Photos")).to_have_text("6")
    expect(visitor.page.get_by_role("slider", name="Wipe")).to_be_attached()


def test_a_third_gif_is_a_third_clip(visit):
    visitor = visit("background")
    for count in 4, 5, 6:
        first, *rest = crossing(count)[0]
        gif = picture(first, "GIF", save_all=True, append_images=map(Image.fromarray, rest), duration=100)
        visitor.upload({f"{count}.gif": gif})
    visitor.sees("6 in 0.6 s")


def test_a_spot_is_filled_from_the_chosen_photo(visit):
    visitor, photos = visit("background"), np.stack([scenery(600, 400)] * 3)
    photos[:2, 150:230, 300:340] = np.array([(20, 60, 250), (0, 255, 0)])[:, None, None]
    visitor.upload({f"{number}.png": picture(photo) for number, photo in enumerate(photos)})
    visitor.click("Spots to check")
    for number in 1, 3:
        visitor.select("Fill it from", f"Photo {number}")
        clean = np.asarray(Image.open(io.BytesIO(visitor.download("Clean background"))))
        assert distance(clean[150:230, 300:340], photos[number - 1, 150:230, 300:340]) < 3
    assert "fill=" in visitor.page.url and not visitor.errors


def test_a_second_video_is_shown_and_a_large_one_makes_its_background_with_progress(visit):
    visitor = visit("background")
    visitor.upload({"first.mp4": encoded(crossing()[0])})
    visitor.upload({"second.mp4": encoded([scenery(1920, 1080)] * 100, preset="ultrafast", qp="15")})
    visitor.sees("100 in 4.0 s")
    visitor.click("Create file", "button")
    assert distance(Image.open(io.BytesIO(visitor.download("Clean background"))), scenery(1920, 1080)) < 3
    visitor.select("Clip", "first.mp4")
    visitor.sees("30 in 1.2 s")
    assert not visitor.errors
