"""The Compress page's second view: the patch codec, and how it fares against other formats."""

import math

import streamlit as st

from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.jobs import codec as job
from svdlab.jobs import rivals
from svdlab.jobs.basis import Basis, basis
from svdlab.jobs.codec import Compressed, Target
from svdlab.ui import layout, pictures, settings, text
from svdlab.ui.explorer import rank_explorer
from svdlab.ui.runner import run, run_now
from svdlab.ui.views import comparison, race

USUAL_PSNR = 35.0
USUAL_BITS = 0.5  # a pixel


def show(picture: Picture, source: Source) -> None:
    with st.sidebar:
        target = _target(picture)
        against = settings.choice("Compare with", ["Original", "JPEG of this size"], "against")
    result = run("Compressing the picture", job.compress, picture, target)
    layout.headlines(
        comparison.size_headline(picture),
        comparison.psnr_headline(result.psnr),
        comparison.bits_headline(picture, len(result.svdz)),
        comparison.bytes_headline(len(result.svdz), source),
    )

    def compared() -> dict[str, Picture]:
        if against == "Original":
            return {"Original": picture, "Patch codec": result.picture}
        entry, jpeg = run("Making a JPEG of this size", rivals.jpeg_within, picture, len(result.svdz))
        if entry.size > len(result.svdz):
            st.caption("JPEG cannot make a file this small, so this is its smallest.")
        return {
            f"JPEG, {text.file_size(entry.size)}, {comparison.decibels(entry.psnr)}": jpeg,
            "Patch codec": result.picture,
        }

    found = run_now("Reading the basis", basis, picture, result)
    layout.tabs(
        {
            "Before and after": lambda: comparison.wipe(compared()),
            "1:1 crop": lambda: comparison.crop(compared()),
            "Error map and SSIM": lambda: comparison.errors(picture, result.picture),
            "Basis": lambda: _basis(found),
            "Against other formats": lambda: race.show(picture, result, source),
        },
        "codec_tab",
    )
    _explorer(found)
    with layout.downloads():
        layout.download(".svdz", f"{source.stem}.svdz", lambda: result.svdz, help="Only svdlab opens it.")
        comparison.image_downloads(result.picture, f"{source.stem}-decoded")
    with layout.how_it_works():
        _explain(found, result)


def _target(picture: Picture) -> Target:
    if settings.choice("Ask for", ["Quality", "Size"], "aim") == "Quality":
        return Target(psnr=st.slider("PSNR to reach, dB", 20.0, 60.0, USUAL_PSNR, 0.5, **settings.linked("quality")))
    usual = float(f"{max(picture.width * picture.height * USUAL_BITS / 8000, 1):.2g}")
    settings.follow("size", usual, usual)
    size = st.number_input("Size to stay within, kB", 0.001, 1e6, usual, 5.0, "%g", **settings.linked("size"))
    return Target(bytes=math.floor(round(size * 1000, 6)))


def _basis(found: Basis) -> None:
    pictures.picture_row(
        {
            "The singular vectors of the picture's patches, the strongest first.": found.singular,
            f"The basis in the file: cosines, turned towards this picture's own by {found.rotations} "
            f"rotation{'' if found.rotations == 1 else 's'}.": found.stored,
        }
    )


def _explorer(found: Basis) -> None:
    spectrum = found.spectrum
    kept = found.kept * spectrum.shape[0]
    rank_explorer(spectrum, min(max(round(kept), 1), len(spectrum.values)))
    st.caption(
        "These curves are of the matrix of patches. In the file each patch keeps as many numbers as it needs: "
        f"{kept:.1f} a colour component on average. The mark is at the nearest rank."
    )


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
