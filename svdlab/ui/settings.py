"""Settings: what the visitor has set stays set while it is valid, and the page's link holds it.

Only what was set is stored, as text, so that a setting which was never touched follows its default as the data
changes. The link fills the store when a visit starts, and mirrors it from then on.
"""

import json
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from svdlab.choices import RuleKind
from svdlab.core.ranks import RankRule
from svdlab.ui.catalogue import current_page

T = TypeVar("T")
Valid = Callable[[Any], bool]

RULE_NAMES: dict[RuleKind, str] = {"fixed": "Rank", "energy": "Energy", "error": "Error", "noise": "Noise"}
# A setting whose name holds this sign stays out of the link, since its value comes from the visitor's file.
PRIVATE = "~"
# A slider's stops thin out, so that small counts stay easy to hit. Any other count can be typed.
STOPS = (*range(1, 20), *range(20, 100, 5), *range(100, 300, 20), *range(300, 1000, 50), *range(1000, 100_000, 500))


def page_key(name: str) -> str:
    """Return a key that no other page has."""
    return f"{current_page().name}_{name}"


def current(name: str, default: T, valid: Valid = lambda value: True) -> T:
    """Return what the visitor has set, if it is of the default's type and valid, and otherwise the default."""
    if (text := _store().get(page_key(name))) is None:
        return default
    try:
        value: Any = text if isinstance(default, str) else _like(json.loads(text), default)
        return value if valid(value) else default
    except (TypeError, ValueError):  # a link can hold anything
        return default


def remember(name: str, value: object, *, is_text: bool = False) -> None:
    """Set a setting, or with None forget it. `is_text` says that its default is a string."""
    _remember(page_key(name), value, is_text)


def url_bound(name: str, default: object, valid: Valid = lambda value: True, widget: str = "") -> dict[str, Any]:
    """Return a widget's keywords, as in `st.toggle("Standardise", **url_bound("scale", True))`.

    A second widget for the same setting needs a `widget` name of its own.
    """
    key, shown = page_key(name + widget), current(name, default, valid)
    if key not in st.session_state or st.session_state[key] != shown:
        st.session_state[key] = shown
    return {"key": key, "on_change": partial(_keep_widget, page_key(name), key, isinstance(default, str))}


def reset_on_change(names: Iterable[str], data: Hashable) -> None:
    """Forget settings that have a meaning only for certain data, such as a column's position, when that changes."""
    for key in map(page_key, names):
        if st.session_state.setdefault(f"{key} belongs to", hash(data)) != hash(data):
            st.session_state[f"{key} belongs to"] = hash(data)
            _store().pop(key, None)


def update_link() -> None:
    """Put this page's settings in the address bar, and no other page's."""
    own = {key: text for key, text in _store().items() if key.startswith(page_key("")) and PRIVATE not in key}
    if st.query_params.to_dict() != own:
        st.query_params.from_dict(own)


def between(low: float, high: float) -> Valid:
    return lambda value: bool(low <= value <= high)


def choice(label: str, titles: Mapping[T, str], name: str, default: T | None = None, *, help: str | None = None) -> T:
    """Offer a few short options side by side. The default is the first unless it is given."""
    bound = url_bound(name, next(iter(titles)) if default is None else default, titles.__contains__)
    chosen: T = st.segmented_control(
        label, list(titles), format_func=titles.__getitem__, required=True, help=help, **bound
    )
    return chosen


def menu(label: str, titles: Mapping[T, str], name: str, default: T | None = None, **style: Any) -> T:
    """Offer options in a menu. The link holds the key, so the titles may come from the visitor's file."""
    bound = url_bound(name, next(iter(titles)) if default is None else default, titles.__contains__, menu_name(titles))
    chosen: T = st.selectbox(label, list(titles), format_func=titles.__getitem__, **style, **bound)
    return chosen


def optional(label: str, titles: Mapping[T, str], name: str, placeholder: str = "automatic", **style: Any) -> T | None:
    """Offer options in a menu that may stay empty."""
    bound = url_bound(name, None, titles.__contains__, menu_name(titles))
    chosen: T | None = st.selectbox(
        label, list(titles), None, titles.__getitem__, placeholder=placeholder, **style, **bound
    )
    return chosen


def several(label: str, titles: Mapping[int, str], name: str, **style: Any) -> list[int]:
    """Offer options of which any number may be chosen."""
    bound = url_bound(name, list[int](), all_among(titles), menu_name(titles))
    return st.multiselect(label, titles, format_func=titles.__getitem__, **style, **bound)


def menu_name(titles: Mapping[Any, str]) -> str:
    """Name a menu by its titles. The browser answers with a title, so an old menu would send one of the file before."""
    return f" {hash(frozenset(titles.items()))}"


def all_among(options: Container[int]) -> Valid:
    return lambda chosen: all(type(at) is int and at in options for at in chosen)


def as_titled(options: Iterable[T]) -> dict[T, str]:
    return {option: str(option) for option in options}


def rank_slider(highest: int, default: int, *, label: str = "Rank k", name: str = "rank") -> int:
    """Ask for a count from 1 to `highest`, by a slider and by a box to type in."""
    if highest == 1:
        st.caption(f"{label} is 1, the only value that this data allows.")
        return 1
    default, valid = min(default, highest), between(1, highest)
    stops = sorted({stop for stop in STOPS if stop < highest} | {default, current(name, default, valid), highest})
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.select_slider(label, stops, **url_bound(name, default, valid))
        typed = url_bound(name, default, valid, " typed")
        return int(st.number_input(f"Type: {label}", 1, highest, label_visibility="collapsed", width=70, **typed))


def energy_rule(default: float = 90.0) -> RankRule:
    meaning = "The share of the sum of squared singular values. 90, 99 and 99.9 are usual."
    bound = url_bound("energy", default, between(0.001, 100))
    return RankRule(
        "energy", st.number_input("Energy to keep, %", 0.001, 100.0, step=0.1, format="%g", help=meaning, **bound) / 100
    )


def rank_rule(highest: int, default: int, kinds: Sequence[RuleKind] = tuple(RULE_NAMES)) -> RankRule:
    """Ask for a rank rule, and for that rule's value."""
    match kind := choice("Choose the rank by", {kind: RULE_NAMES[kind] for kind in kinds}, "rule"):
        case "fixed":
            return RankRule(kind, rank_slider(highest, default))
        case "energy":
            return energy_rule()
        case "error":
            meaning, bound = "‖A − Aₖ‖ / ‖A‖ in the Frobenius norm.", url_bound("error", 10.0, between(0, 100))
            percent = st.number_input("Largest error, %", 0.0, 100.0, step=1.0, format="%g", help=meaning, **bound)
            return RankRule(kind, percent / 100)
        case "noise":
            st.caption("Keeps the singular values above Gavish and Donoho's threshold for noise.")
            return RankRule(kind)


def _store() -> dict[str, str]:
    store: dict[str, str] = st.session_state.setdefault("settings", st.query_params.to_dict())
    return store


def _keep_widget(setting: str, widget: str, is_text: bool) -> None:
    _remember(setting, st.session_state[widget], is_text)


def _remember(key: str, value: object, is_text: bool) -> None:
    if value is None:
        _store().pop(key, None)
    else:
        _store()[key] = str(value) if is_text else json.dumps(value, separators=(",", ":"))


def _like(value: Any, default: object) -> Any:
    """Give a value from JSON the default's type. Without a default, any value will do."""
    if isinstance(default, float | tuple):
        return type(default)(value)
    if default is None or type(value) is type(default):
        return value
    raise TypeError(value)
