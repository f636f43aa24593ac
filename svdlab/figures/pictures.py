"""What the descriptions of pictures share: headlines, and a result beside its original."""

from collections.abc import Mapping, Sequence

import numpy as np

from svdlab.figures.content import Headline, Illustration, Section
from svdlab.formats.images import Picture
from svdlab.formats.source import Source
from svdlab.jobs import pictures as job
from svdlab.jobs.steps import StepRunner
from svdlab.wording import dimensions, file_size

BEFORE_AND_AFTER = "Before and after"


def size_headline(picture: Picture) -> Headline:
    return Headline("Picture", dimensions(picture.width, picture.height), "Width × height, in pixels.")


def decibels(psnr: float) -> str:
    return f"{psnr:.1f} dB" if np.isfinite(psnr) else "exact"


def psnr_headline(psnr: float) -> Headline:
    meaning = "Peak signal-to-noise ratio, at full resolution. 30 dB looks fair, and 40 dB like the original."
    return Headline("PSNR", decibels(psnr), meaning)


def bits_headline(picture: Picture, size: int) -> Headline:
    bits = 8 * size / (picture.width * picture.height)
    return Headline("Bits a pixel", f"{bits:.3g}", "A colour picture takes 24 before compression.")


def bytes_headline(kind: str, size: int, inputs: Sequence[Source]) -> Headline:
    original = "".join(f" (the original has {file_size(source.size)})" for source in inputs)
    return Headline(f"{kind} file{original}", file_size(size), f"The real size of the {kind} download.")


def side_by_side(compared: Mapping[str, Picture], run: StepRunner) -> Section:
    previews = {label: run("Making the preview", job.preview, picture) for label, picture in compared.items()}
    return [[Illustration(preview.with_alpha(), label) for label, preview in previews.items()]]


def errors(original: Picture, result: Picture, run: StepRunner) -> Section:
    found, ssim = (
        run("Comparing", job.error_map, original, result),
        run("Measuring SSIM", job.similarity, original, result),
    )
    caption = f"Black is exact, and white is an error of {found.white} or more of 255 levels."
    similarity = [] if ssim is None else [f"The structural similarity (SSIM) is {ssim:.4f}, where 1 means identical."]
    return [Illustration(found.pixels, caption), *similarity]
