"""A recommender in figures and words: its headlines and its methods paragraph."""

from svdlab.core.recommender.evaluation import LIST_LENGTH
from svdlab.core.recommender.methods import blend_of, factor_count, space_of
from svdlab.figures import references
from svdlab.figures.content import Headline
from svdlab.figures.recommender.request import ListSettings
from svdlab.formats.ratings.models import RecommenderModel
from svdlab.formats.ratings.reading import NamedRatings
from svdlab.jobs.recommender import related
from svdlab.jobs.recommender.verdicts import baseline_name
from svdlab.wording import counted, listed


def data_headlines(data: NamedRatings) -> list[Headline]:
    ratings, scale = data.ratings, data.ratings.scale
    users, items = ratings.matrix.shape
    who, what = ("Customers", "Products") if ratings.has_orders else ("Users", "Items")
    if ratings.has_orders and ratings.baskets[0].shape[0] == users:
        who = "Orders"
    if ratings.repeat_share:
        meaning = "The share of lines in which someone takes an item that they have had before."
        last = Headline("Repeat purchases" if ratings.has_orders else "Repeats", f"{ratings.repeat_share:.0%}", meaning)
    else:
        label = "Choices" if scale.are_counts else f"Ratings, {scale.low:g} to {scale.high:g}".replace("-", "−")
        last = Headline(label, f"{ratings.matrix.nnz:,}", "Each pair of a user and an item counts once.")
    return [
        Headline(who, f"{users:,}", "Those with at least one item."),
        Headline(what, f"{items:,}", "Those that somebody has."),
        last,
    ]


def headlines(model: RecommenderModel, repeats: bool) -> list[Headline]:
    blend = blend_of(model.recommender, repeats)
    if not blend or not blend.users:
        return data_headlines(model.data)
    meaning = (
        f"The share of {counted(blend.users, 'user')} whose list of {LIST_LENGTH} held something that they went on to "
        f"choose, before any rules. With {baseline_name(model, repeats)} alone it is {blend.baseline_hit_rate:.0%}."
    )
    return [Headline("Lists with a hit", f"{blend.hit_rate:.0%}", meaning), *data_headlines(model.data)]


def data_sentence(data: NamedRatings) -> str:
    ratings = data.ratings
    (users, items), count = ratings.matrix.shape, len(ratings.lines.entries) if ratings.lines else ratings.matrix.nnz
    known = counted(count, "interaction" if ratings.are_counts else "rating")
    return f"The data were {known} of {counted(items, 'item')} by {counted(users, 'user')}."


def methods(model: RecommenderModel, lists: ListSettings) -> tuple[str, list[str]]:
    """Write the methods paragraph, and list its references."""
    (how, cited), rules, blend = _method(model), lists.rules, blend_of(model.recommender, lists.repeats)
    sentences = [data_sentence(model.data), how]
    if lists.kind != "user" and related.scorer(model, lists.by).by_orders:
        sentences.append("Items that shared two or more orders came first, by the shrunk cosine of their orders.")
    if lists.kind == "user" and blend and blend.users:
        habit = f", and each user's own counts one of {blend.habit:g}" if blend.habit else ""
        sentences.append(f"By a hold-out, popularity was given a weight of {blend.popularity:.0%}{habit}.")
    if lists.kind == "user" and lists.repeats:
        sentences.append("Lists could hold what their user had chosen before.")
    left_out = [
        rules.items and f"the items {listed(rules.items)}",
        rules.categories and f"the categories {listed(rules.categories)}",
        rules.exclude and f"what {rules.exclude.name} names",
        (rules.in_stock or rules.stock) and "what was not in stock",
    ]
    if any(left_out):
        sentences.append(f"Lists left out {'; '.join(str(each) for each in left_out if each)}.")
    return " ".join(sentences), cited


def _method(model: RecommenderModel) -> tuple[str, list[str]]:
    space, factors, method = space_of(model.recommender), factor_count(model.recommender), model.method
    rank = space.vectors.shape[1] if space else 0
    if method.name == "latent":
        lists = f"Items were ranked by a filter of rank {rank} on the SVD of who liked what, after Steck (2019)."
        ratings = (
            f" Ratings were predicted by {factors} latent factors, fitted by variational Bayes (Lim and Teh, 2007)."
        )
        return (lists + ratings, [references.STECK, references.LIM_TEH]) if factors else (lists, [references.STECK])
    if method.is_textbook:
        where = f" in an SVD space of rank {rank}" if space else ""
        how = f"Each user's ratings were averaged, weighted by the items' {method.similarity} similarity{where}"
        return f"{how} (Harrington, 2012).", [references.HARRINGTON]
    baseline = (
        "the mean rating plus a bias for the user and one for the item" if method.name == "biases" else "popularity"
    )
    return f"Items were ranked by {baseline}.", []
