"""`svdlab background`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from svdlab.cli.console import AsJson, report, showing_progress, writing
from svdlab.errors import InputError

commands = typer.Typer()


@commands.command()
def background(
    video: Annotated[
        list[Path], typer.Argument(help="MP4, MOV, WebM, MKV, AVI or GIF; or pictures, their folder or their zip.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder for the clean background and the videos.")],
    masks: Annotated[bool, typer.Option("--masks", help="Also write each frame's mask, and mask.mp4.")] = False,
    method: Annotated[
        Literal["robust", "textbook", "rpca"], typer.Option(help="The robust model, the rank-k SVD, or robust PCA.")
    ] = "robust",
    sensitivity: Annotated[float, typer.Option(help="Above 1 finds fainter things; below 1, only clear ones.")] = 1.0,
    rank: Annotated[int | None, typer.Option(help="The textbook method's rank; 1 unless given.")] = None,
    start: Annotated[float, typer.Option(help="Begin at this time, in seconds.")] = 0.0,
    end: Annotated[float | None, typer.Option(help="Stop before this time, in seconds.")] = None,
    fps: Annotated[float | None, typer.Option(help="Frames a second, for pictures.")] = None,
    as_json: AsJson = False,
) -> None:
    """Separate what moves from what stays, in a video from a fixed camera."""
    from svdlab.formats.bundles import sources_at
    from svdlab.formats.video import open_clip
    from svdlab.jobs.background.exports import write_folder
    from svdlab.jobs.background.scene import learn, sample
    from svdlab.progress import stage

    if rank is not None and method != "textbook":
        raise InputError("Only the textbook method takes a rank: add --method textbook, or leave --rank out.")
    with writing(output, *video) as draft, showing_progress("Separating") as progress:
        clip = open_clip([source for path in video for source in sources_at(path)], fps)
        samples = sample(clip, method, start, end, progress=stage(progress, 0, 0.1))
        scene = learn(samples, 1 if rank is None else rank, sensitivity, progress=stage(progress, 0.1, 0.15))
        result = write_folder(scene, sensitivity, draft, masks=masks, progress=stage(progress, 0.15, 1))
    grid = scene.grid
    report(
        f"{output}: {result.frames:,} frames of {clip.width} × {clip.height}, worked at {grid.width} × {grid.height}; "
        f"rank {scene.model.rank}, {result.foreground:.1%} foreground",
        {
            "frames": result.frames,
            "size": [clip.width, clip.height],
            "working_size": [grid.width, grid.height],
            "rank": scene.model.rank,
            "foreground": result.foreground,
            "camera_moves": samples.camera_moves,
        },
        as_json,
        result.notes,
    )
