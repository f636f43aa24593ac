"""The Background page: settings, the clip frame by frame, and the exports."""

import numpy as np
import streamlit as st

from svdlab.formats.source import Source
from svdlab.formats.video import by_clip
from svdlab.formats.video.clip import Clip
from svdlab.jobs.background import exports
from svdlab.jobs.background import scene as job
from svdlab.jobs.background.exports import Film
from svdlab.jobs.background.scene import Method, Motion, Scene
from svdlab.ui import charts, layout, pictures, settings, text
from svdlab.ui.layout import Headline
from svdlab.ui.runner import deferred, run, run_now
from svdlab.ui.shell import showing_errors
from svdlab.ui.views import background_matrix

METHODS: dict[str, Method] = {"Robust": "robust", "Textbook": "textbook", "Robust PCA": "rpca"}
FILMS: dict[str, Film] = {
    "Foreground video": "foreground",
    "Background video": "background",
    "Mask video": "mask",
}
PLATE, ZIP = "Clean background", "Frames as a zip"
HIGHEST_RANK = 20

# A clip of up to this many pixels in all goes through in about a second, so nobody need ask for that.
QUICK_PIXELS = 50_000_000


def pick_clip(sources: tuple[Source, ...]) -> tuple[Source, ...]:
    """The uploader adds each new file to those that it holds, so the newest clip is shown."""
    clips = by_clip(sources)
    if len(clips) == 1:
        return clips[0]
    names = [f"{n}. {clip[0].name}{f' and {len(clip) - 1} more' * (len(clip) > 1)}" for n, clip in enumerate(clips, 1)]
    return clips[names.index(st.sidebar.selectbox("Clip", names, len(names) - 1))]


def show(clip: Clip, stem: str) -> None:
    with st.sidebar:
        meaning = (
            "A model that follows the light and knows each pixel's noise; the rank-k SVD; or low rank plus sparse."
        )
        method = METHODS[settings.choice("Method", list(METHODS), "method", help=meaning)]
        rank = settings.rank_slider(min(len(clip), HIGHEST_RANK), 1) if method == "textbook" else 1
        meaning = "Higher finds fainter things, and more noise. Twice the sensitivity halves the thresholds."
        sensitivity = st.slider("Sensitivity", 0.3, 3.0, 1.0, 0.1, help=meaning, **settings.linked("sensitivity"))
        start, end = _time_range(clip)
    samples = run("Reading frames", job.sample, clip, method, start, end)
    scene = run("Learning the background", job.learn, samples, rank, sensitivity if method == "robust" else 1)
    sampled = run_now("Finding what moves", job.sampled_motion, scene, sensitivity)
    layout.notes((*samples.notes, *scene.notes, *sampled.notes))
    _headlines(scene, sampled)
    layout.tabs(
        {
            "Frame by frame": lambda: _scrub(scene, sensitivity, sampled),
            "Play": lambda: _play(scene, sensitivity),
            "The matrix": lambda: background_matrix.parts(scene),
            "Singular vectors": lambda: background_matrix.vectors(scene),
        }
    )
    background_matrix.explorer(scene)
    _downloads(scene, sensitivity, stem)
    with layout.how_it_works():
        background_matrix.explain(scene, sensitivity)


def _time_range(clip: Clip) -> tuple[float, float]:
    whole = 0.0, float(np.ceil(clip.times[-1] * 10 - 1e-6) / 10)
    settings.follow("range", whole, (clip.name, whole))
    return st.slider("Time range, seconds", *whole, whole, 0.1, "%.1f", **settings.linked("range"))


def _headlines(scene: Scene, motion: Motion) -> None:
    clip, span, grid = scene.clip, scene.samples.span, scene.grid
    seconds = clip.times[span.stop] - clip.times[span.start]
    learnt = f"The model is learnt on {len(motion.indices)} frames at this size, where the masks are also found."
    layout.headlines(
        Headline("Clip", text.size(clip.width, clip.height), "The size of the exports, in pixels."),
        Headline("Frames", f"{len(span):,} in {seconds:.1f} s", "In the chosen time range."),
        Headline("Working size", text.size(grid.width, grid.height), learnt),
        Headline("Foreground", f"{motion.shares.mean():.1%}", "The share of the picture that moves, on average."),
    )


def _is_quick(scene: Scene) -> bool:
    weight = 3 if scene.samples.method == "rpca" else 1
    return weight * len(scene.samples.span) * scene.clip.height * scene.clip.width <= QUICK_PIXELS


