"""How a job runs its steps.

A job calls each step as `run(label, step, …)`. That leaves the order of the steps to the job, and lets a page pass a
runner that caches each step and shows its progress.
"""

from collections.abc import Callable
from typing import ParamSpec, Protocol, TypeVar

from svdlab.core.ranks import RankRule

P = ParamSpec("P")
T = TypeVar("T")


class StepRunner(Protocol):
    def __call__(self, label: str, step: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T: ...


def run_directly(label: str, step: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    return step(*args, **kwargs)


def first_rank(rule: RankRule, usual: int, run: StepRunner) -> int:
    """Choose how far to decompose at first: a runner that caches reuses the `usual` decomposition for every rank."""
    return int(rule.value) if rule.kind == "fixed" and run is run_directly else usual
