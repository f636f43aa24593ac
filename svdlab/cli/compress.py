"""`svdlab compress` and `svdlab decompress`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from svdlab.cli.console import AsJson, report, showing_progress, writing
from svdlab.errors import InputError

commands = typer.Typer()

Colour = Literal["channels", "side-by-side", "grey"]


@commands.command()
def compress(
    image: Annotated[Path, typer.Argument(help="JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP or GIF.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .svdz file, or an image.")],
    rank: Annotated[int | None, typer.Option(help="Keep this many layers.")] = None,
    energy: Annotated[float | None, typer.Option(help="Keep this share of the energy, such as 0.999.")] = None,
    psnr: Annotated[float | None, typer.Option(help="The patch codec's smallest file with this PSNR, in dB.")] = None,
    budget: Annotated[int | None, typer.Option("--bytes", help="The patch codec's best file within this size.")] = None,
    colour: Annotated[Colour, typer.Option(help="Which matrices the colours make.")] = "channels",
    as_json: AsJson = False,
) -> None:
    """Compress a picture: to a rank, or with the patch codec to a quality or a size."""
    if [rank, energy, psnr, budget].count(None) != 3:
        raise InputError("Say how much to keep, with one of --rank, --energy, --psnr and --bytes.")
    if psnr is None and budget is None:
        _to_rank(image, output, rank, energy, colour, as_json)
    elif output.suffix.lower() != ".svdz":
        raise InputError(f"--psnr and --bytes make a .svdz file: name the output {output.stem}.svdz.")
    elif colour == "side-by-side":
        raise InputError("--colour side-by-side is for --rank and --energy: leave it out.")
    else:
        _to_target(image, output, psnr, budget, colour == "grey", as_json)


def _to_rank(image: Path, output: Path, rank: int | None, energy: float | None, colour: Colour, as_json: bool) -> None:
    from svdlab.core.ranks import RankRule
    from svdlab.formats.source import Source
    from svdlab.jobs import compress as job
    from svdlab.jobs.pictures import open_picture

    rule = RankRule("fixed", rank) if rank is not None else RankRule("energy", energy or 0)
    with writing(output, image) as draft, showing_progress("Compressing") as progress:
        source = Source.from_path(image)
        result = job.compress(open_picture(source), rule, colour, progress=progress)
        size = draft.write_bytes(result.file(output.suffix))
    report(
        f"{output}: {size:,} bytes against {source.size:,}. Rank {result.rank} keeps {result.energy:.3%} of the energy"
        + (f", and gives {result.psnr:.1f} dB before saving." if result.mse else "."),
        {"rank": result.rank, "energy": result.energy, "mse": result.mse, "bytes": size},
        as_json,
        result.notes,
    )


def _to_target(image: Path, output: Path, psnr: float | None, budget: int | None, grey: bool, as_json: bool) -> None:
    from svdlab.formats.source import Source
    from svdlab.jobs import codec as job
    from svdlab.jobs.pictures import in_grey, open_picture

    target = job.Target(psnr, budget)
    with writing(output, image) as draft, showing_progress("Compressing") as progress:
        source = Source.from_path(image)
        picture = in_grey(open_picture(source)) if grey else open_picture(source)
        result = job.compress(picture, target, progress=progress)
        size = draft.write_bytes(result.svdz)
    report(
        f"{output}: {f'{result.psnr:.2f} dB' if result.mse else 'exact'}, {size:,} bytes against {source.size:,}",
        {"psnr": result.psnr if result.mse else None, "mse": result.mse, "bytes": size},
        as_json,
        [*result.notes, *([f"{source.name} is smaller as it is."] if source.size < size else [])],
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
