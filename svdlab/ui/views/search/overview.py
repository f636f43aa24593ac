"""The parts below the hits: the rank explorer, the downloads and the formulas."""

import streamlit as st

from svdlab.core.search.scoring import FEEDBACK_HITS, Scorer
from svdlab.core.search.space import condensed_cells
from svdlab.core.search.vocabulary import Query
from svdlab.figures.content import EXPLORER
from svdlab.figures.rank_explorer import rank_explorer
from svdlab.formats.search_index import Index, index_bytes, write_index
from svdlab.jobs.search import asking, indexing
from svdlab.jobs.search.filters import Filter
from svdlab.ui import layout
from svdlab.ui.budget import APP_LIMITS
from svdlab.ui.runner import deferred, run
from svdlab.ui.settings import current, url_bound
from svdlab.wording import file_size

QUICK_QR_CELLS = 500_000
EXPORTED_HITS = 100
FORMULAS = {
    "log-entropy": r"\ln(1 + f_{ij}) \Bigl(1 + \sum_l \frac{p_{il} \ln p_{il}}{\ln(N + 1)}\Bigr),\quad "
    r"p_{il} = \frac{f_{il}}{\sum_j f_{ij}}",
    "tf-idf": r"f_{ij} \ln \frac{N + 1}{\text{documents with term } i}",
    "counts": "f_{ij}",
    "binary": r"1 \text{ if } f_{ij} > 0 \text{, else } 0",
}


def shows_qr(index: Index, scorer: Scorer) -> bool:
    """Tell whether to include pivoted QR, which is slow: only on request, unless the matrix is small."""
    cells = condensed_cells(index.weighted)
    asked = current("with_qr", False) and cells <= APP_LIMITS.cells
    return bool(scorer.method == "qr" or cells <= QUICK_QR_CELLS or asked)


def explorer(index: Index, scorer: Scorer) -> None:
    others, cells = {}, condensed_cells(index.weighted)
    if shows_qr(index, scorer):
        errors = run("Factoring by pivoted QR", asking.factor_by_qr, index.weighted)[1]
        others["Pivoted QR"] = errors[: len(index.spectrum.values)]
    layout.section(EXPLORER)
    layout.draw([rank_explorer(index.spectrum, scorer.rank, others)])
    if cells > APP_LIMITS.cells:
        st.caption("Pivoted QR needs a dense matrix, and this collection is too large for that here.")
    elif cells > QUICK_QR_CELLS and scorer.method != "qr":
        st.toggle("Compare with pivoted QR, which takes some seconds", **url_bound("with_qr", False))


def downloads(index: Index, scorer: Scorer, query: Query, within: Filter, stem: str) -> None:
    suffix = layout.table_suffix((EXPORTED_HITS, len(asking.HIT_COLUMNS)))
    file = deferred(asking.hits_file, index.collection, scorer, query, EXPORTED_HITS, within, suffix)
    layout.download("Hits", f"{stem}-hits{suffix}", file, help=f"The first {EXPORTED_HITS}, with scores and snippets.")
    if (size := index_bytes(index)) > APP_LIMITS.file_bytes:
        st.caption(f"At {file_size(size)}, the index is too large to upload here: save it with `svdlab search index`.")
        return
    file = deferred(write_index, indexing.with_method(index, scorer.method, scorer.rank))
    layout.download("Index", f"{stem}-index.npz", file, help="Upload it to search again. It holds the documents' text.")


def explain(index: Index, scorer: Scorer) -> None:
    postings, weighting, k = index.collection.postings, index.weighted.weighting, scorer.rank
    terms, documents = postings.shape
    st.markdown(
        f"The matrix A has a row for each of **{terms:,}** terms and a column for each of N = **{documents:,}** "
        f"texts, and {len(postings.counts) / terms / documents:.2%} of it is not zero. A count f becomes"
    )
    st.latex(f"a_{{ij}} = {FORMULAS[weighting]}")
    scaled = "Each column is then divided by the root of its length. " * (weighting in ("log-entropy", "tf-idf"))
    st.markdown(
        f"{scaled}The query q is weighted in the same way. **Term matching** takes its cosine with each column, which "
        f"is 0 unless they share a word. **LSI** first projects both on the {k} strongest topics of A = UΣVᵀ, where "
        "words that occur in similar documents lie close together:"
    )
    st.latex(rf"\text{{score}}_j = \cos\bigl(U_{{{k}}}^\top q,\; U_{{{k}}}^\top a_j\bigr)")
    st.markdown(
        "**Pivoted QR** does the same with a basis made from the documents themselves. **BM25** is the search engines' "
        "usual way to match words. **The default** takes LSI's mean cosine at ranks k/8, k/4, k/2 and k, and BM25, "
        f"each as a share of its best score, and averages the two. It then moves the query halfway to its first "
        f"{FEEDBACK_HITS} hits and scores again."
    )
