import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from skimage import data
from skimage.metrics import peak_signal_noise_ratio

CAT = data.chelsea()[60:200, 120:311]


def png(pixels):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()


def psnr(file):
    return peak_signal_noise_ratio(CAT, np.asarray(Image.open(io.BytesIO(file))))


def ask_for_size(visitor, kilobytes):
    box = visitor.page.get_by_role("spinbutton", name="Size to stay within")
    box.fill(kilobytes)
    box.press("Enter")
    visitor.settle()


def test_download_a_svdz_of_a_chosen_size_and_open_it_again(visit):
    visitor = visit("compress")
    visitor.upload({"cat.png": png(CAT)})
    visitor.click("Smallest file", "radio")
    visitor.click("Size", "radio")
    ask_for_size(visitor, "0.01")
    visitor.sees("takes at least")
    ask_for_size(visitor, "4")
    visitor.sees("191 × 140")
    packed, headline = visitor.download(".svdz"), visitor.figure("PSNR").inner_text()
    assert 3900 < len(packed) <= 4000

    visitor.upload({"cat.svdz": packed})
    expect(visitor.page.get_by_role("radio", name="Smallest file")).to_have_count(0)
    assert f"{psnr(visitor.download('PNG')):.1f} dB" == headline


def test_every_download_keeps_the_size_and_says_what_it_is(visit):
    visitor = visit("compress?compress_view=Smallest+file&compress_aim=size&compress_file=WebP")
    visitor.upload({"cat.png": png(CAT)})
    ask_for_size(visitor, "4")
    files = {name: visitor.download(f"{name}, ") for name in ("JPEG", "WebP", "AVIF")}
    for name, file in files.items():
        assert len(file) <= 4000
        visitor.sees(f"{name}, {len(file) / 1000:.3g} kB, {psnr(file):.1f} dB")
    buttons = visitor.page.get_by_test_id("stDownloadButton")
    expect(buttons.first).to_contain_text(max(files, key=lambda name: psnr(files[name])))
    expect(buttons.filter(has_text="PNG")).to_have_count(0)
    expect(visitor.figure("PSNR")).to_have_text(f"{psnr(files['WebP']):.1f} dB")
    ask_for_size(visitor, "0.7")
    assert Image.open(io.BytesIO(visitor.download("JPEG shrunk to"))).width < 191


def test_every_tab_opens_and_the_best_usual_format_can_be_downloaded(visit):
    visitor = visit("compress?compress_view=Smallest+file")
    visitor.sees("Cumulative energy")
    visitor.upload({"cat.png": png(CAT)})
    visitor.click("JPEG of this size", "radio")
    for tab, shown in {
        "1:1 crop": "JPEG, ",
        "Error map and SSIM": "Black is exact",
        "Basis": "The basis in the file",
        "Against other formats": "Quality against size",
    }.items():
        visitor.click(tab)
        visitor.sees(shown)
    visitor.sees("the winner is")
    assert psnr(visitor.download("WebP")) >= 35
    assert not visitor.errors
