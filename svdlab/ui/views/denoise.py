"""The Compress page's third view: taking noise out."""

import math
from collections.abc import Callable

import streamlit as st

from svdlab.figures import denoise as figures
from svdlab.figures.pictures import errors
from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.jobs import denoise as job
from svdlab.jobs.denoise import Denoised
from svdlab.ui import layout, settings
from svdlab.ui.runner import run
from svdlab.ui.settings import between, url_bound
from svdlab.ui.views import picture_comparison as comparison

SAMPLE_NOISE = 25
MOST_NOISE = 80.0
LARGE_PIXELS = 1_000_000


def show(picture: Picture, source: Source) -> None:
    meaning = "Gaussian noise on a clean picture shows the gain, since the truth is then known."
    settings.reset_on_change(["added", "noise"], source)
    bound = url_bound("added", SAMPLE_NOISE if source.is_sample else 0, between(0, 60))
    added = st.sidebar.slider("Add noise first, levels", 0, 60, help=meaning, **bound)
    noisy = run("Adding noise", job.add_noise, picture, added) if added else picture
    estimate = min(math.floor(run("Estimating the noise", job.estimate_noise, noisy) * 10) / 10, MOST_NOISE)
    meaning = "It starts at the estimate. Raise it if grain remains, and lower it to keep more detail."
    bound = url_bound("noise", estimate, between(0, MOST_NOISE))
    noise = st.sidebar.slider(
        "Noise to remove, levels", 0.0, MOST_NOISE, step=0.1, format="%.1f", help=meaning, **bound
    )
    before, is_large = "Noisy" if added else "Original", picture.width * picture.height > LARGE_PIXELS

    def whole() -> Denoised:
        return run("Removing the noise from the whole picture", job.denoise, noisy, noise)

    def crop() -> None:
        if not is_large:
            comparison.crop({before: noisy, "Denoised": whole().picture})
            return
        shown, (left, top), side = st.container(), comparison.crop_corner(noisy), comparison.CROP_SIDE
        with shown:
            denoised = run("Removing the noise", job.denoise_crop, noisy, noise, left, top, side)
            comparison.actual_size({before: comparison.square(noisy, left, top), "Denoised": denoised})

    views: dict[str, Callable[[], None]] = {
        "Before and after": lambda: comparison.wipe({before: noisy, "Denoised": whole().picture}),
        "1:1 crop": crop,
        "Remaining error" if added else "What was removed": lambda: layout.draw(errors(picture, whole().picture, run)),
    }
    summary = st.empty()
    if is_large:  # its preview would hide the noise, and the crop need not wait for the whole picture
        views = {"1:1 crop": crop} | views
        with summary.container():
            layout.headlines(*figures.first_headlines(noisy, noise))
    layout.tabs(views, "denoise_tab")

    result = whole()
    gain = run("Measuring the gain", job.gain, picture, noisy, result.picture) if added else None
    described = figures.describe(noisy, result, [] if added else [source], gain)
    with summary.container():
        layout.summary(described)
    layout.explorer(described)
    with layout.downloads(described):
        comparison.image_downloads(result.picture, f"{source.stem}-denoised")
    layout.how_it_works(lambda: _explain(result))


def _explain(result: Denoised) -> None:
    spectrum = result.spectrum
    m, n = spectrum.shape
    if not result.is_white:
        st.markdown(
            "This noise is smeared over pixels and colours, as a camera's is. Its covariance $C$ is measured in the "
            "plainest parts, and each patch is multiplied by $C^{-1/2}$, which makes the noise white."
        )
    st.markdown(
        f"The overlapping patches of a small neighbourhood make a {m} × {n:,} matrix. They resemble each other, so the "
        "picture fills few singular values, while noise of deviation $s$ fills all of them, up to a floor:"
    )
    st.latex(rf"\sigma / \sqrt n \le s\,(1 + \sqrt{{m / n}}) = {spectrum.floor:.1f}")
    st.markdown(
        f"At the centre, **{(spectrum.shrunk > 0).sum()}** of {m} values stand above it. The rest are dropped. Those "
        "that stay are shrunk by Gavish and Donoho's optimal rule, and faded further wherever in the neighbourhood "
        f"they hold only noise.\n\nThat result shows which patches look alike. A second pass groups "
        "them, and filters the noisy patches in each group's own singular vectors. Each pixel is then the mean of all "
        "the patches that cover it."
    )
