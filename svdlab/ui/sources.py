"""The source picker: an uploader whose files survive a change of page, and the samples."""

from collections.abc import Sequence

import streamlit as st

from svdlab.formats.source import Source
from svdlab.samples import Sample
from svdlab.ui.runner import forget_results
from svdlab.ui.settings import as_titled, menu, page_key, remember
from svdlab.ui.text import literal
from svdlab.wording import file_size

TYPED_NAME = "pasted.txt"


def pick_source(label: str, formats: str, samples: Sequence[Sample], *, paste: str | None = None) -> Source:
    """The visitor's file, or else the chosen sample. `paste` is the hint of a box to type the data into."""
    return _pick(label, formats, samples, paste, many=False)[0]


def pick_sources(
    label: str, formats: str, samples: Sequence[Sample], *, paste: str | None = None
) -> tuple[Source, ...]:
    """The same, for pages that take many files."""
    return _pick(label, formats, samples, paste, many=True)


def pick_extra(label: str, formats: str, name: str) -> Source | None:
    """An optional further file, such as new rows to project."""
    return next(iter(_uploader(label, formats, name, many=False)), None)


def _pick(label: str, formats: str, samples: Sequence[Sample], paste: str | None, many: bool) -> tuple[Source, ...]:
    with st.sidebar:
        own = _uploader(label, formats, "files", many)
        if paste is not None:
            with st.expander("Or paste it"):
                key = page_key("typed")
                st.text_area("Text", placeholder=paste, key=key, on_change=_keep_typed, persist_state="session")
        by_title = {sample.title: sample for sample in samples}
        if own:
            st.selectbox("Or try a sample", list(by_title), None, key=page_key("back"), on_change=_back_to_sample)
            st.caption("A link to this page holds the settings, but not your file.")
            return own
        sample = by_title[menu("Or try a sample", as_titled(by_title), "sample")]
        st.caption(sample.about)
    return (sample.source,)


def _back_to_sample() -> None:
    remember("sample", st.session_state[page_key("back")])
    _drop("files")


def _uploader(label: str, formats: str, name: str, many: bool) -> tuple[Source, ...]:
    """Streamlit empties an uploader on a change of page, so the files are kept beside it."""
    widget = _widget_key(name)

    def keep() -> None:
        files = st.session_state[widget] if many else filter(None, [st.session_state[widget]])
        _keep(name, tuple(Source(file.name, file.getvalue()) for file in files))

    shown = st.file_uploader(label, accept_multiple_files=many, key=widget, on_change=keep, help=formats)
    kept: tuple[Source, ...] = st.session_state.get(page_key(name), ())
    if kept and not shown:
        with st.container(horizontal=True, vertical_alignment="center"):
            what = literal(kept[0].name) if len(kept) == 1 else f"{len(kept)} files"
            st.caption(f"Using {what} ({file_size(sum(source.size for source in kept))})")
            st.button("Remove", key=page_key(f"{name}_remove"), on_click=_drop, args=(name,), type="tertiary")
    return kept


def _widget_key(name: str) -> str:
    return page_key(f"{name}_uploader_{st.session_state.get(page_key(f'{name}_drops'), 0)}")


def _keep(name: str, sources: tuple[Source, ...]) -> None:
    st.session_state[page_key(name)] = sources
    if name == "files":
        forget_results()


def _drop(name: str) -> None:
    """A new key is the only way to empty an uploader."""
    drops = page_key(f"{name}_drops")
    st.session_state[drops] = st.session_state.get(drops, 0) + 1
    _keep(name, ())


def _keep_typed() -> None:
    _drop("files")
    if (text := st.session_state[page_key("typed")]).strip():
        _keep("files", (Source(TYPED_NAME, text.encode()),))
