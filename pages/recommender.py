from svdlab.formats.ratings.models import write_model
from svdlab.formats.tables import FORMATS
from svdlab.samples.ratings import RATINGS
from svdlab.ui import layout, shell
from svdlab.ui.runner import deferred
from svdlab.ui.sources import pick_source
from svdlab.ui.views.recommender import inputs, items, lists, quality

shell.enter()

formats = f"A list of user, item, rating, or a grid, as {FORMATS} Also a zip of MovieLens, or a saved model."
source = pick_source("Your ratings", formats, RATINGS, paste="user,item,rating")
model, wanted = inputs.pick_model(source)
space = quality.latent_space(model)

quality.headlines(model.data)
layout.tabs(
    {
        "For a user": lambda: lists.for_user(model, wanted),
        "Be a new user": lambda: lists.for_new_user(model, wanted),
        "Similar items": lambda: items.show(model, space, wanted.n),
        "Evaluate": lambda: quality.side_by_side(model.data),
    }
)
quality.explorer(model, space)
with layout.downloads():
    lists.for_everyone(model, wanted, source.stem)
    meaning = "Opens here and in svdlab recommend. It holds the ratings too, so share it as you would those."
    layout.download("Model", f"{source.stem}-model.npz", deferred(write_model, model), help=meaning)
with layout.how_it_works():
    quality.explain(model)
