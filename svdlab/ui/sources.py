"""The source picker: the visitor's own files, which svdlab keeps itself, and the samples.

Streamlit's uploader only carries files in. It is emptied at once, so that the page lists just what is in use.
"""

import secrets
from collections.abc import Sequence
from functools import partial

import streamlit as st

from svdlab.formats.source import Source
from svdlab.samples import Sample
from svdlab.ui.budget import APP_LIMITS
from svdlab.ui.catalogue import JOBS, PageInfo, current_page, page_of
from svdlab.ui.runner import forget_results
from svdlab.ui.sessions import QUEUE, current_visitor
from svdlab.ui.settings import as_titled, current, menu, page_key, remember
from svdlab.ui.streamlit_internals import drop_upload
from svdlab.ui.text import literal
from svdlab.wording import file_size

TYPED_NAME = "pasted.txt"
MAIN, TYPED, FILES_CHANGED = "files", "typed", "files changed"
LINKED_CHARACTERS = 600
# The link says that a file of the visitor's own was in use, so that a new session can tell that it is gone.
HAD_FILES = "own_file"
GONE = (
    "Your file is not on the server: it is removed a while after you leave, and a link never holds it. "
    "Upload it again to go on. Until then, this page shows a sample."
)


def pick_source(
    label: str, formats: str, samples: Sequence[Sample], *, paste: str | None = None, in_link: bool = False
) -> Source:
    """Return the visitor's file, or else the chosen sample.

    `paste` is the hint of a box to type the data into. With `in_link`, the page's link holds a short text from it.
    """
    return _pick(label, formats, samples, paste, many=False, in_link=in_link)[0]


def pick_sources(
    label: str, formats: str, samples: Sequence[Sample], *, paste: str | None = None
) -> tuple[Source, ...]:
    """Do the same for a page that takes many files. Each upload adds to those that are there."""
    return _pick(label, formats, samples, paste, many=True)


def pick_extra(label: str, formats: str, name: str) -> Source | None:
    """Ask for an optional further file, such as new rows to project."""
    return next(iter(uploader(label, formats, name, many=False)), None)


def uploader(label: str, formats: str, name: str, many: bool) -> tuple[Source, ...]:
    key = f"{page_key(name)}_uploader_{st.session_state.setdefault('uploads', secrets.token_hex(4))}"
    megabytes = min(st.get_option("server.maxUploadSize"), max(APP_LIMITS.file_bytes >> 20, 1))
    take = partial(_take, name, key, many)
    st.file_uploader(
        label, accept_multiple_files=many, key=key, on_change=take, help=formats, max_upload_size=megabytes
    )
    if refusal := st.session_state.pop(f"{page_key(name)} refusal", None):
        st.error(refusal)
    if kept := _files(name):
        with st.container(horizontal=True, vertical_alignment="center"):
            what = literal(kept[0].name) if len(kept) == 1 else f"{len(kept):,} files"
            st.caption(f"Using {what} ({file_size(sum(source.size for source in kept))})")
            st.button("Remove", key=page_key(f"{name}_remove"), on_click=_keep, args=(name, ()), type="tertiary")
    return kept


def open_on(page: PageInfo, sources: tuple[Source, ...], suitable: Sequence[str] = ()) -> None:
    """Go to another page with these files. That page offers the other `suitable` ones."""
    if suitable:
        st.session_state["suitable pages"] = {hash(sources): suitable}
    current_visitor().files[f"{page.name}_{MAIN}"] = sources
    st.switch_page(page_of(page))


def use_typed(text: str) -> None:
    """Put a text in the paste box and use it. This must run before the box is drawn, as a callback does."""
    st.session_state[page_key(TYPED)] = text
    _keep_typed()


def remove_files() -> None:
    _keep(MAIN, ())


