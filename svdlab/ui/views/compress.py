"""The Compress page's opening view: the whole picture at rank k."""

import streamlit as st

from svdlab.choices import Colour
from svdlab.core.compress import PictureSpectrum
from svdlab.core.ranks import RankRule, break_even_rank
from svdlab.figures import compress as figures
from svdlab.figures.content import EXPLORER
from svdlab.figures.pictures import errors
from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.jobs import compress as job
from svdlab.jobs.compress import Approximation, PictureDecomposition
from svdlab.ui import layout, pictures, settings
from svdlab.ui.runner import run, run_job
from svdlab.ui.settings import as_titled, between, current, url_bound
from svdlab.ui.views import live_rank
from svdlab.ui.views import picture_comparison as comparison
from svdlab.wording import file_size

COLOURS: dict[Colour, str] = {"channels": "Separately", "side-by-side": "Side by side", "grey": "Grey"}
MOST_RANKS = 8
SAMPLE_RANK = 20  # low enough for the loss to be seen


def show(picture: Picture, source: Source) -> None:
    rule_slot = st.sidebar.container()
    with st.sidebar:
        meaning = "Each channel as a matrix of its own, all three in one h × 3w matrix, or brightness alone."
        colour = settings.choice("Colour channels", COLOURS, "colour", help=meaning)
    first = run("Decomposing the picture", job.decompose, picture, colour, job.first_ceiling(picture, colour))
    with rule_slot:
        rule = _rule(first, SAMPLE_RANK if source.is_sample else first.default_rank)
    result = run_job(job.compress, picture, rule, colour)
    decomposition, rank = result.decomposition, result.rank
    described = figures.describe(result, [source], current("measure", figures.MEASURES[0]))

    with live_rank.headlines():
        layout.headlines(*described.headlines)
    live_rank.slider(decomposition, rank)
    layout.notes(described.notes)
    layout.tabs(
        {
            "Before and after": lambda: _wipe(decomposition, rank),
            "1:1 crop": lambda: comparison.crop({"Original": first.original, f"Rank {rank}": result.picture}),
            "Error map and SSIM": lambda: layout.draw(errors(first.original, result.picture, run)),
            "Several ranks": lambda: _several_ranks(decomposition),
            "Layers": layout.view(described, "Layers"),
        }
    )
    _explorer(decomposition, rank)
    with layout.downloads(described):
        stem = f"{source.stem}-rank-{rank}"
        comparison.image_downloads(result.picture, stem)
        layout.download(".svdz", f"{stem}.svdz", result.svdz, help="The factors. Only svdlab opens them.")
    layout.how_it_works(lambda: _explain(decomposition.spectrum, result, source))


def _rule(decomposition: PictureDecomposition, usual_rank: int) -> RankRule:
    match settings.choice("Choose the rank by", {"fixed": "Rank", "energy": "Energy", "psnr": "PSNR"}, "rule"):
        case "energy":
            return settings.energy_rule(99.9)
        case "psnr":
            bound = url_bound("psnr", job.DEFAULT_PSNR, between(15, 50))
            return decomposition.rule_for_psnr(st.slider("PSNR to reach, dB", 15.0, 50.0, step=0.5, **bound))
    highest = min(decomposition.spectrum.shape)
    bound = url_bound("rank", min(usual_rank, highest), between(1, highest))
    return RankRule("fixed", st.number_input(f"Rank, up to {highest:,}", 1, highest, **bound))


def _wipe(decomposition: PictureDecomposition, rank: int) -> None:
    if rank <= job.PREVIEW_LAYERS:
        live_rank.wipe(decomposition)
        return
    ranks = {"Original": None, f"Rank {rank}": rank}
    pictures.wipe({label: run("Making the preview", job.small_png, decomposition, k) for label, k in ranks.items()})


def _several_ranks(decomposition: PictureDecomposition) -> None:
    offered, shown = range(1, decomposition.layers.rank + 1), st.container()
    usual = sorted({min(rank, offered[-1]) for rank in figures.USUAL_RANKS})
    bound = url_bound("ranks", usual, lambda ranks: len(ranks) <= MOST_RANKS and set(ranks) <= set(offered))
    ranks = st.multiselect("Ranks", offered, max_selections=MOST_RANKS, **bound) or usual
    with shown:
        layout.draw(figures.several_ranks(decomposition, ranks))


def _explorer(decomposition: PictureDecomposition, rank: int) -> None:
    layout.section(EXPLORER)
    spectrum, shown = decomposition.spectrum, st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        measure = settings.choice("Measure of error", as_titled(figures.MEASURES), "measure")
        label = f"Compute all {min(spectrum.shape)} singular values, for the share of their plain sum"
        is_whole = not spectrum.complete and st.toggle(label, **url_bound("whole", False))
    with shown:
        spectrum = run("Computing the whole spectrum", job.whole_spectrum, decomposition) if is_whole else spectrum
        layout.draw(figures.explorer(spectrum, rank, measure))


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
        f"and packed they take {file_size(len(result.svdz))}, against the file's {file_size(source.size)}. "
        "A PNG of the result is not smaller for its low rank."
    )
