"""Which format makes this picture smallest, at the patch codec's quality."""

import math

import streamlit as st

from svdlab.figures.codec import quality_against_size
from svdlab.figures.pictures import decibels
from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.jobs.codec import Compressed
from svdlab.jobs.codec import format_comparison as job
from svdlab.jobs.codec.format_comparison import PATCH_CODEC, EncodedFile
from svdlab.ui import layout
from svdlab.ui.runner import deferred, run
from svdlab.ui.settings import url_bound
from svdlab.wording import dimensions, file_size

MOST_MEASURED_PIXELS = 13_000_000

# These encoders take over 40 bytes a pixel, which past this size would not leave the app enough memory.
HIGH_MEMORY_FORMATS, HIGH_MEMORY_PIXELS = ("AVIF", "Lossless WebP"), 26_000_000


def show(picture: Picture, result: Compressed, source: Source) -> None:
    measured = run("Sampling the picture", job.sample, picture)
    if measured is not picture:
        note, can_wait = st.empty(), picture.width * picture.height <= MOST_MEASURED_PIXELS
        if can_wait and st.toggle(
            "Measure the whole picture, which may take minutes", **url_bound("whole_picture", False)
        ):
            measured = picture
        else:
            note.caption(
                f"These sizes are for a {dimensions(measured.width, measured.height)} sample from all over the picture."
            )
    curves = run("Saving it in each format", job.rate_distortion, measured)
    entries = run("Finding each format's smallest file", job.smallest_files, curves, picture, result)
    st.markdown(_verdict(entries, result.psnr))
    if source.size < len(result.svdz):
        st.markdown(f"The original file, at {file_size(source.size)}, is smaller than the .svdz as it is.")
    too_large = HIGH_MEMORY_FORMATS if picture.width * picture.height > HIGH_MEMORY_PIXELS else ()
    usuals = [entry for entry in entries if entry.name != PATCH_CODEC]
    usual = next(entry for entry in usuals if entry.name not in too_large)
    if usual is not usuals[0]:
        st.caption(f"Saving a picture this large as {usuals[0].name} takes more memory than the app has.")
    layout.download(
        f"As {usual.name}",
        f"{source.stem}-small{job.SUFFIXES[usual.name]}",
        deferred(job.encode, picture, usual.name, usual.setting),
        help="The smallest of the files that other programs open too.",
    )
    layout.draw([quality_against_size(curves, entries)])
    st.dataframe(
        {
            "Format": [entry.name for entry in entries],
            "Its quality setting": [str(entry.setting) if entry.name in job.LOSSY else "" for entry in entries],
            "Bytes": [entry.size for entry in entries],
            "PSNR": [decibels(entry.psnr) for entry in entries],
        },
        column_config={"Bytes": st.column_config.NumberColumn(format="localized")},
    )
    if missing := [name for name in job.LOSSY if all(entry.name != name for entry in entries)]:
        st.caption(f"Left out, for not reaching this PSNR or not holding this picture: {', '.join(missing)}.")
    st.caption("PSNR is one measure among several. JPEG, WebP and AVIF are tuned for the eye and gain ground by SSIM.")


def _verdict(entries: list[EncodedFile], psnr: float) -> str:
    winner, ours = entries[0], next(entry for entry in entries if entry.name == PATCH_CODEC)
    quality = f"At {psnr:.1f} dB" if math.isfinite(psnr) else "For the exact pixels"
    other = entries[1] if winner is ours else ours
    names = [name.replace(PATCH_CODEC, "the patch codec") for name in (winner.name, other.name)]
    return (
        f"{quality}, **{names[0]} wins**, with {winner.size:,} bytes against {other.size:,} for "
        f"{names[1]}.{' Only svdlab opens a .svdz, though.' if winner is ours else ''}"
    )
