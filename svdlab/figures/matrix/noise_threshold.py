"""Where the noise begins: in this matrix, and in one whose truth is known."""

import numpy as np
import plotly.graph_objects as go

from svdlab.core.matrix.demonstrations import NoisyMatrix
from svdlab.core.ranks import RankRule, Spectrum
from svdlab.figures import charts
from svdlab.figures.content import Section
from svdlab.figures.matrix.grids import heat_map
from svdlab.figures.rank_explorer import against_rank

NOISE_RULE = RankRule("noise")


def of_spectrum(spectrum: Spectrum, rank: int) -> Section:
    if not spectrum.complete:
        return ["The threshold needs all the singular values. To compute them, choose the rank by Noise."]
    above = int(np.sum(spectrum.values > spectrum.noise_threshold))
    return [
        _with_threshold("This matrix's values and the threshold", spectrum, rank),
        f"{above} of {len(spectrum.values)} values are above the threshold of {spectrum.noise_threshold:.4g}. "
        "To cut there, choose the rank by Noise in the sidebar.",
    ]


def experiment(trial: NoisyMatrix) -> Section:
    rank, limit = NOISE_RULE.rank(trial.spectrum) or 1, float(np.abs(trial.truth).max())
    errors = {"Against the truth": trial.errors, "Against the noisy matrix": trial.spectrum.errors}
    return [
        [
            heat_map("The truth", trial.truth),
            heat_map("With noise", trial.noisy, limit=limit),
            heat_map(f"Denoised at rank {rank}", trial.factors.truncated(rank).product(), limit=limit),
        ],
        [
            _with_threshold("The noisy values and the threshold", trial.spectrum, rank),
            against_rank("Error, with the best k", "Relative error", errors, trial.best_rank, yaxis_tickformat=".0%"),
        ],
        f"The threshold picks k = {rank}, which is {trial.errors[rank - 1]:.1%} from the truth. The best is "
        f"k = {trial.best_rank}, at {trial.errors.min():.1%}. The noisy matrix itself is {trial.errors[-1]:.1%} away.",
    ]


def _with_threshold(title: str, spectrum: Spectrum, rank: int) -> go.Figure:
    top = 1.1 * max(spectrum.values[0], spectrum.noise_threshold)
    figure = against_rank(title, "σₖ", {"σₖ": spectrum.values}, rank, yaxis_range=[0, top])
    return charts.mark(figure, "noise threshold", y=spectrum.noise_threshold)
