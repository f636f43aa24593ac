"""The Matrix page from top to bottom."""

from functools import partial

import streamlit as st

from svdlab.core.ranks import RankRule, break_even_rank, reach, stored_numbers
from svdlab.formats.limits import APP_LIMITS
from svdlab.formats.source import Source
from svdlab.formats.tables import NamedMatrix
from svdlab.formats.tables.factors import SUFFIXES
from svdlab.jobs import matrix as job
from svdlab.jobs.matrix import Decomposition
from svdlab.samples.textbook import DIGIT
from svdlab.ui import layout, settings
from svdlab.ui.explorer import rank_explorer
from svdlab.ui.layout import Headline
from svdlab.ui.runner import deferred, run
from svdlab.ui.views.matrix import by_hand, denoising, results, unit_circle

NORMS = {
    "spectral": "Spectral norm ‖A‖₂, which is σ₁",
    "frobenius": "Frobenius norm, √Σσ²",
    "nuclear": "Nuclear norm, Σσ",
    "one": "1-norm, the largest column sum of sizes",
    "infinity": "∞-norm, the largest row sum of sizes",
}


def show(matrix: NamedMatrix, source: Source) -> None:
    def up_to(ceiling: int) -> Decomposition:
        return run("Decomposing the matrix", job.decompose, matrix, ceiling)

    first, shape, is_digit = up_to(job.first_ceiling(matrix)), matrix.values.shape, source == DIGIT.source
    usual = 2 if is_digit else RankRule("energy", 0.9).rank(first.spectrum) or min(10, len(first.factors.s))
    highest = job.highest_rank(shape, APP_LIMITS)
    with st.sidebar:
        rule = settings.rank_rule(highest, usual)
    decomposition, rank = reach(rule, up_to, first, highest)

    _headlines(decomposition, rank)
    views = {
        "Factors": partial(results.factors, decomposition, rank),
        "Approximation": partial(results.approximation, decomposition, rank, 0.8 if is_digit else 0.5),
        "SVD against QR": partial(results.against_qr, decomposition, rank),
        "Denoising": partial(denoising.show, decomposition, rank),
    }
    if max(shape) <= by_hand.LONGEST_SIDE:
        views["By hand"] = partial(by_hand.show, decomposition)
    if shape == (2, 2):
        views["Unit circle"] = partial(unit_circle.show, decomposition)
    layout.tabs(views)
    rank_explorer(decomposition.spectrum, rank)
    if not decomposition.spectrum.complete:
        st.caption(f"The largest {len(decomposition.factors.s)} of {min(shape):,} values. A higher rank computes more.")
    _downloads(decomposition, rank, source)
    with layout.how_it_works():
        _explain(decomposition, rank)


def _headlines(decomposition: Decomposition, rank: int) -> None:
    spectrum = decomposition.spectrum
    condition, matrix_rank = spectrum.condition_number, spectrum.matrix_rank
    m, n = spectrum.shape
    layout.headlines(
        Headline(
            f"Rank of the {m:,} × {n:,} matrix",
            f"≥ {len(spectrum.values)}" if matrix_rank is None else str(matrix_rank),
            "How many singular values stand clear of rounding error.",
        ),
        Headline(
            "Condition number",
            "not computed" if condition is None else f"{condition:.4g}".replace("inf", "∞"),
            "The largest singular value over the smallest: infinite if the matrix lacks full rank.",
        ),
        Headline(f"Error at k = {rank}", f"{spectrum.errors[rank - 1]:.2%}", "‖A − Aₖ‖ / ‖A‖ in the Frobenius norm."),
        Headline(
            f"Numbers at k = {rank}",
            f"{stored_numbers((m, n), rank):,} for {m * n:,}",
            "The factors' k(m + n + 1) numbers, in place of the matrix's mn.",
        ),
    )
    highest = break_even_rank((m, n))
    saving = f"up to the break-even rank of {highest:,}" if highest else "at no rank"
    norms = " · ".join(f"{NORMS[name].split(',')[0]} = {value:.6g}" for name, value in decomposition.norms.items())
    st.caption(f"{norms}. The factors are fewer numbers than the matrix {saving}.", help=". ".join(NORMS.values()))


def _downloads(decomposition: Decomposition, rank: int, source: Source) -> None:
    (m, n), known = decomposition.spectrum.shape, len(decomposition.factors.s)
    files = {f"Factors at k = {rank}": (job.factors_file, rank, f"factors-{rank}")}
    if decomposition.spectrum.complete and known > rank:
        files["All factors"] = job.factors_file, known, "factors"
    fits = m * n <= APP_LIMITS.cells
    with layout.downloads():
        suffix = layout.table_suffix((m, n) if fits else (m + n, rank), [suffix[1:].upper() for suffix in SUFFIXES])
        for label, (write, count, name) in files.items():
            layout.download(label, f"{source.stem}-{name}{suffix}", deferred(write, decomposition, count, suffix))
        if fits:
            file = deferred(job.approximation_file, decomposition, rank, suffix)
            layout.download(f"Approximation at k = {rank}", f"{source.stem}-approximation-{rank}{suffix}", file)
        else:
            st.caption("The approximation is too large for the app: `svdlab decompose --approximation` writes it.")


def _explain(decomposition: Decomposition, rank: int) -> None:
    spectrum = decomposition.spectrum
    (m, n), values = spectrum.shape, spectrum.values
    st.markdown(
        "Every matrix is a product of orthonormal columns U, singular values Σ and orthonormal rows Vᵀ, and so a sum "
        "of layers, each one column times one row. Keeping the strongest gives the approximation:"
    )
    st.latex(
        rf"\underset{{{m} \times {n}}}{{A}} \approx A_{{{rank}}} = \underset{{{m} \times {rank}}}{{U_{{{rank}}}}}\,"
        rf"\underset{{{rank} \times {rank}}}{{\Sigma_{{{rank}}}}}\,\underset{{{rank} \times {n}}}{{V_{{{rank}}}^\top}}"
        rf" = \sum_{{i=1}}^{{{rank}}} \sigma_i\, u_i v_i^\top"
    )
    spectral = f" In the spectral norm the error is the next value, {values[rank]:.6g}." if rank < len(values) else ""
    st.markdown(
        f"No matrix of rank {rank} comes closer (Eckart and Young). These layers hold "
        f"**{spectrum.energy[rank - 1]:.3%}** of the energy Σσ². The Frobenius error is the root of the energy left "
        f"out: **{spectrum.errors[rank - 1] * spectrum.norm:.6g}**, against ‖A‖ = {spectrum.norm:.6g}.{spectral}"
    )
