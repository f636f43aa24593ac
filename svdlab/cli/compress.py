"""`svdlab compress` and `svdlab decompress`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from svdlab.cli.console import AsJson, report, showing_progress, writing
from svdlab.errors import InputError

commands = typer.Typer()


@commands.command()
def compress(
    image: Annotated[Path, typer.Argument(help="JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP or GIF.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .svdz file, or an image.")],
    rank: Annotated[int | None, typer.Option(help="Keep this many layers.")] = None,
    energy: Annotated[float | None, typer.Option(help="Keep this share of the energy, such as 0.999.")] = None,
    colour: Annotated[
        Literal["channels", "side-by-side", "grey"], typer.Option(help="Which matrices the colours make.")
    ] = "channels",
    as_json: AsJson = False,
) -> None:
    """Compress a picture."""
    from svdlab.core.ranks import RankRule
    from svdlab.formats.source import Source
    from svdlab.jobs import compress as job
    from svdlab.jobs.pictures import open_picture

    if (rank is None) == (energy is None):
        raise InputError("Say how much to keep, with one of --rank and --energy.")
    rule = RankRule("fixed", rank) if rank is not None else RankRule("energy", energy or 0)
    with writing(output, image) as draft, showing_progress("Compressing") as progress:
        source = Source.from_path(image)
        result = job.compress(open_picture(source), rule, colour, progress=progress)
        size = draft.write_bytes(result.file(output.suffix))
    report(
        f"{output}: rank {result.rank}, {result.psnr:.1f} dB, {size:,} bytes against {source.size:,}",
        {"rank": result.rank, "energy": result.energy, "mse": result.mse, "bytes": size},
        as_json,
        result.notes,
    )


@commands.command()
def decompress(
    file: Annotated[Path, typer.Argument(help="A .svdz file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="An image; its ending names the format.")],
    as_json: AsJson = False,
) -> None:
    """Turn a .svdz file back into an image."""
    from svdlab.formats.images import encode_image
    from svdlab.formats.source import Source
    from svdlab.formats.svdz import read_svdz

    with writing(output, file) as draft, showing_progress("Decompressing") as progress:
        picture = read_svdz(Source.from_path(file), progress=progress)
        draft.write_bytes(encode_image(picture, output.suffix))
    report(f"{output}: {picture.width} × {picture.height}", {"width": picture.width, "height": picture.height}, as_json)
