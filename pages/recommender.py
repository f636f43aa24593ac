from svdlab.formats import tables
from svdlab.samples.ratings import RATINGS
from svdlab.ui import shell
from svdlab.ui.sources import pick_source
from svdlab.ui.views import recommender

FORMATS = (
    f"An order export, or ratings in a list or a grid, as {tables.FORMATS} "
    "Also baskets, one to a line; a zip of orders and products, or of MovieLens; or a saved model."
)

shell.enter()
recommender.show(pick_source("Your orders or ratings", FORMATS, RATINGS, paste="user,item,rating"))
