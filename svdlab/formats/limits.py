"""Every limit on input, for the app and for the commands. `SVDLAB_MAX_<NAME>` sets one for both."""

import os
from dataclasses import dataclass, field, fields
from typing import Any

from svdlab.errors import LimitError

MB = 1_000_000
# The host that the app's limits are set for, and what the app takes before anybody uploads a file.
FULL_MEMORY, IDLE_MEMORY = 2700 * MB, 350 * MB


def _limit(unit: str, *, app: int, command: int) -> Any:
    return field(default=command, metadata={"unit": unit, "app": app})


@dataclass(frozen=True)
class Limits:
    """The limits on input. The defaults are the commands', and the app's fit a host with 2.7 GB of memory."""

    file_bytes: int = _limit("bytes", app=210 * MB, command=20_000 * MB)
    unpacked_bytes: int = _limit("bytes when unpacked", app=500 * MB, command=20_000 * MB)
    files: int = _limit("files", app=20_000, command=1_000_000)
    pixels: int = _limit("pixels", app=52_000_000, command=210_000_000)
    cells: int = _limit("cells", app=20_000_000, command=500_000_000)
    sparse_side: int = _limit("rows or columns", app=1_000_000, command=50_000_000)
    ratings: int = _limit("ratings", app=2_000_000, command=100_000_000)
    documents: int = _limit("documents", app=50_000, command=2_000_000)
    text_bytes: int = _limit("bytes of text", app=50_000_000, command=2_000_000_000)
    frame_pixels: int = _limit("pixels a frame", app=13_000_000, command=52_000_000)
    frames: int = _limit("frames", app=20_000, command=1_000_000)
    cache_bytes: int = _limit("bytes of results kept", app=700 * MB, command=0)

    def check(self, name: str, amount: int, subject: str) -> None:
        """Refuse `subject`, usually a file's name, if `amount` is past the limit called `name`."""
        if amount > (limit := getattr(self, name)):
            unit = self.__dataclass_fields__[name].metadata["unit"]
            raise LimitError(
                f"{subject} has {amount:,} {unit}, and the limit is {limit:,}: "
                f"use a smaller one, or raise {_variable(name)}."
            )


def _variable(name: str) -> str:
    return f"SVDLAB_MAX_{name.upper()}"


def _from_environment(defaults: dict[str, Any]) -> Limits:
    return Limits(**{name: int(float(os.environ.get(_variable(name), value))) for name, value in defaults.items()})


def app_limits(memory: int) -> Limits:
    """Return the app's limits. On a host with less than `FULL_MEMORY` they shrink with what is left for work."""
    share = min(max((memory - IDLE_MEMORY) / (FULL_MEMORY - IDLE_MEMORY), 0.05), 1)
    return _from_environment({limit.name: share * limit.metadata["app"] for limit in fields(Limits)})


COMMAND_LIMITS = _from_environment({limit.name: limit.default for limit in fields(Limits)})
