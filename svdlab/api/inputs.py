"""What a notebook holds, in the form that the jobs take."""

import io
import os
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np

from svdlab.core.arrays import is_sparse
from svdlab.errors import InputError, InputNote
from svdlab.formats.source import Source

if TYPE_CHECKING:
    from svdlab.formats.images import Picture

FilePath: TypeAlias = str | os.PathLike[str]


def is_path(value: object) -> TypeGuard[FilePath]:
    return isinstance(value, str | os.PathLike)


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, InputNote, stacklevel=3)


def table_source(data: Any) -> Source:
    """Open a path, or hold a DataFrame or an array as a file in memory, so that one reader serves them all."""
    if is_path(data):
        return Source.of(data)
    file: Any = io.BytesIO()
    if hasattr(data, "to_parquet"):
        has_names = any(data.index.names) or data.index.dtype.kind not in "iu"
        as_text = dict.fromkeys(data.select_dtypes(object, exclude="str"), "str")
        data.astype(as_text).rename(columns=str).to_parquet(file, index=has_names, compression=None)
    elif is_sparse(data):
        from scipy import sparse

        sparse.save_npz(file, data.tocsr(), compressed=False)
    elif (values := _as_array(data)).dtype.kind in "biufc":
        np.save(file, values)
    else:
        raise InputError(f"A path, a DataFrame or an array of numbers is needed here, not a {type(data).__name__}.")
    return Source("the data", file.getvalue())


def _as_array(data: Any) -> np.ndarray:
    """Make an array in which masked cells and None are NaN."""
    try:
        values = np.ma.filled(data * 1.0, np.nan) if np.ma.is_masked(data) else np.asarray(data)
        return values.astype(float) if values.dtype == object and values.ndim else values
    except (TypeError, ValueError) as error:
        raise InputError("The rows must all be equally long, and hold only numbers.") from error


def picture_of(image: Any) -> tuple["Picture", list[Source]]:
    """Take a path, a Pillow image or an array as a picture, with its file if it has one. An array keeps its type."""
    from PIL import Image

    from svdlab.formats.images import Picture
    from svdlab.formats.images.reading import picture_from_pillow
    from svdlab.jobs.pictures import open_picture

    if is_path(image):
        return open_picture(source := Source.of(image)), [source]
    if isinstance(image, Image.Image):
        return picture_from_pillow(image), []
    pixels = np.atleast_3d(image)
    if np.ndim(image) not in (2, 3) or not pixels.size or pixels.shape[2] > 4 or pixels.dtype.kind not in "iuf":
        raise InputError(f"A picture is an h × w or h × w × channels array of numbers, not of shape {np.shape(image)}.")
    has_alpha = pixels.shape[2] in (2, 4)
    return Picture(pixels[..., :-1], pixels[..., -1]) if has_alpha else Picture(pixels), []
