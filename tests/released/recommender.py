"""As the manual of 0.1.0 has it. Never change it: users have programs like it."""

from svdlab.jobs.recommender import fitting, serving
from svdlab.samples.ratings import FILMS

model = fitting.fit(fitting.open_ratings(FILMS.source))  # or Source.from_path("ratings.csv")
print(serving.top(model, ["1"], n=3, explain=True).table)
print(serving.top_for_new_user(model, (("Western 3", 5), ("Horror 8", 1)), n=3).table)
