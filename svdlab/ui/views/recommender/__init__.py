"""The Recommender page."""

import streamlit as st

from svdlab.figures import recommender as figures
from svdlab.figures.recommender import summary
from svdlab.formats.ratings.models import write_model
from svdlab.formats.source import Source
from svdlab.jobs.recommender.verdicts import repeats_hint, verdict
from svdlab.ui import layout, settings
from svdlab.ui.runner import deferred
from svdlab.ui.views.recommender import inputs, lists, quality, rules


def show(source: Source) -> None:
    lists_slot = st.sidebar.container()
    model, file = inputs.pick_model(source)
    with lists_slot:
        wanted = rules.pick_settings(model, source)

    layout.headlines(*summary.headlines(model, wanted.repeats))
    with st.container(gap=None):
        for line in verdict(model, wanted.repeats):
            st.text(line)
        if hint := repeats_hint(model.data.ratings, wanted.repeats):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(hint)
                st.button("Allow repeats", on_click=settings.remember, args=("repeats", True))
    layout.notes([*(() if source.is_sample else model.data.notes), *model.notes, *rules.notes(model, wanted)])

    asked = [wanted]  # the open tab adds what was asked of it, for the report and the commands
    new = "For a basket" if model.data.ratings.are_counts else "Be a new user"
    layout.tabs(
        {
            "For a user": lambda: asked.append(lists.for_user(model, wanted)),
            new: lambda: asked.append(lists.for_chosen_items(model, wanted)),
            "Similar items": lambda: asked.append(lists.similar_items(model, wanted)),
            "Evaluate": lambda: quality.side_by_side(model.data, wanted.repeats),
        }
    )
    described = figures.describe(model, file, asked[-1])
    layout.explorer(described)
    quality.hold_out(model)
    with layout.downloads(described):
        lists.downloads(model, wanted, source.stem)
        meaning = "Opens here and in svdlab recommend. It holds the ratings too, so share it as you would those."
        layout.download("Model", f"{source.stem}-model.npz", deferred(write_model, model), help=meaning)
    layout.how_it_works(lambda: quality.explain(model, wanted.repeats))
