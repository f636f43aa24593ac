"""Similar items, and the map of the latent space."""

import numpy as np
import pandas as pd
import streamlit as st

from svdlab.core.recommender.methods import Space
from svdlab.formats.ratings.models import Model
from svdlab.jobs.recommender import serving
from svdlab.ui import charts
from svdlab.ui.runner import run, run_now
from svdlab.ui.views.observations import dots, scatter
from svdlab.ui.views.recommender.inputs import MENU_LENGTH, own_key
from svdlab.ui.views.recommender.lists import item_called, item_menu


def show(model: Model, space: Space, n: int) -> None:
    data, is_textbook = model.data, model.method.is_textbook
    left, right = st.columns([2, 3])
    more = len(data.items) > MENU_LENGTH
    name = left.selectbox("Item", item_menu(data), accept_new_options=more, **own_key("item", data.labels))
    item = item_called(data, name or data.items[0])
    similar, links = (run if is_textbook else run_now)("Comparing items", serving.similar_items, model, item, n)
    with left:
        if len(similar):
            heading = "Similarity" if is_textbook else "Weight"
            table = pd.DataFrame({"Item": data.labels[similar], heading: links})
            number = st.column_config.NumberColumn(format="%.6f" if is_textbook else "%.3f")
            st.dataframe(table, hide_index=True, column_config={heading: number})
            weight = "The weight is how much liking the chosen item adds to the other's score."
            st.caption(f"{model.method.title}: from 0 to 1, where 1 is the same." if is_textbook else weight)
        else:
            st.info(f"The method “{model.method.title}” ties this item to no other.")
    items, points = serving.item_map(model, space.vectors, np.append(similar, item))
    groups = {
        "Other items": (~np.isin(items, [item, *similar]), {"color": charts.GREY, "opacity": 0.5}),
        "Similar": (np.isin(items, similar), {"color": charts.BLUE, "size": 9}),
        "Chosen": (items == item, {"color": charts.CHOSEN, "size": 14, "symbol": "star"}),
    }
    traces = [dots(points[at], data.labels[items[at]].tolist(), label, **look) for label, (at, look) in groups.items()]
    with right:
        charts.show(scatter("Map of the items", ["First direction", "Second direction"], traces, height=460))
        which = f"The {serving.MAPPED_ITEMS} most popular items" if len(items) < len(data.items) else "The items"
        st.caption(f"{which}, flattened from {space.vectors.shape[1]} dimensions to the two in which they differ most.")
