"""A clip's background and foreground as headlines, pictures and charts."""

from collections.abc import Callable, Sequence

import plotly.graph_objects as go

from svdlab.choices.background import BackgroundMethod
from svdlab.figures import charts, references
from svdlab.figures.content import EXPLORER, Block, Description, Headline, Illustration, Section
from svdlab.figures.pictures import BEFORE_AND_AFTER, side_by_side, size_headline
from svdlab.figures.rank_explorer import rank_explorer
from svdlab.figures.recipe import Recipe, call, command, data_argument
from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.formats.video.clip import Clip
from svdlab.jobs.background import matrix_view, photos
from svdlab.jobs.background.matrix_view import MatrixView
from svdlab.jobs.background.photos import MergedPhotos
from svdlab.jobs.background.scene import Motion, Scene, Separation
from svdlab.jobs.background.views import frame_views
from svdlab.jobs.steps import StepRunner
from svdlab.wording import counted, dimensions

METHODS: dict[BackgroundMethod, str] = {"robust": "Adaptive", "textbook": "Textbook", "rpca": "Robust PCA"}
_SENTENCES: dict[BackgroundMethod, tuple[str, str]] = {
    "robust": (
        "a low-rank model in the manner of Oliver, Rosario and Pentland (2000), fitted to each frame by reweighted "
        "least squares, with a noise level for each pixel",
        references.OLIVER,
    ),
    "textbook": ("the truncated SVD of the frames (Oliver, Rosario and Pentland, 2000)", references.OLIVER),
    "rpca": ("robust principal component analysis (Candès, Li, Ma and Wright, 2011)", references.CANDES),
}
_LUCAS_KANADE = (
    "Lucas, B. D. and Kanade, T. (1981). An iterative image registration technique with an application to stereo "
    "vision. Proceedings of the 7th International Joint Conference on Artificial Intelligence, 674–679."
)


def describe(
    result: Separation, inputs: Sequence[Source], fps: float | None = None, paths: Sequence[str] = ()
) -> Description:
    """Describe a separation. `paths` stand for the inputs in the command, if those came from folders."""
    scene, settings, motion = result.scene, result.settings, result.motion
    clip, span = scene.clip, scene.samples.span
    seconds, share = clip.times[span.stop] - clip.times[span.start], f"{motion.shares.mean():.1%}"
    headlines = [
        Headline("Clip", dimensions(clip.width, clip.height), "The size of the exports, in pixels."),
        Headline("Frames", f"{len(span):,} in {seconds:.1f} s", "Within the chosen time range."),
        Headline("Foreground", share, "The share of the picture that moves, on average."),
    ]
    sections: dict[str, Callable[[StepRunner], Section]] = {
        "Frame by frame": lambda run: [*frame(result, busiest_frame(motion), run), motion_chart(motion, clip)],
        "The matrix": lambda run: matrix(scene, run),
        "Singular vectors": lambda run: vectors(scene, run),
        EXPLORER: lambda run: explorer(scene, run),
    }
    method, cited = _SENTENCES[settings.method]
    methods = (
        f"The background of {len(span):,} frames of {dimensions(clip.width, clip.height)} pixels was estimated by "
        f"{method}. The model has rank {scene.model.rank}, and was learnt on {len(motion.indices)} frames at "
        f"{dimensions(scene.grid.width, scene.grid.height)} pixels. At a sensitivity of {settings.sensitivity:g}, "
        f"{share} of the pixels of those frames were foreground."
    )
    if merged := result.merged:
        headlines = [
            size_headline(merged.picture),
            Headline("Photos", str(len(merged.photos)), "Those that were merged."),
            Headline("Spots to check", str(len(merged.spots)), "Places in which no photo is clearly free."),
        ]
        sections = {BEFORE_AND_AFTER: lambda run: _merged_section(merged, settings.fill, run)} | sections
        methods = (
            f"{counted(len(merged.photos), 'photo')} were matched in exposure, and each pixel was taken as the mean of "
            "the largest group of them that agree. "
            + "".join(f"Spot {spot} was filled from photo {photo}. " for spot, photo in settings.fill)
            + f"For the masks, t{methods[1:]}"
        )
    cited_works = [cited]
    if scene.samples.camera:
        methods += " The frames were first aligned by tracked corners (Lucas and Kanade, 1981) and RANSAC."
        cited_works.append(_LUCAS_KANADE)
    elif not settings.align:
        methods += " The frames were not aligned."
    options = vars(settings) | {
        "rank": settings.rank if settings.method == "textbook" else None,
        "fps": fps,
        "align": None if settings.align else False,
        "fill": dict(settings.fill) or None,
    }
    flags = options | {"fill": tuple(f"{spot}={photo}" for spot, photo in settings.fill), "o": "separated"}
    commands = [command("background", paths or [source.name for source in inputs], flags)]
    python = [f"result = {call('svdlab.background', *data_argument(inputs, 'frames', paths), **options)}"]
    recipe = Recipe(inputs, options, commands if inputs else [], python)
    return Description("Background and foreground", headlines, result.notes, sections, methods, cited_works, recipe)


