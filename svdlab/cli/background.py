"""`svdlab background`."""

from pathlib import Path
from typing import Annotated

import typer

from svdlab.choices.background import BackgroundMethod
from svdlab.cli.console import AsJson, Report, command_outputs, print_result
from svdlab.errors import InputError
from svdlab.formats.outputs import Output
from svdlab.progress import stage

commands = typer.Typer()


@commands.command()
def background(
    video: Annotated[
        list[Path], typer.Argument(help="MP4, MOV, WebM, MKV, AVI or GIF; or pictures, their folder or their zip.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder for the clean background and the videos.")],
    masks: Annotated[bool, typer.Option("--masks", help="Also write each frame's mask, and mask.mp4.")] = False,
    method: Annotated[
        BackgroundMethod, typer.Option(help="The robust model, the rank-k SVD, or robust PCA.")
    ] = "robust",
    sensitivity: Annotated[float, typer.Option(help="Above 1 finds fainter things; below 1, only clear ones.")] = 1.0,
    rank: Annotated[int | None, typer.Option(help="The textbook method's rank; 1 unless given.")] = None,
    start: Annotated[float, typer.Option(help="Begin at this time, in seconds.")] = 0.0,
    end: Annotated[float | None, typer.Option(help="Stop before this time, in seconds.")] = None,
    fps: Annotated[float | None, typer.Option(help="Frames a second, for pictures.")] = None,
    align: Annotated[bool, typer.Option(help="Align the frames if the camera moves.")] = True,
    steadied: Annotated[bool, typer.Option("--steadied", help="Also write the clip without its sway.")] = False,
    fill: Annotated[
        list[str] | None,
        typer.Option(metavar="SPOT=PHOTO", help="Fill a spot of spots.png from this photo, as in 1=3."),
    ] = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Separate what moves from what stays, in a video or a few photos of one scene."""
    from svdlab.formats.bundles import sources_at
    from svdlab.formats.video import open_clip
    from svdlab.jobs.background.exports import earlier_masks, write_folder
    from svdlab.jobs.background.scene import BackgroundSettings, analyse

    if rank is not None and method != "textbook":
        raise InputError("Only the textbook method takes a rank: add --method textbook, or leave --rank out.")
    settings = BackgroundSettings(
        method, 1 if rank is None else rank, sensitivity, start, end, align, _fills(fill or [])
    )
    sources = [source for path in video for source in sources_at(path)]
    folder = Output(output, is_folder=True, outdated=earlier_masks(output, masks))
    files = [source.content for source in sources if isinstance(source.content, Path)]
    with command_outputs("Separating", [folder], report, [*video, *files]) as run:
        separation = analyse(open_clip(sources, fps), settings, progress=stage(run.progress, 0, 0.15))
        result = write_folder(
            separation, run.draft, masks=masks, steadied=steadied, progress=stage(run.progress, 0.15, 1)
        )
        if report:
            from svdlab.figures.background import describe

            run.write_report(describe(separation, sources, fps, [str(path) for path in video]))
    scene = separation.scene
    clip, grid = scene.clip, scene.grid
    print_result(
        f"{output}: {result.frames:,} frames of {clip.width} × {clip.height}, worked at {grid.width} × {grid.height}; "
        f"rank {scene.model.rank}, {result.foreground:.1%} foreground",
        {
            "frames": result.frames,
            "size": [clip.width, clip.height],
            "working_size": [grid.width, grid.height],
            "rank": scene.model.rank,
            "foreground": result.foreground,
            "camera_moves": scene.samples.camera_moves,
            "aligned": scene.samples.camera is not None,
            "spots": separation.merged.spots if separation.merged else [],
        },
        as_json,
        result.notes,
    )


def _fills(texts: list[str]) -> tuple[tuple[int, int], ...]:
    try:
        return tuple({int(spot): int(photo) for spot, photo in (text.split("=") for text in texts)}.items())
    except ValueError as error:
        raise InputError("--fill takes a spot's number and a photo's, as in --fill 1=3.") from error
