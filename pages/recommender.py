from svdlab.formats import tables
from svdlab.samples.ratings import RATINGS
from svdlab.ui import shell
from svdlab.ui.sources import pick_source
from svdlab.ui.views import recommender

FORMATS = f"A list of user, item, rating, or a grid, as {tables.FORMATS} Also a zip of MovieLens, or a saved model."

shell.enter()
recommender.show(pick_source("Your ratings", FORMATS, RATINGS, paste="user,item,rating"))
