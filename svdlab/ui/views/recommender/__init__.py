"""The Recommender page."""

from dataclasses import replace

from svdlab.figures import recommender as figures
from svdlab.formats.ratings.models import write_model
from svdlab.formats.source import Source
from svdlab.ui import layout
from svdlab.ui.runner import deferred
from svdlab.ui.views.recommender import inputs, lists, quality


def show(source: Source) -> None:
    model, file, wanted = inputs.pick_model(source)
    described = figures.describe(model, file, wanted)

    layout.summary(replace(described, notes=model.notes) if source.is_sample else described)
    layout.tabs(
        {
            "For a user": lambda: lists.for_user(model, wanted),
            "Be a new user": lambda: lists.for_new_user(model, wanted),
            "Similar items": lambda: lists.similar_items(model, wanted.n),
            "Evaluate": lambda: quality.side_by_side(model.data),
        }
    )
    layout.explorer(described)
    quality.hold_out(model)
    with layout.downloads(described):
        lists.for_everyone(model, wanted, source.stem)
        meaning = "Opens here and in svdlab recommend. It holds the ratings too, so share it as you would those."
        layout.download("Model", f"{source.stem}-model.npz", deferred(write_model, model), help=meaning)
    with layout.how_it_works():
        quality.explain(model)
