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
    packed, shown = visitor.download(".svdz"), visitor.download("PNG")
    assert 3900 < len(packed) <= 4000
    expect(visitor.figure("PSNR")).to_have_text(f"{psnr(shown):.1f} dB")

    visitor.upload({"cat.svdz": packed})
    expect(visitor.page.get_by_role("radio", name="Smallest file")).to_have_count(0)
    assert visitor.download("PNG") == shown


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
    visitor.sees(" wins")
    assert psnr(visitor.download("As ")) >= 35
    assert not visitor.errors
