"""The methods' names, and their sentences for a methods paragraph."""

from svdlab.choices.search import SearchMethod
from svdlab.core.search.scoring import Scorer
from svdlab.figures import references
from svdlab.formats.search_index import Index
from svdlab.wording import counted

METHODS: dict[SearchMethod, str] = {
    "blend": "LSI and BM25",
    "lsi": "LSI",
    "qr": "Pivoted QR",
    "terms": "Term matching",
    "bm25": "BM25",
}
NO_QUERY = "Type a word that occurs in the documents."
_SENTENCES: dict[SearchMethod, str] = {
    "blend": "the mean of latent semantic indexing (Deerwester et al., 1990) at ranks up to {rank} and BM25 (Robertson "
    "and Zaragoza, 2009), with one round of pseudo-relevance feedback",
    "lsi": "latent semantic indexing at rank {rank} (Deerwester et al., 1990)",
    "qr": "their cosine with the query in the first {rank} vectors of a pivoted QR decomposition",
    "terms": "the cosine between their terms and the query's",
    "bm25": "BM25 (Robertson and Zaragoza, 2009)",
}
_CITED = {"Deerwester": references.DEERWESTER, "Robertson": references.ROBERTSON}


def ranked_by(index: Index, scorer: Scorer, asked: str) -> tuple[str, list[str]]:
    """Say how documents were indexed and ranked for what was `asked`. Return the sentences and their references."""
    collection, how = index.collection, _SENTENCES[scorer.method].format(rank=scorer.rank)
    (terms, columns), documents = collection.postings.shape, len(collection.ids)
    split = f", split into {columns:,} passages," if columns > documents else ""
    methods = (
        f"We indexed {counted(documents, 'document')}{split} with {counted(terms, 'term')} and "
        f"{index.weighted.weighting} weights. For {asked}, {'passages' if split else 'documents'} were ranked by {how}."
    )
    if split and not collection.passage_words:
        methods += " A document scored as its best passage did."
    return methods, [paper for name, paper in _CITED.items() if name in how]
