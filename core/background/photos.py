"""Aligned photos of one scene to one picture: each pixel is the mean of the largest group of photos that agree."""

from itertools import combinations

import cv2
import numpy as np

from svdlab.core.arrays import Array, eight_bit
from svdlab.core.background.poses import resized
from svdlab.progress import Progress, silent, stage

# The vote is taken on cells of this many pixels a side. Each pixel is then compared with the winner's.
CELL = 4
# In levels: photos agree where they differ by less.
AGREE = 18
# In pixels: a passer-by's blurred outline and the codec's ringing reach this far.
MARGIN = 6
# A tile needs this many rows of its neighbours, in whole cells.
OVERLAP = 6 * CELL
# In cells: a smaller disputed region is the flicker of an edge or of a leaf.
SMALLEST_SPOT = 16

# Scenery moves where hardly any photos agree, on the first share of a window. A photo is free there if, when blurred,
# it agrees with most on the second.
MOVING_SHARE, FREE_SHARE, WINDOWS_A_SIDE = 0.65, 0.75, 24
BY_VOTE = 255  # in place of a photo's number

Box = tuple[int, int, int, int]


def exposure_curves(photo: Array, reference: Array, seen: Array) -> Array:
    """Return the 256 × 1 × 3 table that gives an aligned photo the reference's exposure and white balance.

    Quantiles are matched, first on all that both show, and then only where that made them agree.
    """
    step = max(int((seen.sum() / 50_000) ** 0.5), 1)
    own, wanted = (picture[::step, ::step][seen[::step, ::step]].astype(np.float32) for picture in (photo, reference))
    matched, levels, shares = own * np.median((wanted + 1) / (own + 1), axis=0), np.arange(256), np.linspace(0, 1, 41)
    for _ in range(3):
        errors = np.abs(matched - wanted).max(axis=1)
        alike = errors <= max(3 * np.median(errors), AGREE / 2)
        knots = (np.quantile(values[alike], shares[1:-1], axis=0).T for values in (own, wanted))
        curves = np.column_stack([_curve(levels, before, after) for before, after in zip(*knots, strict=True)])
        matched = np.take_along_axis(curves, own.astype(int), axis=0)
    return eight_bit(curves)[:, None]


