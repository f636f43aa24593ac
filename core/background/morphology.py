"""Filters on stacks of pictures, n × h × w. They combine shifted copies of a whole array, which NumPy vectorises."""

import cv2
import numpy as np

from svdlab.core.arrays import Array


def box(stack: Array, side: int, combine: np.ufunc = np.add) -> Array:
    """Sum each side × side square, or combine it otherwise, in the stack's own type. Edges repeat outwards."""
    count, height, width = stack.shape
    reach, pitch = side // 2, width + side - 1
    padded = np.empty((count, height + side - 1, pitch), stack.dtype)
    rows = padded[:, reach : reach + height]
    rows[..., reach:-reach], rows[..., :reach], rows[..., -reach:] = stack, stack[..., :1], stack[..., -1:]
    padded[:, :reach], padded[:, -reach:] = rows[:, :1], rows[:, -1:]
    source, target = padded.ravel(), np.empty(padded.size, stack.dtype)
    length = padded.size
    for step in pitch, 1:
        length -= step * (side - 1)
        combine(source[:length], source[step : step + length], out=target[:length])
        for shift in range(2 * step, side * step, step):
            combine(target[:length], source[shift : shift + length], out=target[:length])
        source, target = target, source
    return padded[:, :height, :width]


def majority(masks: Array, side: int) -> Array:
    return box(masks.view(np.uint8), side) > side * side // 2


def dilate(masks: Array, side: int) -> Array:
    return box(masks, side, np.logical_or)


def close_gaps(masks: Array, side: int) -> Array:
    """Bridge narrow gaps, but not the gap between an object and the picture's edge."""
    reach = side // 2
    framed = np.zeros((len(masks), masks.shape[1] + 2 * reach, masks.shape[2] + 2 * reach), bool)
    inside = np.s_[:, reach:-reach, reach:-reach]
    framed[inside] = masks
    return box(dilate(framed, side), side, np.logical_and)[inside]


def bounding_box(masks: Array, margin: int) -> tuple[slice, ...]:
    """Return an index for all that is true, with a margin, in whole 2 × 2 blocks. The masks must not be empty."""
    anywhere = masks.max(axis=0)
    spans = (np.flatnonzero(anywhere.any(axis=axis)) for axis in (1, 0))
    return slice(None), *(slice(max(span[0] - margin, 0) // 2 * 2, (span[-1] + margin) // 2 * 2 + 2) for span in spans)


def halved(stack: Array, combine: np.ufunc = np.add) -> Array:
    """Combine each 2 × 2 block into one value."""
    rows = combine(stack[:, ::2], stack[:, 1::2])
    blocks: Array = combine(rows[..., ::2], rows[..., 1::2])
    return blocks


def doubled(stack: Array) -> Array:
    """Repeat each one-byte value as a 2 × 2 block."""
    pairs = np.multiply(stack.view(np.uint8), 0x0101, dtype=np.uint16, order="C")
    return pairs.view(stack.dtype).repeat(2, axis=1)


def hysteresis_threshold(masks: Array, strong: Array, least: int) -> Array:
    """Keep the regions that hold at least `least` strong pixels. They are traced on 2 × 2 blocks, for speed."""
    blocks = halved(masks.view(np.uint8)) >= 2
    labels, count = labelled(blocks)
    weights = halved(strong.view(np.uint8)).ravel()
    places = np.flatnonzero(weights > 0)
    kept = np.bincount(labels.ravel()[places], weights[places], count + 1) >= least
    kept[0] = False
    regions: Array = masks & doubled(kept.take(labels))
    return regions


def fill_holes(masks: Array, largest: float) -> Array:
    """Fill the holes of up to `largest` pixels."""
    labels, _ = labelled(~halved(masks, np.logical_and))
    holes = np.bincount(labels.ravel()) <= largest / 4
    holes[labels[:, [0, -1]]] = holes[labels[..., [0, -1]]] = False
    whole: Array = masks | doubled(holes.take(labels))
    return whole


def labelled(masks: Array) -> tuple[Array, int]:
    """Number each connected region from 1, and count them."""
    count, height, width = masks.shape
    # The pictures are labelled as one, with an empty row between them.
    tall = np.zeros((count, height + 1, width), np.uint8)
    tall[:, :height] = masks
    found, labels = cv2.connectedComponents(tall.reshape(-1, width), connectivity=4)
    return labels.reshape(tall.shape)[:, :height].astype(np.intp), found - 1