def before_and_after(merged: MergedPhotos, fills: photos.Fills, run: StepRunner) -> dict[str, Picture]:
    index, photo = next(iter(merged.photos.items()))
    clean = run("Filling the spots", photos.filled, merged, fills)
    return {f"Photo {index + 1}": photo.preview, "Without passers-by": clean}


def _merged_section(merged: MergedPhotos, fills: photos.Fills, run: StepRunner) -> Section:
    compared = before_and_after(merged, fills, run)
    return [*side_by_side(compared, run), *spots(merged, fills, run)]


def spots(merged: MergedPhotos, fills: photos.Fills, run: StepRunner) -> Section:
    if not merged.spots:
        return []
    clean = run("Filling the spots", photos.filled, merged, fills)
    pixels = run("Marking the spots", photos.marked, clean, merged.spots)
    return [Illustration(pixels, "The spots in which no photo is clearly free")]


def busiest_frame(motion: Motion) -> int:
    return int(motion.indices[motion.shares.argmax()])


def frame(result: Separation, index: int, run: StepRunner) -> Section:
    views = run("Reading the frame", frame_views, result.scene, result.settings.sensitivity, index)
    shown: list[Block] = [Illustration(pixels, view.capitalize()) for view, pixels in views.items()]
    return [shown[:2], shown[2:]] if shown else ["This frame is damaged, and cannot be shown."]


def motion_chart(motion: Motion, clip: Clip) -> go.Figure:
    trace = charts.curve(motion.shares, "Foreground", clip.times[motion.indices], mode="lines+markers", fill="tozeroy")
    figure = charts.chart("Motion", "Time, seconds", "Foreground share", [trace], height=240, yaxis_tickformat=".1~%")
    return figure.update_traces(marker_size=3, unselected_marker_opacity=1).update_layout(hovermode="x")


def matrix(scene: Scene, run: StepRunner) -> Section:
    captions = "M", f"Its part of rank {scene.model.rank}", "The residual's size, doubled"
    return [
        list(map(Illustration, run("Drawing the matrix", matrix_view.matrix_pictures, scene), captions)),
        f"Each of the {len(scene.samples.indices)} columns of M is a grey frame, so time runs to the right. Of its "
        f"{scene.grid.pixels:,} rows, these are the pixels of four vertical lines in the picture. What stays makes "
        "horizontal stripes, which have a low rank. What moves breaks them.",
    ]


def vectors(scene: Scene, run: StepRunner) -> Section:
    view, times = decomposed(scene, run), scene.clip.times[scene.samples.indices]
    values = view.spectrum.values
    curves = [charts.curve(curve, f"v{k + 1}", times) for k, curve in enumerate(view.curves)]
    return [
        [Illustration(pixels, f"u{k + 1}, σ = {values[k]:,.0f}") for k, pixels in enumerate(view.pictures)],
        charts.chart("Right singular vectors", "Time, seconds", "Weight of the picture", curves),
        "Each left singular vector u of M is a picture, and its right vector v says how much of it each frame holds. "
        "The first is the scene. In the others, grey is zero.",
    ]


def explorer(scene: Scene, run: StepRunner) -> Section:
    spectrum = decomposed(scene, run).spectrum
    caption = f"These curves describe the plain SVD. This method has its own {scene.model.rank} basis pictures."
    charted = rank_explorer(spectrum, min(max(scene.model.rank, 1), len(spectrum.values)))
    return [charted, *[caption] * (scene.samples.method != "textbook")]


def decomposed(scene: Scene, run: StepRunner) -> MatrixView:
    rank = max(matrix_view.SHOWN_VALUES, scene.model.rank)
    return run("Decomposing the matrix", matrix_view.decompose_samples, scene.samples, rank)
