"""The Compress page's second view: the patch codec, and how it fares against other formats."""

import math

import streamlit as st

from svdlab.figures import codec as figures
from svdlab.figures.pictures import decibels, errors
from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.jobs import codec as job
from svdlab.jobs.codec import Compressed, Target
from svdlab.jobs.codec.basis import Basis, basis
from svdlab.jobs.codec.format_comparison import jpeg_within
from svdlab.ui import layout, settings
from svdlab.ui.runner import run
from svdlab.ui.settings import between, url_bound
from svdlab.ui.views import picture_comparison as comparison
from svdlab.ui.views.codec import format_comparison
from svdlab.wording import file_size

USUAL_PSNR = 35.0
USUAL_BITS = 0.5  # a pixel


def show(picture: Picture, source: Source) -> None:
    with st.sidebar:
        target = _target(picture)
        against = settings.choice("Compare with", {"original": "Original", "jpeg": "JPEG of this size"}, "against")
    result = run("Compressing the picture", job.compress, picture, target)
    described = figures.describe(picture, target, result, [source])

    def compared() -> dict[str, Picture]:
        if against == "original":
            return {"Original": picture, "Patch codec": result.picture}
        file, jpeg = run("Making a JPEG of this size", jpeg_within, picture, len(result.svdz))
        if file.size > len(result.svdz):
            st.caption("JPEG cannot make a file this small, so this is its smallest.")
        return {f"JPEG, {file_size(file.size)}, {decibels(file.psnr)}": jpeg, "Patch codec": result.picture}

    layout.summary(described)
    layout.tabs(
        {
            "Before and after": lambda: comparison.wipe(compared()),
            "1:1 crop": lambda: comparison.crop(compared()),
            "Error map and SSIM": lambda: layout.draw(errors(picture, result.picture, run)),
            "Basis": layout.view(described, "Basis"),
            "Against other formats": lambda: format_comparison.show(picture, result, source),
        },
        "codec_tab",
    )
    layout.explorer(described)
    with layout.downloads(described):
        layout.download(".svdz", f"{source.stem}.svdz", result.svdz, help="Only svdlab opens it.")
        comparison.image_downloads(result.picture, f"{source.stem}-decoded")
    with layout.how_it_works():
        _explain(run("Reading the basis", basis, picture, result), result)


def _target(picture: Picture) -> Target:
    if settings.choice("Ask for", {"quality": "Quality", "size": "Size"}, "aim") == "quality":
        bound = url_bound("quality", USUAL_PSNR, between(20, 60))
        return Target(psnr=st.slider("PSNR to reach, dB", 20.0, 60.0, step=0.5, **bound))
    usual = float(f"{max(picture.width * picture.height * USUAL_BITS / 8000, 1):.2g}")
    bound = url_bound("size", usual, between(0.001, 1e6))
    size = st.number_input("Size to stay within, kB", 0.001, 1e6, step=5.0, format="%g", **bound)
    return Target(bytes=math.floor(round(size * 1000, 6)))


def _explain(found: Basis, result: Compressed) -> None:
    (size, count), tiles = found.spectrum.shape, result.tiles
    subject = "The picture" if tiles == 1 else f"The picture is coded as {tiles} tiles. One of them"
    st.markdown(
        f"{subject} is cut into {count:,} patches, the columns of a {size} × {count:,} matrix $P$ for each colour "
        "component. In the basis $U$ of its singular vectors, most of a patch lies in a few numbers:"
    )
    st.latex(rf"P = U \Sigma V^\top, \qquad Q = \operatorname{{round}}(U^\top P \,/\, {found.step:.3g})")
    st.markdown(
        f"With this step, **{found.kept:.1%}** of the numbers in $Q$ are not zero. Unlike rank k, each patch keeps as "
        "many as it needs. A range coder stores them, with odds that it learns from their neighbours.\n\n"
        f"$U$ takes bytes too, so the file holds only the **{found.rotations}** steps of Jacobi's SVD, starting from "
        "JPEG's cosines, that pay for themselves. Cosines are close to most photos' singular vectors already: most of "
        "the gain on JPEG comes from the coder and from letting patches overlap, "
        f"{'as they do here' if found.lapped else 'though here they do better apart'}."
    )
