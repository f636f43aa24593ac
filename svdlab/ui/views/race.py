"""Which format makes this picture smallest, at the patch codec's quality."""

import math

import plotly.graph_objects as go
import streamlit as st

from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.jobs import rivals as job
from svdlab.jobs.codec import Compressed
from svdlab.jobs.rivals import PATCH_CODEC, Entry, Field
from svdlab.ui import charts, layout, settings, text
from svdlab.ui.runner import deferred, run, run_now
from svdlab.ui.views import comparison

MOST_RACED_PIXELS = 13_000_000

# These encoders take over 40 bytes a pixel, which past this size would not leave the app enough memory.
HUNGRY, MOST_HUNGRY_PIXELS = ("AVIF", "Lossless WebP"), 26_000_000


def show(picture: Picture, result: Compressed, source: Source) -> None:
    raced = run_now("Sampling the picture", job.sample, picture)
    if raced is not picture:
        note, can_wait = st.empty(), picture.width * picture.height <= MOST_RACED_PIXELS
        if can_wait and st.toggle("Measure the whole picture, which may take minutes", key=settings.page_key("race")):
            raced = picture
        else:
            note.caption(
                f"These sizes are for a {text.size(raced.width, raced.height)} sample from all over the picture."
            )
    field = run("Saving it in each format", job.field, raced)
    entries = run("Finding each format's smallest file", job.race, field, picture, result)
    st.markdown(_verdict(entries, result.psnr))
    if source.size < len(result.svdz):
        st.markdown(f"The original file, at {text.file_size(source.size)}, is smaller than the .svdz as it is.")
    too_hungry = HUNGRY if picture.width * picture.height > MOST_HUNGRY_PIXELS else ()
    usuals = [entry for entry in entries if entry.name != PATCH_CODEC]
    usual = next(entry for entry in usuals if entry.name not in too_hungry)
    if usual is not usuals[0]:
        st.caption(f"Saving a picture this large as {usuals[0].name} takes more memory than the app has.")
    layout.download(
        f"As {usual.name}",
        f"{source.stem}-small{job.SUFFIXES[usual.name]}",
        deferred(job.encode, picture, usual.name, usual.setting),
        help="The smallest of the files that other programs open too.",
    )
    charts.show(_chart(field, entries))
    st.dataframe(
        {
            "Format": [entry.name for entry in entries],
            "Its quality setting": [str(entry.setting) if entry.name in job.LOSSY else "" for entry in entries],
            "Bytes": [entry.size for entry in entries],
            "PSNR": [comparison.decibels(entry.psnr) for entry in entries],
        },
        column_config={"Bytes": st.column_config.NumberColumn(format="localized")},
    )
    if missing := [name for name in job.LOSSY if all(entry.name != name for entry in entries)]:
        st.caption(f"Left out, for not reaching this PSNR or not holding this picture: {', '.join(missing)}.")
    st.caption("PSNR is one measure among several. JPEG, WebP and AVIF are tuned for the eye and gain ground by SSIM.")


def _verdict(entries: list[Entry], psnr: float) -> str:
    winner, ours = entries[0], next(entry for entry in entries if entry.name == PATCH_CODEC)
    quality = f"At {psnr:.1f} dB" if math.isfinite(psnr) else "For the exact pixels"
    other = entries[1] if winner is ours else ours
    names = [name.replace(PATCH_CODEC, "the patch codec") for name in (winner.name, other.name)]
    return (
        f"{quality}, **{names[0]} wins**, with {winner.size:,} bytes against {other.size:,} for "
        f"{names[1]}.{' Only svdlab opens a .svdz, though.' if winner is ours else ''}"
    )


def _chart(field: Field, entries: list[Entry]) -> go.Figure:
    traces, colours = [], (charts.BLUE, charts.GREY, charts.GREEN, charts.PINK, charts.ORANGE)
    for name, colour in zip((PATCH_CODEC, job.RANK_K, *job.LOSSY), colours, strict=True):
        points = [*field.curves.get(name, ()), *(entry for entry in entries if entry.name == name)]
        finite = sorted((entry.size / 1000, entry.psnr) for entry in points if math.isfinite(entry.psnr))
        traces.append(charts.curve([y for _, y in finite], name, [x for x, _ in finite], line={"color": colour}))
    figure = charts.chart(
        "Quality against size",
        "File size, kB",
        "PSNR, dB",
        traces,
        xaxis_type="log",
        xaxis_dtick="D2",
        xaxis_tickformat=",~g",
        height=440,
    )
    psnr = next(entry.psnr for entry in entries if entry.name == PATCH_CODEC)
    return charts.mark(figure, "", y=psnr) if math.isfinite(psnr) else figure
