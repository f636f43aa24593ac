"""`svdlab compress`."""

from pathlib import Path
from typing import Annotated

import typer

from svdlab.choices import IMAGE_SUFFIXES, Colour
from svdlab.cli.codec import compress_to_target, export_to_target
from svdlab.cli.console import AsJson, Report, command_outputs, print_result
from svdlab.errors import InputError
from svdlab.formats.outputs import Output

commands = typer.Typer()


@commands.command()
def compress(
    image: Annotated[Path, typer.Argument(help="JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP or GIF.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .svdz file, or an image.")],
    rank: Annotated[int | None, typer.Option(help="Keep this many layers.")] = None,
    energy: Annotated[float | None, typer.Option(help="Keep this share of the energy, such as 0.999.")] = None,
    psnr: Annotated[float | None, typer.Option(help="Make the smallest file with this PSNR, in dB.")] = None,
    budget: Annotated[int | None, typer.Option("--bytes", help="Make the best file within this size.")] = None,
    shrink: Annotated[
        bool, typer.Option("--shrink", help="With --bytes, use fewer pixels if they look better.")
    ] = False,
    colour: Annotated[Colour, typer.Option(help="Which matrices the colours make.")] = "channels",
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Compress a picture: to a rank, a quality or a size."""
    if [rank, energy, psnr, budget].count(None) != 3:
        raise InputError("Say how much to keep, with one of --rank, --energy, --psnr and --bytes.")
    if shrink and (budget is None or output.suffix.lower() == ".svdz"):
        raise InputError("--shrink is for --bytes with a .jpg, .webp or .avif: leave it out.")
    if psnr is None and budget is None:
        _to_rank(image, output, rank, energy, colour, report, as_json)
    elif colour == "side-by-side":
        raise InputError("--colour side-by-side is for --rank and --energy: leave it out.")
    elif output.suffix.lower() != ".svdz":
        export_to_target(image, output, psnr, budget, colour == "grey", shrink, report, as_json)
    else:
        compress_to_target(image, output, psnr, budget, colour == "grey", report, as_json)


def _to_rank(
    image: Path,
    output: Path,
    rank: int | None,
    energy: float | None,
    colour: Colour,
    report: Path | None,
    as_json: bool,
) -> None:
    from svdlab.core.ranks import RankRule
    from svdlab.formats.source import Source
    from svdlab.jobs import compress as job
    from svdlab.jobs.pictures import open_picture

    rule = RankRule("fixed", rank) if rank is not None else RankRule("energy", energy or 0)
    with command_outputs("Compressing", [Output(output, (".svdz", *IMAGE_SUFFIXES))], report, [image]) as run:
        source = Source.from_path(image)
        result = job.compress(open_picture(source), rule, colour, progress=run.progress)
        size = run.draft.write_bytes(result.file(output.suffix))
        if report:
            from svdlab.figures.compress import describe

            run.write_report(describe(result, [source]))
    print_result(
        f"{output}: {size:,} bytes against {source.size:,}. Rank {result.rank} keeps {result.energy:.3%} of the energy"
        + (f", and gives {result.psnr:.1f} dB before saving." if result.mse else "."),
        {"rank": result.rank, "energy": result.energy, "mse": result.mse, "bytes": size},
        as_json,
        result.notes,
    )
