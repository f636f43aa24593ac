"""The Compress page's opening view: the whole picture at rank k."""

from functools import partial

import numpy as np
import streamlit as st

from svdlab.core import fidelity
from svdlab.core.layers import Colour, Layers, PictureSpectrum
from svdlab.core.ranks import RankRule, break_even_rank, reach
from svdlab.formats.images import Picture, shrunk_shape
from svdlab.formats.source import Source
from svdlab.jobs import compress as job
from svdlab.jobs.compress import Approximation, Decomposition
from svdlab.ui import charts, layout, pictures, settings, text
from svdlab.ui.explorer import against_rank, rank_explorer
from svdlab.ui.layout import Headline
from svdlab.ui.runner import run, run_now
from svdlab.ui.views import comparison

COLOURS: dict[str, Colour] = {"Apart": "channels", "Side by side": "side-by-side", "Grey": "grey"}
THUMBNAIL_SIDE = 400
UNQUEUED_PIXELS = 16_000_000  # a picture up to this size is rebuilt in a fraction of a second


def show(picture: Picture, source: Source) -> None:
    rule_slot = st.sidebar.container()
    with st.sidebar:
        meaning = "Each channel as a matrix of its own, all three in one h × 3w matrix, or brightness alone."
        colour = COLOURS[settings.choice("Colour channels", list(COLOURS), "colour", help=meaning)]

    def up_to(ceiling: int) -> Decomposition:
        return run("Decomposing the picture", job.decompose, picture, colour, ceiling)

    first = up_to(job.first_ceiling(picture, colour))
    with rule_slot:
        rule = _rule(first)
    decomposition, rank = reach(rule, up_to, first)

    # The wipe needs only the preview, so it is drawn before the work at full resolution.
    runner = run_now if picture.width * picture.height <= UNQUEUED_PIXELS else run
    approximate = partial(runner, "Building the full picture", job.approximate, decomposition, rank)
    top, label = st.container(), f"Rank {rank}"
    layout.tabs(
        {
            "Before and after": lambda: _wipe(decomposition, rank),
            "1:1 crop": lambda: comparison.crop({"Original": first.original, label: approximate().picture}),
            "Error map and SSIM": lambda: comparison.errors(first.original, approximate().picture),
            "Several ranks": lambda: _strip(decomposition),
            "Layers": lambda: _layers(decomposition),
        }
    )
    with top:
        result = approximate()
        _headlines(decomposition.spectrum, result, source)
    _curves(decomposition, rank)
    with layout.downloads():
        stem = f"{source.stem}-rank-{rank}"
        comparison.image_downloads(result.picture, stem)
        layout.download(".svdz", f"{stem}.svdz", lambda: result.svdz, help="The factors. Only svdlab opens them.")
    with layout.how_it_works():
        _explain(decomposition.spectrum, result, source)


def _rule(decomposition: Decomposition) -> RankRule:
    match settings.choice("Choose the rank by", ["Rank", "Energy", "PSNR"], "rule"):
        case "Energy":
            return settings.energy_rule(99.9)
        case "PSNR":
            decibels = st.slider("PSNR to reach, dB", 15.0, 50.0, job.PLEASING_PSNR, 0.5, **settings.linked("psnr"))
            return decomposition.rule_for_psnr(decibels)
    return RankRule("fixed", settings.rank_slider(min(decomposition.spectrum.shape), decomposition.default_rank))


def _headlines(spectrum: PictureSpectrum, result: Approximation, source: Source) -> None:
    share = result.numbers / spectrum.numbers
    layout.headlines(
        comparison.size_headline(result.picture),
        comparison.psnr_headline(result.psnr),
        Headline(f"Numbers at rank {result.rank}", f"{share:.1%}", "k(m + n + 1), as a share of the picture's mn."),
        comparison.bytes_headline(len(result.svdz), source),
    )


def _wipe(decomposition: Decomposition, rank: int) -> None:
    ranks = {"Original": None, f"Rank {rank}": rank}
    pictures.wipe({label: run_now("Making the preview", job.small_png, decomposition, k) for label, k in ranks.items()})


def _thumbnails(decomposition: Decomposition) -> Layers:
    return decomposition.small_layers.shrunk(*shrunk_shape(*decomposition.small_layers.shape[:2], THUMBNAIL_SIDE))


def _strip(decomposition: Decomposition) -> None:
    layers, shown = _thumbnails(decomposition), st.container()
    usual = sorted({min(rank, layers.rank) for rank in (150, 100, 80, 50, 20)}, reverse=True)
    ranks = st.multiselect("Ranks", range(1, layers.rank + 1), usual, max_selections=8) or usual
    psnr = fidelity.decibels(decomposition.spectrum.mse)
    with shown:
        pictures.picture_row({f"Rank {k}, {min(psnr[k - 1], 99):.0f} dB": layers.truncated(k).pixels() for k in ranks})


def _layers(decomposition: Decomposition) -> None:
    layers, values = _thumbnails(decomposition), decomposition.spectrum.values
    first = range(min(layers.rank, 5))
    pictures.picture_row({f"Layer {index + 1}, σ = {values[index]:,.0f}": layers.layer(index) for index in first})
    pictures.picture_row({f"Sum of the first {index + 1}": layers.truncated(index + 1).pixels() for index in first})
    st.caption("Each layer is one column times one row. From the second on, grey is zero and the contrast is raised.")


def _curves(decomposition: Decomposition, rank: int) -> None:
    spectrum, shown = decomposition.spectrum, st.container()
    if not spectrum.complete and st.toggle(
        f"Compute all {min(spectrum.shape)} singular values, for the share of their plain sum",
        key=settings.page_key("whole"),
    ):
        spectrum = run("Computing the whole spectrum", job.whole_spectrum, decomposition)
    mse = np.where(spectrum.mse > 1e-6, spectrum.mse, np.nan)
    with shown:
        rank_explorer(spectrum, rank)
        charts.show(
            against_rank("Mean squared error", "MSE, levels²", {"MSE": mse}, rank),
            against_rank("Root mean squared error", "RMSE, levels of 255", {"RMSE": np.sqrt(mse)}, rank),
            against_rank("Peak signal-to-noise ratio", "PSNR, dB", {"PSNR": fidelity.decibels(mse)}, rank),
        )


def _explain(spectrum: PictureSpectrum, result: Approximation, source: Source) -> None:
    (m, n), k, count = spectrum.shape, result.rank, len(spectrum.parts)
    matrices = f"three {m} × {n} matrices, one a channel" if count == 3 else f"one {m} × {n} matrix"
    st.markdown(f"The picture is {matrices}. The SVD writes a matrix as a sum of layers, the strongest first:")
    st.latex(rf"A \approx A_{{{k}}} = \sum_{{i=1}}^{{{k}}} \sigma_i\, u_i v_i^\top")
    st.markdown(
        f"No matrix of rank {k} comes closer (Eckart and Young). These layers hold **{result.energy:.3%}** of the "
        f"energy Σσ², and leave an MSE of {result.mse:.4g} and an RMSE of {result.mse**0.5:.3g} levels. The curves "
        "come from the singular values, before pixels are clipped to 0–255 and rounded, so they differ a little.\n\n"
        f"The factors are **{result.numbers:,}** numbers against the picture's {spectrum.numbers:,}, and are fewer up "
        f"to the break-even rank of **{break_even_rank(spectrum.shape)}**. Numbers are not bytes, though: rounded "
        f"and packed they take {text.file_size(len(result.svdz))}, against the file's {text.file_size(source.size)}. "
        "A PNG of the result is not smaller for its low rank."
    )
