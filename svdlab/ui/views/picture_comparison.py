"""Ways to look at a picture beside its original, and to save it, for every view of the Compress page."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from svdlab.figures.content import Headline
from svdlab.figures.pictures import bits_headline, size_headline
from svdlab.formats.images import Picture
from svdlab.formats.images.writing import can_hold, encode_image
from svdlab.formats.source import Source
from svdlab.jobs import pictures as job
from svdlab.ui import layout, pictures
from svdlab.ui.runner import deferred, run
from svdlab.ui.settings import between, url_bound
from svdlab.wording import file_size

CROP_SIDE = 420


def wipe(compared: Mapping[str, Picture]) -> None:
    pictures.wipe({label: run("Making the preview", job.Preview.of, shown) for label, shown in compared.items()})


def crop(compared: Mapping[str, Picture]) -> None:
    """Show the same part of each picture, pixel for pixel."""
    shown, corner = st.container(), crop_corner(next(iter(compared.values())))
    with shown:
        actual_size({label: square(picture, *corner) for label, picture in compared.items()})


def crop_corner(picture: Picture) -> tuple[int, int]:
    """Ask where the crop is, and return its left and top in pixels."""
    horizontal, vertical = st.columns(2)
    left = horizontal.slider("From the left, %", 0, 100, **url_bound("left", 50, between(0, 100)))
    top = vertical.slider("From the top, %", 0, 100, **url_bound("top", 50, between(0, 100)))
    return left * max(picture.width - CROP_SIDE, 0) // 100, top * max(picture.height - CROP_SIDE, 0) // 100


def square(picture: Picture, left: int, top: int) -> Picture:
    return picture.cropped(np.s_[top : top + CROP_SIDE, left : left + CROP_SIDE])


def actual_size(crops: Mapping[str, Picture]) -> None:
    with st.container(horizontal=True, horizontal_alignment="center"):
        for label, picture in crops.items():
            pictures.picture(picture.with_alpha(), label, actual_size=True)


def image_downloads(picture: Picture, stem: str) -> None:
    for label, suffix in ("PNG", ".png"), ("JPEG", ".jpg"), ("WebP", ".webp"):
        if can_hold(picture, suffix):
            layout.download(label, stem + suffix, deferred(encode_image, picture, suffix))


def opened_svdz(picture: Picture, source: Source) -> None:
    """Show and convert a .svdz, which holds no original to compare with."""
    layout.headlines(
        size_headline(picture),
        Headline("File", file_size(source.size), "The size of this .svdz."),
        bits_headline(picture, source.size),
    )
    pictures.fitted(run("Making the preview", job.preview, picture).with_alpha())
    with layout.downloads():
        image_downloads(picture, source.stem)
