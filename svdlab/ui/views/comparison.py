"""Ways to look at a picture beside its original, and to save it, for every view of the Compress page."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from svdlab.formats.images import Picture, can_hold, encode_image
from svdlab.formats.source import Source
from svdlab.jobs import pictures as job
from svdlab.ui import layout, pictures, text
from svdlab.ui.layout import Headline
from svdlab.ui.runner import deferred, run, run_now
from svdlab.ui.settings import linked

CROP_SIDE = 420


def size_headline(picture: Picture) -> Headline:
    return Headline("Picture", text.size(picture.width, picture.height), "Width × height, in pixels.")


def decibels(psnr: float) -> str:
    return f"{psnr:.1f} dB" if np.isfinite(psnr) else "exact"


def psnr_headline(psnr: float) -> Headline:
    meaning = "Peak signal-to-noise ratio, at full resolution. 30 dB looks fair, and 40 dB like the original."
    return Headline("PSNR", decibels(psnr), meaning)


def bytes_headline(size: int, source: Source) -> Headline:
    meaning = (
        f"The real size of the .svdz download, and its share of the original file's {text.file_size(source.size)}."
    )
    return Headline("File", f"{text.file_size(size)} ({size / source.size:.0%})", meaning)


def bits_headline(picture: Picture, size: int) -> Headline:
    bits = 8 * size / (picture.width * picture.height)
    return Headline("Bits a pixel", f"{bits:.3g}", "A colour picture takes 24 before compression.")


def wipe(compared: Mapping[str, Picture]) -> None:
    pictures.wipe({label: run_now("Making the preview", job.Preview.of, shown) for label, shown in compared.items()})


def crop(compared: Mapping[str, Picture]) -> None:
    """The same part of each picture, pixel for pixel."""
    first = next(iter(compared.values()))
    shown = st.container()
    across, down = st.columns(2)
    left = across.slider("From the left, %", 0, 100, 50, **linked("left")) * max(first.width - CROP_SIDE, 0) // 100
    top = down.slider("From the top, %", 0, 100, 50, **linked("top")) * max(first.height - CROP_SIDE, 0) // 100
    window = np.s_[top : top + CROP_SIDE, left : left + CROP_SIDE]
    with shown, st.container(horizontal=True, horizontal_alignment="center"):
        for label, picture in compared.items():
            alpha = None if picture.alpha is None else picture.alpha[window]
            pictures.picture(Picture(picture.pixels[window], alpha).with_alpha(), label, actual_size=True)


def errors(original: Picture, result: Picture) -> None:
    """The error map, then SSIM."""
    found = run_now("Comparing", job.error_map, original, result)
    pictures.fitted(found.pixels, f"Black is exact, and white is {found.white} or more of 255 levels off.")
    if (ssim := run("Measuring SSIM", job.similarity, original, result)) is not None:
        layout.headlines(Headline("SSIM", f"{ssim:.4f}", "Structural similarity at full resolution; 1 is identical."))


def image_downloads(picture: Picture, stem: str) -> None:
    for label, suffix in ("PNG", ".png"), ("JPEG", ".jpg"), ("WebP", ".webp"):
        if can_hold(picture, suffix):
            layout.download(label, stem + suffix, deferred(encode_image, picture, suffix))


def opened_svdz(picture: Picture, source: Source) -> None:
    """A .svdz holds no original to compare with, so it is only shown and converted."""
    layout.headlines(
        size_headline(picture),
        Headline("File", text.file_size(source.size), "The size of this .svdz."),
        bits_headline(picture, source.size),
    )
    pictures.fitted(run_now("Making the preview", job.preview, picture).with_alpha())
    with layout.downloads():
        image_downloads(picture, source.stem)
