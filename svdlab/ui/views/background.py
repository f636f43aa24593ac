"""The Background page: settings, the separated clip or the merged photos, and the exports."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import streamlit as st

from svdlab.core.background import robust, textbook
from svdlab.figures import background as figures
from svdlab.figures import charts
from svdlab.figures.content import Description
from svdlab.figures.pictures import BEFORE_AND_AFTER
from svdlab.formats.images import Picture
from svdlab.formats.images.writing import encode_image
from svdlab.formats.source import Source
from svdlab.formats.video import by_clip, open_clip
from svdlab.formats.video.clip import Clip
from svdlab.jobs.background import exports, photos
from svdlab.jobs.background import scene as job
from svdlab.jobs.background.exports import VideoKind
from svdlab.jobs.background.photos import Fills, MergedPhotos
from svdlab.jobs.background.scene import BackgroundSettings, Scene, Separation
from svdlab.jobs.pictures import Preview
from svdlab.ui import layout, pictures, settings
from svdlab.ui.runner import deferred, run, run_job
from svdlab.ui.settings import as_titled, between, url_bound
from svdlab.ui.shell import showing_errors
from svdlab.wording import file_size

VIDEOS: dict[str, VideoKind] = {
    "Foreground video": "foreground",
    "Background video": "background",
    "Mask video": "mask",
    "Steadied video": "steadied",
}
CLEAN_BACKGROUND, ZIP = "Clean background", "Frames as a zip"
HIGHEST_RANK = 20
THUMBNAIL_WIDTH = 100

# A clip of up to this many pixels in all goes through in about a second, so nobody need ask for that.
QUICK_PIXELS = 50_000_000


def _pick_clip(sources: tuple[Source, ...]) -> tuple[Source, ...]:
    """Ask which clip to show, if the files make several. The newest is the default."""
    clips = by_clip(sources)
    if len(clips) == 1:
        return clips[0]
    names = [f"{n}. {clip[0].name}{f' and {len(clip) - 1} more' * (len(clip) > 1)}" for n, clip in enumerate(clips, 1)]
    return clips[names.index(st.sidebar.selectbox("Clip", names, len(names) - 1))]


def show(uploaded: tuple[Source, ...]) -> None:
    sources = _pick_clip(uploaded)
    clip = run("Opening the clip", open_clip, sources)
    settings.reset_on_change(["range", "frame", "fill", "spot"], sources)
    with st.sidebar:
        chosen = _pick_settings(clip)
    result = run_job(job.analyse, clip, chosen)
    if merged := result.merged:
        result = replace(result, settings=replace(chosen, fill=_chosen_fills(merged)))
    described, fills = figures.describe(result, sources), result.settings.fill

    views: dict[str, Callable[[], object]] = {"Play": lambda: _play(result.scene, chosen.sensitivity)}
    if merged:
        views = {BEFORE_AND_AFTER: lambda: _wipe(merged, fills)}
        if merged.spots:
            views["Spots to check"] = lambda: _spots(merged, fills)
    views["Frame by frame"] = lambda: _scrub(result)
    layout.notes(described.notes)
    layout.tabs(views | {title: layout.view(described, title) for title in ("The matrix", "Singular vectors")})
    layout.headlines(*described.headlines)
    _downloads(described, result, sources[0].stem)
    layout.explorer(described)
    layout.how_it_works(lambda: _explain(result.scene, chosen.sensitivity))


def _pick_settings(clip: Clip) -> BackgroundSettings:
    meaning = "Adaptive follows the light and each pixel's noise. Textbook is the rank-k SVD."
    method = settings.choice("Method", figures.METHODS, "method", help=meaning)
    rank = settings.rank_slider(min(len(clip), HIGHEST_RANK), 1) if method == "textbook" else 1
    meaning = "Higher finds fainter things, and more noise. Twice the sensitivity halves the thresholds."
    sensitivity = st.slider(
        "Sensitivity", 0.3, 3.0, step=0.1, help=meaning, **url_bound("sensitivity", 1.0, between(0.3, 3))
    )
    meaning = "If the camera moves, bring all frames into one view first. A fixed camera is left as it is."
    align = st.toggle("Align a moving camera", help=meaning, **url_bound("align", True))
    if clip.is_photos:
        return BackgroundSettings(method, rank, sensitivity, align=align)
    length = float(np.ceil(clip.times[-1] * 10 - 1e-6) / 10)
    bound = url_bound("range", (0.0, length), lambda ends: len(ends) == 2 and 0 <= ends[0] <= ends[1] <= length)
    start, end = st.slider("Time range, seconds", 0.0, length, (0.0, length), 0.1, "%.1f", **bound)
    return BackgroundSettings(method, rank, sensitivity, start, end if end < length else None, align)


def _chosen_fills(merged: MergedPhotos) -> Fills:
    def fits(pairs: Fills) -> bool:
        spots = range(1, len(merged.spots) + 1)
        return all(spot in spots and photo - 1 in merged.photos for spot, photo in pairs)

    nothing: Fills = ()
    return tuple((int(spot), int(photo)) for spot, photo in settings.current("fill", nothing, fits))


def _wipe(merged: MergedPhotos, fills: Fills) -> None:
    compared = figures.before_and_after(merged, fills, run)
    pictures.wipe({label: run("Making the preview", Preview.of, picture) for label, picture in compared.items()})


def _spots(merged: MergedPhotos, fills: Fills) -> None:
    """Show a spot as each photo has it, and let the visitor choose the one that fills it."""
    overview, choosing = st.columns([3, 2])
    with overview:
        layout.draw(figures.spots(merged, fills, run))
    with choosing:
        spot = settings.menu("Spot", as_titled(range(1, len(merged.spots) + 1)), "spot")
        views = photos.spot_in_each(merged, spot)
        titles = {0: "The photos that agree most"} | {number: f"Photo {number}" for number in views}
        key = settings.page_key(f"filled from{settings.menu_name(titles)}")

        def keep() -> None:
            chosen = dict(fills) | {spot: st.session_state[key]}
            settings.remember("fill", [pair for pair in chosen.items() if pair[1]] or None)

        st.session_state[key] = dict(fills).get(spot, 0)
        st.selectbox("Fill it from", list(titles), format_func=titles.__getitem__, key=key, on_change=keep)
        with st.container(horizontal=True):
            for number, pixels in views.items():
                with st.container(width=THUMBNAIL_WIDTH):
                    pictures.picture(pixels, titles[number])


def _is_quick(scene: Scene) -> bool:
    weight = 3 if scene.samples.method == "rpca" else 1
    return weight * len(scene.samples.span) * scene.clip.height * scene.clip.width <= QUICK_PIXELS


def _scrub(result: Separation) -> None:
    scene, motion, shown = result.scene, result.motion, st.container()
    clip, span = scene.clip, scene.samples.span
    bound = url_bound("frame", figures.busiest_frame(motion), span.__contains__)
    index = st.slider("Frame", span.start, span.stop - 1, **bound)
    with shown:
        layout.draw(figures.frame(result, index, run))
    chart, partly = st.container(), len(motion.indices) < len(span)
    label = f"Measure all {len(span):,} frames, and not only the {len(motion.indices)} samples"
    if partly and (_is_quick(scene) or st.toggle(label, **url_bound("every", False))):
        motion = run("Measuring the motion", job.motion, scene, result.settings.sensitivity)

    def jump() -> None:
        if points := st.session_state["motion"].selection.points:
            settings.remember("frame", int(motion.indices[points[0]["point_index"]]))

    with chart:
        figure = charts.mark(figures.motion_chart(motion, clip), f" {clip.times[index]:.2f} s", x=clip.times[index])
        layout.chart(figure, key="motion", on_select=jump, selection_mode="points")
        st.caption("Click the curve to jump to that moment.")


def _play(scene: Scene, sensitivity: float) -> None:
    shown, count = st.container(), len(scene.samples.span)
    is_whole = _is_quick(scene) or st.toggle(f"Play all {count:,} frames", **url_bound("whole", False))
    caption = "Above, the original and its background; below, the foreground and its mask. At the working size."
    with shown:
        if is_whole:
            _player(run("Making the video", exports.video, scene, sensitivity, "overview"), scene)
        else:
            _player(run("Making the preview", exports.time_lapse, scene, sensitivity), scene)
            caption = f"A time-lapse of {len(scene.samples.indices)} frames. {caption}"
        st.caption(caption)


def _player(video: bytes, scene: Scene) -> None:
    pictures.frame(scene.clip.width / scene.clip.height).video(video, loop=True, autoplay=True, muted=True)


def _downloads(described: Description, result: Separation, stem: str) -> None:
    """Offer the exports. One that can take minutes is made with progress, and shown, before it is offered."""
    scene, clip = result.scene, result.scene.clip
    names = [*(name for name, kind in VIDEOS.items() if kind != "steadied" or scene.samples.camera), ZIP]
    with layout.downloads(described):
        if result.merged or len(scene.samples.span) * clip.height * clip.width <= 4 * QUICK_PIXELS:
            png = deferred(exports.background_file, result)
            layout.download(CLEAN_BACKGROUND, f"{stem}-background.png", png, help="A PNG at the clip's full size.")
            if result.merged:
                layout.download(
                    "As a JPEG", f"{stem}-background.jpg", deferred(exports.background_file, result, ".jpg")
                )
        else:
            names.insert(0, CLEAN_BACKGROUND)
        name = settings.menu("Export", as_titled(names), "export", width=220)
        asked, order = settings.page_key("asked"), hash((scene, result.settings, name))
        if st.session_state.pop(asked, None) != order:
            st.button(
                "Create video" if name in VIDEOS else "Create file",
                icon=":material/movie:",
                on_click=st.session_state.update,
                args=({asked: order},),
            )
            return
        button = st.container(width="content")
    with showing_errors():
        ending, data = _export(result, name)
        st.session_state[asked] = order  # only now, so that what failed or was cancelled does not start again
        with button:
            layout.download(f"{name}, {file_size(len(data))}", f"{stem}-{ending}", lambda: data)


def _export(result: Separation, name: str) -> tuple[str, bytes]:
    """The end of the file's name, and its content."""
    scene, sensitivity = result.scene, result.settings.sensitivity

    def clean() -> Picture:
        if result.merged:
            return run("Filling the spots", photos.filled, result.merged, result.settings.fill)
        return run("Making the clean background", job.clean_background, scene)

    if name == CLEAN_BACKGROUND:
        return "background.png", run("Making the file", encode_image, clean(), ".png")
    if name == ZIP:
        return "frames.zip", run("Making the zip", exports.frames_zip, scene, sensitivity, clean())
    picture = clean() if VIDEOS[name] in ("background", "steadied") else None
    video = run("Making the video", exports.video, scene, sensitivity, VIDEOS[name], picture)
    _player(video, scene)
    return f"{VIDEOS[name]}.mp4", video


def _explain(scene: Scene, sensitivity: float) -> None:
    count, pixels, rank = len(scene.samples.indices), scene.grid.pixels, scene.model.rank
    first = figures.decomposed(scene, run).spectrum.energy[0]
    st.markdown(
        f"With {count} frames as its columns, the clip is a {pixels:,} × {count} matrix M. The background hardly "
        f"changes from column to column: rank 1 alone holds **{first:.2%}** of the energy."
    )
    threshold = f"is above {textbook.THRESHOLD / sensitivity:.3g} grey levels of 255"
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
