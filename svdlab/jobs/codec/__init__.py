"""The patch codec: the smallest .svdz of a quality, or the best of a size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svdlab.core import fidelity
from svdlab.core.arrays import Array
from svdlab.core.codec import steps, tiles
from svdlab.core.codec.steps import Measure, RateDistortionModel
from svdlab.core.codec.tiles import Tile
from svdlab.core.parallel import in_parallel
from svdlab.errors import InputError
from svdlab.formats import svdz
from svdlab.formats.images import Picture
from svdlab.formats.svdz import patches
from svdlab.progress import Progress, silent, stage

# How far inside its limit a result may stay: 1% of the bytes, or 0.03 dB.
SLACK: dict[Measure, float] = {"bytes": 0.01, "error": 0.007}
PILOT = 6  # one tile in so many is coded first, to correct the forecast
LEVERAGE = 6  # a miss is mended in tiles that hold so many times its amount, so that their step moves little


@dataclass(frozen=True)
class Target:
    """A `psnr` in decibels to reach, where infinity asks for the exact pixels; or `bytes` to stay within."""

    psnr: float | None = None
    bytes: int | None = None

    def __post_init__(self) -> None:
        if (self.psnr is None) == (self.bytes is None):
            raise InputError("Ask for either a PSNR or a size.")
        if self.psnr is not None and not self.psnr > 0:
            raise InputError(f"The PSNR is a number of decibels above 0, such as 35, not {self.psnr:g}.")
        if self.bytes is not None and self.bytes < 1:
            raise InputError(f"The size is a number of bytes above 0, such as 50000, not {self.bytes}.")


@dataclass(frozen=True, eq=False)
class Compressed:
    """A .svdz file, and the picture that it decodes to. `middle_record` is the middle one of its `tiles`, as stored."""

    picture: Picture
    svdz: bytes
    mse: float
    tiles: int
    middle_record: bytes
    notes: tuple[str, ...] = ()

    @property
    def psnr(self) -> float:
        return float(fidelity.decibels(self.mse))


def compress(picture: Picture, target: Target, *, progress: Progress = silent) -> Compressed:
    if target.psnr is not None:
        # A hair's breadth above it, for whoever measures in other arithmetic.
        squared_error = 255**2 * 10 ** (-target.psnr / 10) * picture.pixels.size * (1 - 1e-6)
        if result := _within(picture, "error", math.floor(squared_error), progress):
            return result
        raise InputError(f"The patch codec cannot reach {target.psnr:g} dB on this picture: ask for less, or use PNG.")
    wrapping = len(svdz.pack(svdz.CodingMethod.PATCHES, picture, b""))
    budget, least = min(target.bytes or 0, 2**60), wrapping + _least_bytes(picture)
    if budget < least or not (result := _within(picture, "bytes", budget - wrapping, progress)):
        reason = "" if picture.alpha is None else ", with its transparency kept exactly"
        raise InputError(f"This picture takes at least {least:,} bytes{reason}: ask for that many or more.")
    if not result.mse and (exact := _within(picture, "error", 0, progress)):
        return min(result, exact, key=lambda found: len(found.svdz))
    return result


def at_step(picture: Picture, step: float, *, progress: Progress = silent) -> Compressed:
    """Compress at a given step, with no search. A step of 10 gives a photo about 42 dB, and one of 50 about 32."""
    return _assembled(picture, _coded(_parts(picture), steps.step_index(step), "bytes", progress))


class _Trial:
    """A tile at one step. A search needs its bytes or its error, so each is worked out only when asked for."""

    def __init__(self, tile: Tile, original: Array) -> None:
        self._tile, self._original = tile, original

    @cached_property
    def _stream(self) -> bytes:
        return patches.encode_stream(self._tile)

    @cached_property
    def _tuned(self) -> tuple[Tile, Array]:
        return tiles.tune_smoothing(self._tile, self._original)

    def amount(self, measure: Measure) -> int:
        if measure == "bytes":
            return len(patches.record(self._tile, self._stream))
        return round(fidelity.mse(self._original, self._tuned[1]) * self._original.size)

    def finished(self) -> tuple[bytes, Array]:
        return patches.record(self._tuned[0], self._stream), self._tuned[1]


class _Part:
    """One tile of the picture. If it is the only one it keeps its coefficients, which would fill memory otherwise."""

    def __init__(self, pixels: Array, alone: bool) -> None:
        self.pixels, self._alone = pixels, alone
        self._analysis: tuple[int, Tile] | None = None

    def code(self, index: int, measure: Measure) -> "_Coded":
        step, analysis = steps.step_at(index), self._analysis
        if not analysis or abs(analysis[0] - index) > steps.OCTAVE:
            analysis = index, tiles.analyse(self.pixels, step)
        trial = _Trial(tiles.quantise(analysis[1], step), self.pixels)
        if self._alone:
            self._analysis = analysis
            return _Coded(trial.amount(measure), trial)
        return _Coded(trial.amount(measure), trial.finished())


@dataclass(frozen=True, eq=False)
class _Coded:
    amount: int
    result: _Trial | tuple[bytes, Array]


def _parts(picture: Picture) -> list[_Part]:
    windows = tiles.windows(picture.height, picture.width)
    return [_Part(picture.pixels[window], len(windows) == 1) for window in windows]


def _coded(parts: Sequence[_Part], index: int, measure: Measure, progress: Progress) -> list[_Coded]:
    return in_parallel(lambda part: part.code(index, measure), parts, progress)


def _total(coded: Sequence[_Coded]) -> int:
    return sum(tile.amount for tile in coded)


def _least_bytes(picture: Picture) -> int:
    """Count the bytes of the coarsest step, which leaves each tile only its mean colour."""
    return sum(
        len(patches.record(blank, patches.encode_stream(blank)))
        for blank in (tiles.blank(part.pixels.shape, steps.FINEST_STEP) for part in _parts(picture))
    )


def _within(picture: Picture, measure: Measure, limit: int, progress: Progress) -> Compressed | None:
    """Code every tile once at the estimated step, then correct the miss by searching in as few of them as will do."""
    parts, slack = _parts(picture), limit * SLACK[measure]
    index = _first_index(parts, measure, limit, stage(progress, 0, 0.15))
    coded = _coded(parts, index, measure, stage(progress, 0.15, 0.8))
    largest = sorted(range(len(parts)), key=lambda place: -coded[place].amount)
    enough = np.searchsorted(
        np.cumsum([coded[place].amount for place in largest]), LEVERAGE * abs(limit - _total(coded))
    )
    best = None
    for count in sorted({min(int(enough) + 1, len(parts)), len(parts)}):
        chosen = {place: parts[place] for place in largest[:count]}
        best = _corrected(coded, chosen, index, measure, limit, stage(progress, 0.8, 1)) or best
        if best and _total(best) >= limit - 3 * slack:
            break
    return _assembled(picture, best) if best else None


def _first_index(parts: Sequence[_Part], measure: Measure, limit: int, progress: Progress) -> int:
    estimate = RateDistortionModel.of([part.pixels for part in parts])
    index = estimate.index_for(measure, limit)
    if len(parts) < PILOT // 2:
        return index
    # The busiest tiles say most about the whole.
    alone = {part: RateDistortionModel.of([part.pixels]).amount(measure, index) for part in parts}
    pilot = sorted(parts, key=lambda part: -alone[part])[1::PILOT]
    correction = (_total(_coded(pilot, index, measure, progress)) + 1) / (sum(alone[part] for part in pilot) + 1)
    return estimate.index_for(measure, limit / correction)


def _corrected(
    coded: list[_Coded], chosen: dict[int, _Part], start: int, measure: Measure, limit: int, progress: Progress
) -> list[_Coded] | None:
    """Code the chosen tiles again, at whatever step brings `coded`, all at the step `start`, within the limit."""
    kept, best = sum(tile.amount for place, tile in enumerate(coded) if place not in chosen), None

    def amount_at(index: int) -> int:
        nonlocal best
        parts = list(chosen.values())
        anew = {} if index == start else dict(zip(chosen, _coded(parts, index, measure, progress), strict=True))
        trial = [anew.get(place, tile) for place, tile in enumerate(coded)]
        best = trial if _total(trial) <= limit else best
        return _total(trial) - kept

    if kept <= limit:
        steps.search(amount_at, measure, limit - kept, limit * SLACK[measure], start)
    return best


def _assembled(picture: Picture, coded: Sequence[_Coded]) -> Compressed:
    pixels, records = np.empty_like(picture.pixels), []
    for window, tile in zip(tiles.windows(picture.height, picture.width), coded, strict=True):
        record, pixels[window] = tile.result.finished() if isinstance(tile.result, _Trial) else tile.result
        records.append(record)
    file = svdz.pack(svdz.CodingMethod.PATCHES, picture, b"".join(records))
    mse = fidelity.mse(picture.pixels, pixels)
    return Compressed(
        Picture(pixels, picture.alpha), file, mse, len(records), records[len(records) // 2], picture.notes
    )
