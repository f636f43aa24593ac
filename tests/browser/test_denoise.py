import numpy as np

from tests.browser.test_codec import CAT, png, psnr


def test_denoise_shows_its_gain_on_a_sample_and_adds_no_noise_to_an_upload(visit):
    visitor = visit("compress?compress_view=Denoise")
    visitor.sees("Noise floor")
    visitor.sees("Cumulative energy")
    before, after = (float(visitor.figure(f"PSNR {when}").inner_text().split()[0]) for when in ("before", "after"))
    assert after > before + 8

    noisy = png((CAT + np.random.default_rng(0).normal(0, 12, CAT.shape)).round().clip(0, 255).astype(np.uint8))
    visitor.upload({"noisy.png": noisy})
    visitor.sees("191 × 140")
    assert 11 < float(visitor.figure("Noise removed").inner_text()) < 14  # the photo has grain of its own
    assert psnr(visitor.download("PNG")) > psnr(noisy) + 5
    visitor.page.get_by_role("slider", name="Noise to remove").press("Home")
    visitor.sees("so it is unchanged")
    assert not visitor.errors
