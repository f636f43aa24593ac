"""`svdlab decompress`, and the part of `svdlab compress` that keeps a size or a quality."""

import math
from pathlib import Path
from typing import Annotated

import typer

from svdlab.choices import IMAGE_SUFFIXES
from svdlab.cli.console import AsJson, command_outputs, print_result
from svdlab.formats.outputs import Output

commands = typer.Typer()


def compress_to_target(
    image: Path, output: Path, psnr: float | None, size: int | None, grey: bool, report: Path | None, as_json: bool
) -> None:
    from svdlab.formats.source import Source
    from svdlab.jobs import codec as job
    from svdlab.jobs.pictures import in_grey, open_picture

    target = job.Target(psnr, size)
    with command_outputs("Compressing", [Output(output)], report, [image]) as run:
        source = Source.from_path(image)
        picture = in_grey(open_picture(source)) if grey else open_picture(source)
        result = job.compress(picture, target, progress=run.progress)
        size = run.draft.write_bytes(result.svdz)
        if report:
            from svdlab.figures.codec import describe

            run.write_report(describe(picture, target, result, [source]))
    print_result(
        f"{output}: {f'{result.psnr:.2f} dB' if result.mse else 'exact'}, {size:,} bytes against {source.size:,}",
        {"psnr": result.psnr if result.mse else None, "mse": result.mse, "bytes": size},
        as_json,
        [*result.notes, *([f"{source.name} is smaller as it is."] if source.size < size else [])],
    )


def export_to_target(
    image: Path,
    output: Path,
    psnr: float | None,
    size: int | None,
    grey: bool,
    shrink: bool,
    report: Path | None,
    as_json: bool,
) -> None:
    from svdlab.formats.source import Source
    from svdlab.jobs.codec import Target
    from svdlab.jobs.codec import usual_formats as job
    from svdlab.jobs.pictures import in_grey, open_picture

    target, name = Target(psnr, size), job.format_of(output.suffix)
    with command_outputs("Compressing", [Output(output)], report, [image]) as run:
        source = Source.from_path(image)
        picture = in_grey(open_picture(source)) if grey else open_picture(source)
        file = job.export(picture, name, target, shrink, progress=run.progress)
        run.draft.write_bytes(file.content)
        if report:
            from svdlab.figures.codec import describe_file

            run.write_report(describe_file(picture, target, file, [source]))
    notes, decibels = list(file.notes), file.psnr if math.isfinite(file.psnr) else None
    if size and not shrink and file.quality < job.LOW_QUALITY:
        notes.append("At this size fewer pixels may look better: --shrink tries that.")
    if source.size < file.size:
        notes.append(f"{source.name} is smaller as it is.")
    print_result(
        f"{output}: {f'{decibels:.2f} dB' if decibels else 'exact'}, {file.size:,} bytes against {source.size:,}",
        {"psnr": decibels, "bytes": file.size, "quality": file.quality, "width": file.width, "height": file.height},
        as_json,
        notes,
    )


@commands.command()
def decompress(
    file: Annotated[Path, typer.Argument(help="A .svdz file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="An image; its ending names the format.")],
    as_json: AsJson = False,
) -> None:
    """Turn a .svdz file back into an image."""
    from svdlab.formats.images.writing import encode_image
    from svdlab.formats.source import Source
    from svdlab.formats.svdz import read_svdz

    with command_outputs("Decompressing", [Output(output, IMAGE_SUFFIXES)], None, [file]) as run:
        picture = read_svdz(Source.from_path(file), progress=run.progress)
        run.draft.write_bytes(encode_image(picture, output.suffix))
    print_result(
        f"{output}: {picture.width} × {picture.height}", {"width": picture.width, "height": picture.height}, as_json
    )
