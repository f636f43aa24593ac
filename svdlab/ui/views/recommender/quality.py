"""The data's size, how good the methods are on it, and how they work."""

import streamlit as st

from svdlab.core.recommender.baselines import DAMPING, Biases
from svdlab.core.recommender.methods import Latent, blend_of, space_of
from svdlab.figures.recommender import sections
from svdlab.formats.ratings.models import RecommenderModel
from svdlab.formats.ratings.reading import NamedRatings
from svdlab.jobs.recommender import evaluating
from svdlab.ui import layout, settings
from svdlab.ui.runner import run
from svdlab.ui.settings import url_bound
from svdlab.ui.shell import showing_errors

# Up to this many ratings the hold-out curves take a moment, and are drawn unasked. Below the least, they are noise.
QUICK_RATINGS, LEAST_RATINGS = 25_000, 200

SIMILARITIES = {
    "cosine": r"s_{ij} = \tfrac12 + \tfrac12 \cos(a_i, a_j)",
    "pearson": r"s_{ij} = \tfrac12 + \tfrac12 \operatorname{corr}(a_i, a_j)",
    "euclidean": r"s_{ij} = 1 / (1 + \lVert a_i - a_j \rVert)",
}


def side_by_side(data: NamedRatings, repeats: bool) -> None:
    splits, usual = {False: "Random", True: "By time"}, evaluating.splits_by_time(data)
    by_time = data.ratings.times is not None and settings.choice("Split", splits, "by_time", usual)
    names: tuple[str, ...] = ()
    if evaluating.QUICK_STEPS < evaluating.textbook_steps(data.ratings) <= evaluating.TEXTBOOK_STEPS:
        label = "Include the textbook's methods, which take about a minute on so much data"
        with_textbook = st.toggle(label, **url_bound("with_textbook", False))
        names = tuple(method.name for method in evaluating.METHODS if with_textbook or not method.is_textbook)
    answer = run("Scoring the methods", evaluating.evaluate, data, names, by_time=by_time, repeats=repeats)
    layout.notes(answer.notes)
    layout.draw(sections.scores(data, answer.table, by_time))


def hold_out(model: RecommenderModel) -> None:
    count = model.data.ratings.matrix.nnz
    if count < LEAST_RATINGS:
        st.caption(f"With fewer than {LEAST_RATINGS} ratings, the error on hidden ones is mostly chance.")
    settings.reset_on_change(["curves"], count <= QUICK_RATINGS)
    if count >= 5 and st.toggle("Hold-out error against rank", **url_bound("curves", count <= QUICK_RATINGS)):
        with showing_errors():
            layout.draw(sections.hold_out(model, run))


def explain(model: RecommenderModel, repeats: bool) -> None:
    recommender, method, space = model.recommender, model.method, space_of(model.recommender)
    users, items = model.data.ratings.matrix.shape
    rank = space.vectors.shape[1] if space else 0
    if isinstance(recommender, Latent):
        st.markdown(
            "**Ratings** are the mean, a bias for the user and one for the item, and how well their factors match:"
        )
        count, mean = len(recommender.factors.items) - 1, recommender.factors.mean
        st.latex(rf"\hat r_{{ui}} = {mean:.3g} + a_u + b_i + \sum_{{k=1}}^{{{count}}} p_{{uk}}\, q_{{ik}}")
        st.markdown(
            "They are fitted to the known ratings alone, by variational Bayes, which learns how far to trust them."
        )
    if method.name == "latent":
        st.markdown(
            f"**Lists** ask what a user would pick. X is the {users:,} × {items:,} matrix of how much each user liked "
            f"each item, with 0 for the rest. The user's row x passes through its {rank} strongest directions:"
        )
        st.latex(
            r"\text{score}_j = \frac{(x V G V^\top)_j}{1 - (V G V^\top)_{jj}},\quad "
            r"G_{kk} = \frac{\sigma_k^2}{\sigma_k^2 + \lambda}"
        )
        st.markdown("That is a sum over the user's own items, and its largest terms are the reasons shown.")
        if (blend := blend_of(recommender, repeats)) and blend.users:
            st.markdown(
                f"A hold-out of {blend.users:,} users weighs that score against popularity, which here gets "
                f"**{blend.popularity:.0%}** of the weight.{' What a user buys often is added.' * bool(blend.habit)}"
            )
    elif method.is_textbook:
        st.markdown(
            "An estimate is the mean of the user's own ratings, weighted by each item's similarity to this one:"
        )
        st.latex(
            rf"\hat r_{{uj}} = \frac{{\sum_i s_{{ij}}\, r_{{ui}}}}{{\sum_i s_{{ij}}}},\quad "
            rf"{SIMILARITIES[method.similarity]}"
        )
        st.markdown(
            f"Here aᵢ is item i's row of V, cut to rank **{rank}**, which holds {space.spectrum.energy[rank - 1]:.1%} "
            f"of the energy of the {users:,} × {items:,} ratings."
            if space
            else f"Here aᵢ and aⱼ are the two items' ratings by those of the {users:,} users who rated both."
        )
    elif isinstance(recommender, Biases):
        st.latex(rf"\hat r_{{ui}} = {recommender.mean:.3g} + a_u + b_i")
        st.markdown(f"A bias is the mean of what is left of its ratings, as if there were {DAMPING} more at zero.")
    else:
        st.markdown(f"Everybody gets the items that most of the {users:,} users have, less their own.")
