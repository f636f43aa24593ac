"""`svdlab denoise`."""

from pathlib import Path
from typing import Annotated

import typer

from svdlab.cli.console import AsJson, report, showing_progress, writing

commands = typer.Typer()


@commands.command()
def denoise(
    image: Annotated[Path, typer.Argument(help="JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP or GIF.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="An image; its ending names the format.")],
    noise: Annotated[
        float | None, typer.Option(help="The noise's standard deviation, in levels of 255. Estimated if not given.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take the noise out of a picture."""
    from svdlab.formats.images import encode_image
    from svdlab.formats.source import Source
    from svdlab.jobs import denoise as job
    from svdlab.jobs.pictures import check_writable, open_picture

    with writing(output, image) as draft, showing_progress("Denoising") as progress:
        check_writable(output.suffix)
        result = job.denoise(open_picture(Source.from_path(image)), noise, progress=progress)
        draft.write_bytes(encode_image(result.picture, output.suffix))
    report(
        f"{output}: took out noise of {result.noise:.1f} levels{', as estimated' if noise is None else ''}",
        {"noise": result.noise},
        as_json,
        result.notes,
    )