def _scrub(scene: Scene, sensitivity: float, motion: Motion) -> None:
    clip, span = scene.clip, scene.samples.span
    shown, key = st.container(), settings.page_key("frame")
    busiest = int(motion.indices[motion.shares.argmax()])
    # Not `follow`: the busiest frame changes with the method, and the visitor's place should not.
    if st.session_state.get(f"{key}_of") != (clip.name, span) or key not in st.session_state:
        st.session_state[f"{key}_of"], st.session_state[key] = (clip.name, span), busiest
    index = st.slider("Frame", span.start, span.stop - 1, key=key, persist_state="session")
    with shown:
        # Reaching a frame can mean decoding hundreds before it.
        if views := (run_now if _is_quick(scene) else run)(
            "Reading the frame", exports.moment, scene, sensitivity, index
        ):
            pictures.picture_row({view.capitalize(): pixels for view, pixels in views.items()})
        else:
            st.info("This frame is damaged, and cannot be shown.")

    chart, partly = st.container(), len(motion.indices) < len(span)
    label = f"Measure all {len(span):,} frames, and not only the {len(motion.indices)} samples"
    if partly and (_is_quick(scene) or st.toggle(label, key=settings.page_key("every"))):
        motion = run("Measuring the motion", job.motion, scene, sensitivity)
    with chart:
        _motion_chart(motion, clip, index, key)


def _motion_chart(motion: Motion, clip: Clip, index: int, slider: str) -> None:
    trace = charts.curve(motion.shares, "Foreground", clip.times[motion.indices], mode="lines+markers", fill="tozeroy")
    figure = charts.chart("Motion", "Time, seconds", "Foreground share", [trace], height=240, yaxis_tickformat=".1~%")
    figure.update_traces(marker_size=3, unselected_marker_opacity=1).update_layout(hovermode="x")
    key = f"{slider}_chart"

    def jump() -> None:
        if points := st.session_state[key].selection.points:
            st.session_state[slider] = int(motion.indices[points[0]["point_index"]])

    charts.mark(figure, f" {clip.times[index]:.2f} s", x=clip.times[index])
    st.plotly_chart(figure, key=key, on_select=jump, selection_mode="points", config={"displaylogo": False})
    st.caption("Click the curve to jump to that moment.")


def _play(scene: Scene, sensitivity: float) -> None:
    film = run("Making the video", exports.video, scene, sensitivity, "overview")
    _player(film, scene)
    st.caption("Above, the original and its background; below, the foreground and its mask. At the working size.")


def _player(film: bytes, scene: Scene) -> None:
    pictures.frame(scene.clip.width / scene.clip.height).video(film, loop=True, autoplay=True, muted=True)


def _downloads(scene: Scene, sensitivity: float, stem: str) -> None:
    """What can take minutes is made with progress, and shown, before it is offered."""
    clip, names = scene.clip, [*FILMS, ZIP]
    with layout.downloads():
        if len(scene.samples.span) * clip.height * clip.width <= 4 * QUICK_PIXELS:
            png = deferred(exports.background_png, scene)
            layout.download(PLATE, f"{stem}-background.png", png, help="A PNG at the clip's full size.")
        else:
            names.insert(0, PLATE)
        name = st.selectbox("Export", names, key=settings.page_key(f"export_of_{len(names)}"), width=220)
        asked, order = settings.page_key("asked"), hash((scene, sensitivity, name))
        if st.session_state.pop(asked, None) != order:
            st.button("Make it", icon=":material/movie:", on_click=st.session_state.update, args=({asked: order},))
            return
        button = st.container(width="content")
    with showing_errors():
        ending, data = _export(scene, sensitivity, name)
        st.session_state[asked] = order  # only now, so that what failed or was cancelled does not start again
        with button:
            layout.download(f"{name}, {text.file_size(len(data))}", f"{stem}-{ending}", lambda: data)


def _export(scene: Scene, sensitivity: float, name: str) -> tuple[str, bytes]:
    """The end of the file's name, and its content."""
    if name == PLATE:
        return "background.png", run("Making the clean background", exports.background_png, scene)
    if name == ZIP:
        return "frames.zip", run("Making the zip", exports.frames_zip, scene, sensitivity)
    film = run("Making the video", exports.video, scene, sensitivity, FILMS[name])
    _player(film, scene)
    return f"{FILMS[name]}.mp4", film
