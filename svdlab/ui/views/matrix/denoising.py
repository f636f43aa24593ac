"""Where the noise begins: in this matrix, and in one whose truth is known."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from svdlab.core.lessons import noisy_matrix
from svdlab.core.ranks import RankRule, Spectrum
from svdlab.jobs.matrix import Decomposition
from svdlab.ui import charts, layout
from svdlab.ui.explorer import against_rank
from svdlab.ui.runner import run_now
from svdlab.ui.settings import linked
from svdlab.ui.views.matrix.grids import heat_map

NOISE_RULE = RankRule("noise")


def show(decomposition: Decomposition, rank: int) -> None:
    st.markdown(
        "Noise adds a bed of small singular values. Cutting at Gavish and Donoho's threshold keeps what stands above "
        "it. The rule assumes that most of the values are noise, and that the noise is alike in all cells."
    )
    _experiment()
    layout.section("This matrix")
    spectrum = decomposition.spectrum
    if not spectrum.complete:
        st.info("The threshold needs all the singular values. Choose the rank by Noise to compute them.")
        return
    charts.show(_with_threshold("This matrix's values and the threshold", spectrum, rank))
    st.caption(
        f"Above the threshold of {spectrum.noise_threshold:.4g}: {np.sum(spectrum.values > spectrum.noise_threshold)} "
        f"of {len(spectrum.values)} values. Choose the rank by Noise, in the sidebar, to cut there."
    )


def _experiment() -> None:
    left, right = st.columns(2)
    true_rank = left.slider("True rank of a generated matrix", 1, 12, 5, **linked("true_rank"))
    meaning = "The deviation of the noise. The true entries have a size of 1 on average."
    noise = right.slider("Noise", 0.05, 3.0, 0.5, 0.05, help=meaning, **linked("noise"))
    trial = run_now("Adding noise", noisy_matrix, true_rank, noise)
    rank, reach = NOISE_RULE.rank(trial.spectrum) or 1, float(np.abs(trial.truth).max())
    charts.show(
        heat_map("The truth", trial.truth),
        heat_map("With noise", trial.noisy, reach=reach),
        heat_map(f"Denoised at rank {rank}", trial.factors.truncated(rank).product(), reach=reach),
    )
    errors = {"Against the truth": trial.errors, "Against the noisy matrix": trial.spectrum.errors}
    charts.show(
        _with_threshold("The noisy values and the threshold", trial.spectrum, rank),
        against_rank(
            "Error, with the best k marked", "Relative error", errors, trial.best_rank, yaxis_tickformat=".0%"
        ),
    )
    st.caption(
        f"The threshold picks k = {rank}, which is {trial.errors[rank - 1]:.1%} from the truth. The best is "
        f"k = {trial.best_rank}, at {trial.errors.min():.1%}. The noisy matrix itself is {trial.errors[-1]:.1%} away."
    )


def _with_threshold(title: str, spectrum: Spectrum, rank: int) -> go.Figure:
    top = 1.1 * max(spectrum.values[0], spectrum.noise_threshold)
    figure = against_rank(title, "σₖ", {"σₖ": spectrum.values}, rank, yaxis_range=[0, top])
    return charts.mark(figure, "noise threshold", y=spectrum.noise_threshold)
