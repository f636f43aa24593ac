"""As the manual of 0.1.0 has it. Never change it: users have programs like it."""

from svdlab.jobs.search.asking import scorer_of, search
from svdlab.jobs.search.indexing import build_index
from svdlab.jobs.search.reading import open_collection
from svdlab.samples.documents import DOCSTRINGS

collection = open_collection([DOCSTRINGS.source])  # or sources_of([Path("papers")])
scorer = scorer_of(build_index(collection))
for hit in search(collection, scorer, collection.vocabulary.query("average"), 5):
    print(f"{hit.score:.2f}", hit.id, hit.related_words)
