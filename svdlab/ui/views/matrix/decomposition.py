"""Decomposing on the Matrix page."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from svdlab.core.matrix.demonstrations import noisy_matrix
from svdlab.core.ranks import RankRule
from svdlab.figures import matrix as figures
from svdlab.figures.matrix import noise_threshold
from svdlab.figures.matrix.results import against_qr
from svdlab.figures.matrix.unit_circle import unit_circle
from svdlab.formats.tables import Table
from svdlab.jobs import matrix as job
from svdlab.jobs.matrix import MatrixDecomposition
from svdlab.jobs.matrix.by_hand import LONGEST_SIDE
from svdlab.samples.textbook import DIGIT
from svdlab.ui import layout, settings
from svdlab.ui.budget import APP_LIMITS
from svdlab.ui.runner import deferred, run, run_job
from svdlab.ui.settings import between, current, url_bound
from svdlab.ui.views.matrix import by_hand
from svdlab.ui.views.matrix.files import file_name, matrix_suffix

# Whoever types a matrix this small most likely wants to see it worked out.
HOMEWORK_SIDE = 4


def show(table: Table, options: DeltaGenerator) -> None:
    is_digit = table.source == DIGIT.source
    matrix = run("Checking the numbers", job.open_matrix, table)
    first, shape = run("Decomposing the matrix", job.decompose, matrix, job.first_ceiling(matrix)), matrix.values.shape
    usual = 2 if is_digit else RankRule("energy", 0.9).rank(first.spectrum) or min(10, len(first.factors.s))
    with options:
        rule = settings.rank_rule(job.highest_rank(shape, APP_LIMITS), usual)
    result, threshold = run_job(job.analyse, table, rule), 0.8 if is_digit else 0.5
    decomposition, rank = result.decomposition, result.rank
    described = figures.describe(result, current("numbers", False), current("threshold", threshold, between(0, 1)))

    def approximation_controls() -> None:
        _show_as()
        if decomposition.is_bitmap:
            st.slider("Threshold for a 1", 0.0, 1.0, step=0.05, **url_bound("threshold", threshold, between(0, 1)))

    views: dict[str, Callable[[], object]] = {
        "Factors": layout.view(described, "Factors", _show_as),
        "Approximation": layout.view(described, "Approximation", approximation_controls),
        "SVD against QR": partial(_against_qr, decomposition, rank),
        "Denoising": partial(_denoising, decomposition, rank),
    }
    if max(shape) <= LONGEST_SIDE:
        worked = {
            "By hand": partial(by_hand.steps, table, decomposition),
            by_hand.CHECK_TAB: partial(by_hand.check, table, decomposition),
        }
        views = worked | views if table.typed and max(shape) <= HOMEWORK_SIDE else views | worked
    if shape == (2, 2) and not table.is_complex:
        views["Unit circle"] = lambda: layout.draw(unit_circle(decomposition))
    layout.summary(described)
    layout.tabs(views)
    layout.explorer(described)
    with layout.downloads(described):
        _downloads(decomposition, rank, table)
    layout.how_it_works(lambda: _explain(decomposition, rank))


def _show_as() -> None:
    settings.choice("Show as", {False: "Heat maps", True: "Numbers"}, "numbers")


def _against_qr(decomposition: MatrixDecomposition, rank: int) -> None:
    if job.is_quick(decomposition.matrix):
        layout.draw(against_qr(run("Computing the pivoted QR", job.compare_with_qr, decomposition), rank))
    else:
        st.info("Pivoted QR works on the whole matrix at once, and this one is too large for that here.")


def _denoising(decomposition: MatrixDecomposition, rank: int) -> None:
    st.markdown(
        "Noise adds many small singular values. Cutting at Gavish and Donoho's threshold keeps those that stand above "
        "them. The rule assumes that most of the values are noise, and that the noise is equally strong in all cells."
    )
    left, right = st.columns(2)
    true_rank = left.slider("True rank of a generated matrix", 1, 12, **url_bound("true_rank", 5, between(1, 12)))
    meaning = "The standard deviation of the noise. The true entries have a size of 1 on average."
    noise = right.slider("Noise", 0.05, 3.0, step=0.05, help=meaning, **url_bound("noise", 0.5, between(0.05, 3)))
    layout.draw(noise_threshold.experiment(run("Adding noise", noisy_matrix, true_rank, noise)))
    layout.section("This matrix")
    layout.draw(noise_threshold.of_spectrum(decomposition.spectrum, rank))


def _downloads(decomposition: MatrixDecomposition, rank: int, table: Table) -> None:
    (m, n), known = decomposition.spectrum.shape, len(decomposition.factors.s)
    files = {f"Factors at k = {rank}": (job.factors_file, rank, f"factors-{rank}")}
    if decomposition.spectrum.complete and known > rank:
        files["All factors"] = job.factors_file, known, "factors"
    fits = m * n <= APP_LIMITS.cells
    suffix = matrix_suffix((m, n) if fits else (m + n, rank))
    for label, (write, count, name) in files.items():
        layout.download(label, file_name(table, name, suffix), deferred(write, decomposition, count, suffix))
    if fits:
        file = deferred(job.approximation_file, decomposition, rank, suffix)
        layout.download(f"Approximation at k = {rank}", file_name(table, f"approximation-{rank}", suffix), file)
    else:
        st.caption("The approximation is too large for the app: `svdlab decompose --approximation` writes it.")


def _explain(decomposition: MatrixDecomposition, rank: int) -> None:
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
