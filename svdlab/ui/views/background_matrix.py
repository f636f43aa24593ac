"""The Background page's mathematics: the clip as a matrix."""

import streamlit as st

from svdlab.core.background import grey, robust
from svdlab.jobs.background import anatomy as job
from svdlab.jobs.background.anatomy import Anatomy
from svdlab.jobs.background.scene import Scene
from svdlab.ui import charts, pictures
from svdlab.ui.explorer import rank_explorer
from svdlab.ui.runner import run


def parts(scene: Scene) -> None:
    captions = "M", f"Its part of rank {scene.model.rank}", "The residual's size, doubled"
    pictures.picture_row(dict(zip(captions, run("Drawing the matrix", job.matrix_pictures, scene), strict=True)))
    st.caption(
        f"Each of the {len(scene.samples.indices)} columns of M is a grey frame, so time runs to the right. Of its "
        f"{scene.grid.pixels:,} rows, these are the pixels of four lines down the picture. What stays makes level "
        "stripes, which have a low rank; what moves breaks them."
    )


def vectors(scene: Scene) -> None:
    anatomy, times = _anatomy(scene), scene.clip.times[scene.samples.indices]
    values = anatomy.spectrum.values
    pictures.picture_row({f"u{k + 1}, σ = {values[k]:,.0f}": pixels for k, pixels in enumerate(anatomy.pictures)})
    curves = [charts.curve(curve, f"v{k + 1}", times) for k, curve in enumerate(anatomy.curves)]
    charts.show(charts.chart("Right singular vectors", "Time, seconds", "Weight of the picture", curves))
    st.caption(
        "Each left singular vector u of M is a picture, and its right vector v says how much of it each frame holds. "
        "The first is the scene; in the others, grey is zero."
    )


def explorer(scene: Scene) -> None:
    spectrum = _anatomy(scene).spectrum
    rank_explorer(spectrum, min(max(scene.model.rank, 1), len(spectrum.values)))
    if scene.samples.method != "textbook":
        st.caption(f"These curves are the plain SVD's. This method has its own {scene.model.rank} basis pictures.")


def explain(scene: Scene, sensitivity: float) -> None:
    count, pixels, rank = len(scene.samples.indices), scene.grid.pixels, scene.model.rank
    st.markdown(
        f"With {count} frames as its columns, the clip is a {pixels:,} × {count} matrix M. The background hardly "
        f"changes from column to column: rank 1 alone holds **{_anatomy(scene).spectrum.energy[0]:.2%}** of the energy."
    )
    threshold = f"is above {grey.THRESHOLD / sensitivity:.3g} grey levels of 255"
    match scene.samples.method:
        case "textbook":
            st.latex(rf"M = \underbrace{{\sum_{{i=1}}^{{{rank}}} \sigma_i\, u_i v_i^\top}}_\text{{background}} + R")
            st.markdown(
                f"A pixel is foreground where the residual R {threshold}. Least squares lets every passing thing "
                "pull at the background, which is why it leaves ghosts."
            )
        case "rpca":
            st.latex(rf"\min \|L\|_* + {max(count, pixels) ** -0.5:.3g}\, \|S\|_1 \quad\text{{with}}\quad L + S = M")
            st.markdown(
                f"The sum of singular values keeps the rank of the background L low, here **{rank}**, and the sum of "
                f"sizes keeps S sparse. A pixel is foreground where S {threshold}."
            )
        case "robust":
            st.latex(
                rf"x \approx \sum_{{i=1}}^{{{rank}}} c_i\, b_i \qquad \text{{score}} = \|(x - Bc) / \text{{noise}}\|"
            )
            st.markdown(
                f"Each frame x is fitted, in colour, by **{rank}** basis pictures: the scene at its calmest, under "
                "smooth changes of light and of colour, and the leading singular vectors of what those leave once "
                "the foreground is out. The fit all but ignores pixels that disagree with it. A region is foreground "
                f"where its score is above {robust.WEAK / sensitivity:.3g}, if part of it is above "
                f"{robust.STRONG / sensitivity:.3g}; shadows count half."
            )


def _anatomy(scene: Scene) -> Anatomy:
    return run("Decomposing the matrix", job.anatomy, scene.samples, max(job.SHOWN_VALUES, scene.model.rank))
