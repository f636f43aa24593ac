"""The Compress page's third view: taking noise out."""

import math

import streamlit as st

from svdlab.core.ranks import Spectrum
from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.jobs import denoise as job
from svdlab.jobs.denoise import Denoised
from svdlab.ui import charts, layout, settings
from svdlab.ui.explorer import RANK, rank_explorer
from svdlab.ui.layout import Headline
from svdlab.ui.runner import run, run_now
from svdlab.ui.views import comparison

SAMPLE_NOISE = 25
MOST_NOISE = 80.0


def show(picture: Picture, source: Source) -> None:
    with st.sidebar:
        usual = SAMPLE_NOISE if source.is_sample else 0
        settings.follow("added", usual, source.is_sample)
        meaning = "Gaussian noise on a clean picture shows the gain, since the truth is then known."
        added = st.slider("Add noise first, levels", 0, 60, usual, help=meaning, **settings.linked("added"))
    noisy = run("Adding noise", job.add_noise, picture, added) if added else picture
    estimate = run_now("Estimating the noise", job.estimate_noise, noisy)
    with st.sidebar:
        start = min(math.floor(estimate * 10) / 10, MOST_NOISE)
        settings.follow("noise", start, estimate)
        meaning = "It starts at the estimate. Raise it if grain remains, and lower it to keep more detail."
        noise = st.slider(
            "Noise to take out, levels", 0.0, MOST_NOISE, start, 0.1, "%.1f", help=meaning, **settings.linked("noise")
        )
    result = run("Taking the noise out", job.denoise, noisy, noise)
    layout.notes(note for note in result.notes if note not in picture.notes)

    figures = [Headline("Estimated noise", f"{estimate:.1f}", "Its standard deviation, in levels of 255.")]
    compared = {"Noisy" if added else "Original": noisy, "Denoised": result.picture}
    if added:
        before, after = run_now("Measuring the gain", job.gain, picture, noisy, result.picture)
        figures += [
            Headline("PSNR before", comparison.decibels(before), "Of the noisy picture, against the clean one."),
            Headline("PSNR after", comparison.decibels(after), "Of the denoised picture, against the clean one."),
        ]
    else:
        figures.append(Headline("Taken out", f"{result.removed:.1f}", "The change's root mean square, in levels."))
    layout.headlines(comparison.size_headline(picture), *figures)
    layout.tabs(
        {
            "Before and after": lambda: comparison.wipe(compared),
            "1:1 crop": lambda: comparison.crop(compared),
            "What is left wrong" if added else "What was taken out": lambda: comparison.errors(picture, result.picture),
        },
        "denoise_tab",
    )
    _spectrum(result)
    _explorer(result)
    with layout.downloads():
        comparison.image_downloads(result.picture, f"{source.stem}-denoised")
    with layout.how_it_works():
        _explain(result)


def _spectrum(result: Denoised) -> None:
    layout.section("Spectrum")
    spectrum = result.spectrum
    traces = [
        charts.curve(spectrum.values, "With the noise", mode="lines+markers"),
        charts.curve(spectrum.shrunk[spectrum.shrunk > 0], "Shrunk", mode="markers", marker={"symbol": "x"}),
        charts.curve(
            [spectrum.floor] * 2, "Noise floor", [1, len(spectrum.values)], mode="lines", line={"dash": "dot"}
        ),
    ]
    figure = charts.chart(
        "Singular values of the patches at the centre",
        RANK,
        "σₖ / √n, levels",
        traces,
        yaxis_type="log",
        yaxis_dtick="D2",
        yaxis_tickformat=",~g",
    )
    charts.show(figure)


def _explorer(result: Denoised) -> None:
    values, kept = result.spectrum.values, int((result.spectrum.shrunk > 0).sum())
    rank_explorer(Spectrum(values, math.hypot(*values), result.spectrum.shape), max(kept, 1))
    st.caption(f"Of the same patches, with their noise. Above the noise floor: {kept} of {len(values)} values.")


def _explain(result: Denoised) -> None:
    spectrum = result.spectrum
    m, n = spectrum.shape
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