def moving_scenery(previews: Array, seen: Array, progress: Progress = silent) -> Array:
    """Choose one photo for each place where the scenery itself moves, and mark the rest `BY_VOTE`.

    Leaves and water differ in every photo, and a vote would make a mosaic of them. Unlike a crowd, they look alike
    when blurred. The first photo that agrees with most others in that way is taken.
    """
    window, majority = (max(previews.shape[1:3]) // WINDOWS_A_SIDE | 1,) * 2, seen.sum(axis=0) // 2 + 1

    def share(marks: Array) -> Array:
        return cv2.blur(marks.astype(np.float32), window)

    # Where even a third of the photos agree, as they do on the ground between a crowd, the vote does better.
    groups = _tallies(previews, seen, stage(progress, 0, 0.5), strict=True)[1]
    differs = groups.max(axis=0) < np.maximum(seen.sum(axis=0) / 3, 2)
    moves = cv2.dilate((share(differs & (majority > 1)) > MOVING_SHARE).view(np.uint8), np.ones(window, np.uint8)) > 0
    blurred = np.stack([cv2.blur(preview, window) for preview in previews])
    groups = _tallies(blurred, seen, stage(progress, 0.5, 1))[1]
    is_free = np.stack([share(agrees) > FREE_SHARE for agrees in groups >= majority]) & seen
    return np.where(moves & is_free.any(axis=0), is_free.argmax(axis=0), BY_VOTE).astype(np.uint8)


def merge_tile(photos: Array, seen: Array, whites: Array, given: Array) -> tuple[Array, Array]:
    """Merge n × h × w × 3 photos, and mark the disputed cells.

    `seen` marks the cells that each photo shows, and `whites` has the colour that its own white has become.
    `given` has the choice of `moving_scenery` for each cell.
    """
    shape, cells = photos.shape[1:3], np.stack([resized(photo, seen.shape[1:]) for photo in photos])
    # A highlight that is burnt out in a brighter photo says nothing.
    limits = np.where(whites < 250, whites - 3.0, 255)
    seen = seen & np.stack([cv2.inRange(cell, np.zeros(3), top) > 0 for cell, top in zip(cells, limits, strict=True)])
    winner, disputed = _vote(cells, seen)
    winner = np.where(given == BY_VOTE, winner, given)
    winners, chosen = _enlarged(winner.astype(np.uint8), shape), photos[0].copy()
    for number in np.unique(winner[winner > 0]):
        cv2.copyTo(photos[number], (winners == number).view(np.uint8), chosen)
    smooth, reach = cv2.blur(chosen, (3, 3)), np.ones((2 * MARGIN + 1,) * 2, np.uint8)
    total, counts = np.zeros(chosen.shape, np.uint16), np.zeros(shape, np.uint8)
    for number, photo in enumerate(photos):
        agrees = cv2.erode((_distance(cv2.blur(photo, (3, 3)), smooth) < AGREE).view(np.uint8), reach)
        agrees = agrees & _enlarged(seen[number].view(np.uint8), shape) | (winners == number)
        cv2.add(total, photo, total, agrees, cv2.CV_16U)
        counts += agrees
    return cv2.divide(total, cv2.merge([counts] * 3), dtype=cv2.CV_8U), disputed


def disputed_spots(disputed: Array, shape: tuple[int, ...]) -> list[Box]:
    """Return left, top, right and bottom of each disputed region, in pixels and with a margin, the largest first."""
    solid = cv2.morphologyEx(disputed.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(cv2.dilate(solid, np.ones((9, 9), np.uint8)))
    sizes = np.bincount(labels[solid > 0], minlength=1)
    boxes = (CELL * statistics[label, :4] for label in np.argsort(-sizes) if sizes[label] >= SMALLEST_SPOT)
    return [(int(x), int(y), min(int(x + w), shape[1]), min(int(y + h), shape[0])) for x, y, w, h in boxes]


def blended(old: Array, new: Array, seen: Array) -> Array:
    """Lay the part of `new` that is `seen` over `old`, fading out towards its edge."""
    distances = cv2.distanceTransform(np.pad(seen, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
    weights = np.minimum(distances / MARGIN, 1)
    return cv2.blendLinear(new, old, weights, 1 - weights)


def _tallies(cells: Array, seen: Array, progress: Progress = silent, strict: bool = False) -> tuple[Array, Array]:
    """Return each photo's summed distance to the others in each cell, and how many agree with it, itself included.

    If `strict`, photos must also agree in the cells around, which they seldom do by chance.
    """
    pairs = list(combinations(range(len(cells)), 2))
    costs, groups = np.zeros(seen.shape, np.uint16), seen.astype(np.uint8)
    for done, pair in enumerate(pairs):
        progress(done, len(pairs))
        distance = np.minimum(_distance(cells[pair[0]], cells[pair[1]]), AGREE)
        distance[~(seen[pair[0]] & seen[pair[1]])] = AGREE
        # Spread, so that the winner is also free in the cells around, into which a thin limb may reach.
        cost = cv2.dilate(distance, np.ones((3, 3), np.uint8))
        agree = (cost if strict else distance) < AGREE
        for number in pair:
            costs[number] += cost
            costs[number] += distance
            groups[number] += agree
    return costs, groups


def _vote(cells: Array, seen: Array) -> tuple[Array, Array]:
    """Choose for each cell the photo nearest to the others, and mark where another group rivals that photo's."""
    costs, groups = _tallies(cells, seen)
    costs[~seen] = np.iinfo(np.uint16).max
    winner = costs.argmin(axis=0)
    chosen = np.take_along_axis(cells, winner[None, ..., None], axis=0)[0]
    others = np.stack([_distance(cell, chosen) >= 2 * AGREE for cell in cells])
    support, rival = np.take_along_axis(groups, winner[None], axis=0)[0], (groups * others).max(axis=0)
    return winner, (rival >= np.maximum(support, 1)) | ((rival >= 2) & (3 * rival >= support))


def _curve(levels: Array, before: Array, after: Array) -> Array:
    """Join the knots, and go on beyond them at the gain of the outermost."""
    gains = np.interp(levels, before + 1e-3 * np.arange(len(before)), (after + 1) / (before + 1))
    curve: Array = (levels + 1) * gains - 1
    return curve


def _distance(first: Array, second: Array) -> Array:
    red, green, blue = cv2.split(cv2.absdiff(first, second))
    return cv2.max(cv2.max(red, green), blue)


def _enlarged(cells: Array, shape: tuple[int, ...]) -> Array:
    return cv2.resize(cells, shape[::-1], interpolation=cv2.INTER_NEAREST)
