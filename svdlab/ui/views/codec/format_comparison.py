"""Which format does best on this picture, judged by the files that the page offers."""

from collections.abc import Sequence

import streamlit as st

from svdlab.figures import codec as figures
from svdlab.formats.images import Picture
from svdlab.jobs.codec import Compressed, Target
from svdlab.jobs.codec import format_comparison as job
from svdlab.jobs.codec.usual_formats import ImageFile, sample
from svdlab.ui import layout
from svdlab.ui.runner import run
from svdlab.wording import dimensions


def show(picture: Picture, target: Target, result: Compressed | None, files: Sequence[ImageFile]) -> None:
    layout.draw(figures.real_files(picture, target, result, files))
    measured = run("Sampling the picture", sample, picture)
    layout.draw([figures.quality_against_size(run("Saving it in each format", job.rate_distortion, measured))])
    if measured is not picture:
        st.caption(
            f"The curves are for a {dimensions(measured.width, measured.height)} sample from all over the picture, "
            "so their sizes are not those of the files above."
        )
    st.caption("PSNR is one measure among several. JPEG, WebP and AVIF are tuned for the eye and gain ground by SSIM.")
