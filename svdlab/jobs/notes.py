"""The notes on a chosen rank, which several features share."""

from svdlab.core.ranks import RankRule, Spectrum


def lowered_rank(rule: RankRule | None, rank: int) -> tuple[str, ...]:
    """Return a note if `rank` falls short of the one asked for."""
    if rule is None or rule.kind != "fixed" or rank >= rule.value:
        return ()
    return (f"Rank {rule.value:.0f} is more than this data has, so the rank is {rank}.",)


def tied_values(spectrum: Spectrum, rank: int) -> tuple[str, ...]:
    """Return a note if the rank cuts between equal singular values."""
    if not spectrum.cuts_a_tie(rank):
        return ()
    return (
        f"Singular values {rank} and {rank + 1} are equal, so the result at rank {rank} is not unique: "
        "a book or another program may show a different one with the same error.",
    )
