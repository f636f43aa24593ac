"""`svdlab.denoise`."""

from dataclasses import replace
from typing import Any

import numpy as np

from svdlab.api.inputs import FilePath, picture_of, tell
from svdlab.api.results import write_report
from svdlab.core.arrays import Array
from svdlab.formats.images import Picture
from svdlab.formats.images.deep import in_eight_bits
from svdlab.jobs import denoise as job


def denoise(image: Any, noise: float | None = None, *, report: FilePath | None = None) -> Array:
    """Remove the noise from a picture.

    Parameters
    ----------
    image : path, Pillow image, or array of shape (h, w) or (h, w, channels)
    noise : float, optional
        The noise's standard deviation, in 255ths of the range from black to white. By default it is estimated.
    report : path, optional
        Where to write a report, as one HTML file.

    Returns
    -------
    array
        Of the input's shape, type and range; 8-bit for a path or a Pillow image.
    """
    picture, inputs = picture_of(image)
    result = job.denoise(picture, noise)
    tell(result.notes)
    if report:
        from svdlab.figures.denoise import describe

        noisy, clean = (Picture(in_eight_bits(each.pixels)) for each in (picture, result.picture))
        write_report(describe(noisy, replace(result, picture=clean), inputs), report)
    return (
        result.picture.as_array().reshape(image.shape) if isinstance(image, np.ndarray) else result.picture.as_array()
    )
