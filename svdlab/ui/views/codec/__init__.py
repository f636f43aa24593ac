"""The Compress page's second view: the patch codec, and how it fares against other formats."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import streamlit as st

from svdlab.errors import InputError
from svdlab.figures import codec as figures
from svdlab.figures.pictures import decibels, errors
from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.jobs import codec as job
from svdlab.jobs.codec import Compressed, Target, usual_formats
from svdlab.jobs.codec.basis import Basis, basis
from svdlab.jobs.codec.format_comparison import jpeg_within
from svdlab.jobs.codec.usual_formats import FORMATS, LOSSY, SAMPLE_PIXELS, ImageFile
from svdlab.ui import layout, settings
from svdlab.ui.runner import run
from svdlab.ui.settings import as_titled, between, url_bound
from svdlab.ui.shell import showing_errors
from svdlab.ui.text import literal
from svdlab.ui.views import picture_comparison as comparison
from svdlab.ui.views.codec import format_comparison
from svdlab.wording import file_size

USUAL_PSNR = 35.0
USUAL_BITS = 0.5  # a pixel
SVDZ = ".svdz"
MOST_AVIF_PIXELS = 26_000_000  # its encoder takes over 40 bytes a pixel


def show(picture: Picture, source: Source) -> None:
    with st.sidebar:
        target = _target(picture)
        names = _formats(picture)
        meaning = "The file whose figures and picture are shown. Every format can be downloaded."
        name = settings.menu("Format to show", as_titled([SVDZ, *names]), "file", help=meaning)
        meaning = "Fewer pixels can look better in a small file."
        may_shrink = name in LOSSY and target.bytes is not None
        shrink = may_shrink and st.toggle("Shrink if that looks better", help=meaning, **url_bound("shrink", False))
        against = settings.choice("Compare with", {"original": "Original", "jpeg": "JPEG of this size"}, "against")

    def coded() -> Compressed:
        return run("Compressing the picture", job.compress, picture, target)

    @cache  # the runner keeps no errors
    def coded_if_possible() -> Compressed | None:
        with suppress(InputError):
            return coded()
        return None

    def saved_as(name: str) -> tuple[ImageFile, ...]:
        return run(f"Finding the best {name}", usual_formats.candidates, picture, name, target)

    def usual_files(count: int = len(names)) -> list[ImageFile]:
        return usual_formats.ranked([file for name in names[:count] for file in saved_as(name)], target)

    def compared(label: str, shown: Picture, size: int) -> dict[str, Picture]:
        if against == "original":
            return {"Original": picture, label: shown}
        file, jpeg = run("Making a JPEG of this size", jpeg_within, picture, size)
        if file.size > size:
            st.caption("JPEG cannot make a file this small, so this is its smallest.")
        return {f"JPEG, {file_size(file.size)}, {decibels(file.psnr)}": jpeg, label: shown}

    described, top = None, st.container()
    buttons, below_buttons = st.empty(), st.container()
    with showing_errors():  # one format may fail where others keep the target
        if name == SVDZ:
            result = coded()
            label, shown, size = "Patch codec", result.picture, len(result.svdz)
            described = figures.describe(picture, target, result, [source])
        else:
            file = usual_formats.chosen(saved_as(name), name, target, shrink)
            label, shown, size = name, run("Opening the file", usual_formats.decode, file.content, picture), file.size
            described = figures.describe_file(picture, target, file, [source])
        with top:
            layout.summary(described)
        views = {
            "Before and after": lambda: comparison.wipe(compared(label, shown, size)),
            "1:1 crop": lambda: comparison.crop(compared(label, shown, size)),
            "Error map and SSIM": lambda: layout.draw(errors(picture, shown, run)),
            **({"Basis": layout.view(described, "Basis")} if name == SVDZ else {}),
            "Against other formats": lambda: format_comparison.show(
                picture, target, coded_if_possible(), usual_files()
            ),
        }
        layout.tabs(views, "codec_tab")
        if name == SVDZ:
            layout.explorer(described)
    # The picture waits for no other format, and of a large picture each is offered as soon as it is found.
    first_count = 1 if picture.width * picture.height > SAMPLE_PIXELS else len(names)
    for count in range(first_count, len(names) + 1):
        with below_buttons:
            files, svdz = usual_files(count), coded_if_possible()
        with buttons.container(horizontal=True, gap="xsmall"):
            _downloads(files, svdz, source, f"{count} formats")
    with below_buttons:
        _remarks(files, source)
    if described:
        with layout.downloads(described):
            pass
    if described and name == SVDZ:
        layout.how_it_works(lambda: _explain(run("Reading the basis", basis, picture, result), result))


def _formats(picture: Picture) -> list[str]:
    if picture.width * picture.height <= MOST_AVIF_PIXELS:
        return list(FORMATS)
    st.caption("An AVIF this large takes more memory than the app has. The command can make one.")
    return [name for name in FORMATS if name != "AVIF"]


def _downloads(files: Sequence[ImageFile], svdz: Compressed | None, source: Source, key: str) -> None:
    for file in files:
        ending = f"{file.width}x{file.height}" if file.is_shrunk else "small"
        label, meaning = figures.file_label(file), literal(" ".join(file.notes)) or None
        layout.download(label, f"{source.stem}-{ending}{file.suffix}", file.content, help=meaning, key=f"{key} {label}")
    if svdz:
        label = f".svdz, {file_size(len(svdz.svdz))}, {decibels(svdz.psnr)}"
        layout.download(label, f"{source.stem}.svdz", svdz.svdz, help="Only svdlab opens it.", key=key)


def _remarks(files: Sequence[ImageFile], source: Source) -> None:
    if any(file.is_shrunk for file in files):
        st.caption("A shrunk file is offered where fewer pixels look better at this size, or all of them do not fit.")
    if files and source.size < min(file.size for file in files):
        st.caption(f"The original file, at {file_size(source.size)}, is smaller as it is.")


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
