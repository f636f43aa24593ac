"""A small matrix as a book works it out."""

import numpy as np
import streamlit as st

from svdlab.core.arrays import dense
from svdlab.core.matrix import by_hand
from svdlab.figures.matrix.grids import printed
from svdlab.jobs.matrix import MatrixDecomposition

LONGEST_SIDE = 20


def show(decomposition: MatrixDecomposition) -> None:
    matrix, rank = dense(decomposition.matrix.values), decomposition.spectrum.numerical_rank
    if not 1e-150 < decomposition.spectrum.norm < 1e150:
        st.info("These entries are all zero, or too large or too small to square, so there are no steps to show.")
        return
    steps, (m, n) = by_hand(matrix, decomposition.factors), matrix.shape
    st.markdown("**1. Multiply the matrix by its transpose.**")
    st.latex(rf"A = {printed(matrix)}")
    st.latex(rf"A^\top A = {printed(steps.gram)}")
    st.markdown("**2. Find the eigenvalues of AᵀA.** Their square roots are the singular values.")
    st.latex(rf"\lambda = {printed(steps.eigenvalues)}")
    st.latex(rf"\Sigma = {printed(steps.sigma)}")
    st.markdown(f"**3. Its eigenvectors, of length 1 and in the same order, are the columns of the {n} × {n} V.**")
    st.latex(rf"V = {printed(steps.v)}")
    rest = f" That gives {rank} of the columns; the rest are any unit vectors at right angles to them." * (rank < m)
    st.markdown(f"**4. Get the {m} × {m} U from V, as U = AVΣ⁻¹,** one column for each σ above zero.{rest}")
    first = rf"\frac{{A v_1}}{{\sigma_1}} = {printed(matrix @ steps.v[:, 0] / steps.sigma[0, 0])}^\top"
    st.latex(rf"u_1 = {first}")
    st.latex(rf"U = {printed(steps.u)}")
    flipped = matrix - 2 * steps.sigma[0, 0] * np.outer(steps.u[:, 0], steps.v[:, 0])
    st.markdown(
        "**Why your book's signs may differ.** If v is an eigenvector, so is −v. Turning both uᵢ and vᵢ round leaves "
        "σᵢuᵢvᵢᵀ as it was, so both answers are right. Here the shorter vector of each pair (v, for a square matrix) "
        "has its largest entry positive. Where singular values are equal or zero, even the directions may differ.\n\n"
        "**Why the signs must be tied.** The columns of U are eigenvectors of AAᵀ, but finding them that way chooses "
        "their signs without regard to V. Step 4 ties each uᵢ to its vᵢ. With only u₁ turned round, the product is "
        "no longer A:"
    )
    st.latex(rf"U' \Sigma V^\top = {printed(flipped)}")
    st.caption("Programs avoid this route where they can: squaring the matrix loses its small singular values.")