def _pick(
    label: str, formats: str, samples: Sequence[Sample], paste: str | None, many: bool, in_link: bool = False
) -> tuple[Source, ...]:
    by_title = {sample.title: sample for sample in samples}
    if in_link and not _files(MAIN) and (linked := current(TYPED, "")):
        use_typed(linked)
    with st.sidebar:
        with st.container():  # what follows must keep its place, or the paste box would fold up
            own = uploader(label, formats, MAIN, many)
        text = own[0].read().decode(errors="replace") if in_link and own and _is_short_typed(own[0]) else None
        remember(TYPED, text, is_text=True)
        if paste is not None:
            _paste_box(paste, is_in_link=bool(text))
        if own:
            remember(HAD_FILES, None if text else True)
            st.selectbox("Or try a sample", list(by_title), None, key=page_key("back"), on_change=_back_to_sample)
            _offer_other_pages(own)
            return own
        sample = by_title[menu("Or try a sample", as_titled(by_title), "sample")]
        st.caption(sample.about)
    if current(HAD_FILES, False):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(GONE)
            st.button("OK", on_click=remember, args=(HAD_FILES, None))
    return (sample.source,)


def _paste_box(hint: str, is_in_link: bool) -> None:
    key = page_key(TYPED)
    with st.expander("Or paste it", expanded=bool(st.session_state.get(key))):
        st.text_area("Text", placeholder=hint, key=key, on_change=_keep_typed, persist_state="session")
        st.button("Use this text", on_click=_keep_typed, key=f"{key}_use")
        if is_in_link:
            st.caption("The page's link holds this text, so you can share it.")


def _is_short_typed(source: Source) -> bool:
    """Tell whether a source is a short text from the paste box, and not an upload that has the same name."""
    text = st.session_state.get(page_key(TYPED), "")
    return len(text) <= LINKED_CHARACTERS and source.name == TYPED_NAME and source.content == text.encode()


def _offer_other_pages(own: tuple[Source, ...]) -> None:
    names = st.session_state.get("suitable pages", {}).get(hash(own), [])
    others = {page.title: page for page in JOBS if page.name in names and page is not current_page()}
    if others and (title := st.pills("Or open this file in", list(others), key=page_key("elsewhere"))):
        open_on(others[title], own)


def _files(name: str) -> tuple[Source, ...]:
    return current_visitor().files.get(page_key(name), ())


def _take(name: str, widget: str, many: bool) -> None:
    """Keep an uploader's new files. It may report again before it is emptied, with those that were taken already."""
    taken: set[str] = st.session_state.setdefault("taken uploads", set())
    held = st.session_state[widget] if many else [st.session_state[widget]]
    given = [file for file in held if file and file.file_id not in taken]
    arrived = [file for file in given if hasattr(file, "getvalue")]  # one that was lost on the way has only an id
    sources = [Source(file.name, file.getvalue()) for file in arrived]
    for file in arrived:
        drop_upload(file.file_id)
        taken.add(file.file_id)
    st.session_state.pop("uploads", None)  # a new key is the only way to empty an uploader
    if len(arrived) < len(given):
        st.session_state[f"{page_key(name)} refusal"] = "The upload was lost with the connection: upload it again."
    elif not QUEUE.has_room():
        st.session_state[f"{page_key(name)} refusal"] = (
            "The server is full at the moment: upload it again in a few minutes."
        )
    elif sources:
        replaced = {TYPED_NAME, *(source.name for source in sources)}
        _keep(name, (*(source for source in _files(name) if many and source.name not in replaced), *sources))


def _keep(name: str, sources: tuple[Source, ...]) -> None:
    current_visitor().files[page_key(name)] = sources
    if name == MAIN:
        remember(HAD_FILES, None)
        remember(TYPED, None)
        st.session_state[FILES_CHANGED] = True
        forget_results()


def _back_to_sample() -> None:
    remember("sample", st.session_state[page_key("back")], is_text=True)
    remove_files()


def _keep_typed() -> None:
    if (text := st.session_state[page_key(TYPED)]).strip():
        _keep(MAIN, (Source(TYPED_NAME, text.encode()),))
    elif any(source.name == TYPED_NAME for source in _files(MAIN)):
        remove_files()
