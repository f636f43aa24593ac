"""A clip, whatever holds it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from svdlab.core.arrays import Array
from svdlab.errors import InputError
from svdlab.formats.video.frames import Colours, Converter, Frame

# With two frames, nothing says which of them shows the background.
FEWEST_FRAMES = 3


@dataclass(frozen=True, eq=False)
class Clip:
    """A clip. `times` has each frame's start in seconds, and then the end. `keys` are the frames quick to reach.

    `frames(indices)` reads those frames, in rising order, and leaves out any that are damaged. `is_photos` marks a few
    separate shots, of which the user wants one picture.
    """

    name: str
    height: int
    width: int
    times: Array
    keys: Array
    frames: Callable[[Sequence[int]], Iterator[tuple[int, Frame]]]
    colours: Colours = "ITU601"
    pixel_aspect: Fraction = Fraction(1)
    notes: tuple[str, ...] = ()
    is_photos: bool = False

    def __len__(self) -> int:
        return len(self.times) - 1

    def between(self, start: float = 0, end: float | None = None) -> range:
        """The frames that begin from `start` and before `end`, in seconds."""
        edges = [start - 1e-6, self.times[-1] if end is None else end - 1e-6]
        frames = range(*self.times[:-1].searchsorted(edges))
        require_frames(len(frames), f"That range of {self.name}, which lasts {self.times[-1]:.4g} s,")
        return frames

    def in_memory(self, span: range) -> "Clip":
        """Return the clip with these frames decoded once and for all."""
        kept = dict(self.frames(span))

        def frames(indices: Sequence[int]) -> Iterator[tuple[int, Frame]]:
            if not all(index in kept for index in indices):
                return self.frames(indices)
            converter = Converter(self.colours)
            return ((index, replace(kept[index], converter=converter)) for index in indices)

        return replace(self, frames=frames)


def require_frames(count: int, subject: str) -> None:
    if count < FEWEST_FRAMES:
        raise InputError(
            f"{subject} has {count} {'frame' if count == 1 else 'frames'}, too few to tell what moves from what "
            f"stays: give at least {FEWEST_FRAMES}."
        )
