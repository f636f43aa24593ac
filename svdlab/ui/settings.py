"""Settings that live in the URL, so that a link shares them."""

from collections.abc import Hashable, Sequence
from typing import Literal, TypedDict

import streamlit as st

from svdlab.core.ranks import RankRule, RuleKind
from svdlab.ui.shell import current_page

RULE_NAMES: dict[RuleKind, str] = {"fixed": "Rank", "energy": "Energy", "error": "Error", "noise": "Noise"}


class Linked(TypedDict):
    key: str
    bind: Literal["query-params"]


def page_key(name: str) -> str:
    """A widget key that no other page has."""
    return f"{current_page().name}_{name}"


def linked(name: str) -> Linked:
    """A widget's keywords, as in `st.toggle("Standardise", True, **linked("scale"))`."""
    return {"key": page_key(name), "bind": "query-params"}


def follow(name: str, default: object, data: Hashable) -> None:
    """Call before a widget whose default depends on the data: new `data` puts it back to `default`."""
    seen = page_key(f"{name}_follows")
    if st.session_state.setdefault(seen, hash(data)) != hash(data):
        st.session_state[seen], st.session_state[page_key(name)] = hash(data), default


def choice(label: str, options: Sequence[str], name: str, *, help: str | None = None) -> str:
    """One of a few short options, the first by default."""
    return st.segmented_control(label, options, default=options[0], required=True, help=help, **linked(name))


def rank_slider(highest: int, default: int, *, label: str = "Rank k", name: str = "rank") -> int:
    """Every rank up to 100, then longer and longer steps, so that the low ranks stay within reach."""
    default = min(default, highest)
    if highest == 1:
        st.caption(f"{label} is 1, the only one that this data has.")
        return 1
    steps = [*range(1, 100), *range(100, 300, 5), *range(300, 1000, 25), *range(1000, highest, 100)]
    ranks = sorted({rank for rank in steps if rank < highest} | {default, highest})
    follow(name, default, (highest, default))
    return st.select_slider(label, ranks, default, **linked(name))


def energy_rule(default: float = 90.0) -> RankRule:
    percent = st.number_input(
        "Energy to keep, %",
        0.001,
        100.0,
        default,
        step=0.1,
        format="%g",
        help="The share of the sum of squared singular values. 90, 99 and 99.9 are usual.",
        **linked("energy"),
    )
    return RankRule("energy", percent / 100)


def rank_rule(highest: int, default: int, kinds: Sequence[RuleKind] = tuple(RULE_NAMES)) -> RankRule:
    """The choice among the rank rules, and the chosen rule's own control."""
    kind = {RULE_NAMES[kind]: kind for kind in kinds}[
        choice("Choose the rank by", [RULE_NAMES[kind] for kind in kinds], "rule")
    ]
    match kind:
        case "fixed":
            return RankRule(kind, rank_slider(highest, default))
        case "energy":
            return energy_rule()
        case "error":
            label, help = "Error to stay within, %", "‖A − Aₖ‖ / ‖A‖ in the Frobenius norm."
            return RankRule(
                kind, st.number_input(label, 0.0, 100.0, 10.0, 1.0, "%g", help=help, **linked("error")) / 100
            )
        case "noise":
            st.caption("Keeps the singular values above Gavish and Donoho's threshold for noise.")
            return RankRule(kind)
