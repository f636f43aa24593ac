import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from svdlab.formats.ratings.models import read_model, write_model
from svdlab.formats.saved import SavedFormat
from svdlab.formats.source import Source
from svdlab.jobs.recommender import fitting, serving
from svdlab.jobs.recommender.titles import TITLES
from svdlab.samples import ratings, textbook

RELEASED = Path(__file__).parent / "models"


def written(name="out.csv"):
    return pd.read_csv(name, dtype={"user": str, "item": str})


@pytest.fixture
def dishes(svdlab):
    Path("dishes.csv").write_bytes(textbook.RATINGS_11X11.source.read())
    assert svdlab("recommend", "fit", "dishes.csv", "-o", "m.npz", "--json").json["ratings"] == 36
    return "dishes.csv"


def test_the_textbooks_list(svdlab, dishes):
    svdlab("recommend", "fit", dishes, "-o", "m.npz", "--method", "svd-space")
    svdlab("recommend", "top", "m.npz", "--user", 3, "-n", 3, "-o", "out.csv")
    assert list(written()) == ["user", "item", "rank", "rating"]
    assert written().to_numpy().tolist() == [["3", "6", 1, 2.942372], ["3", "10", 2, 2.918601], ["3", "5", 3, 2.763581]]


@pytest.mark.parametrize("method", TITLES)
def test_a_saved_model_answers_as_the_fitted_one(svdlab, dishes, method):
    svdlab("recommend", "fit", dishes, "-o", "m.npz", "--method", method)
    svdlab("recommend", "top", "m.npz", "-o", "out.csv", "--explain")
    model = fitting.fit(fitting.open_ratings(textbook.RATINGS_11X11.source), fitting.RecommenderMethod(method))
    pd.testing.assert_frame_equal(written(), serving.top(model, explain=True).table, check_dtype=False)


@pytest.mark.parametrize("kind", [*TITLES, "counts"])
def test_models_of_version_1_still_open(svdlab, kind):
    """The files are never to be made anew: users have ones like them."""
    assert not svdlab("recommend", "top", RELEASED / f"v1-{kind}.npz", "--user", 3, "-n", 3, "-o", "out.csv").code
    expected = written(RELEASED / "v1-lists.csv").query("model == @kind").drop(columns="model").reset_index(drop=True)
    pd.testing.assert_frame_equal(written(), expected.dropna(axis="columns", how="all"), atol=1e-4)


@pytest.mark.parametrize("kind", [*TITLES, "counts"])
def test_a_model_is_saved_under_the_released_keys(kind):
    path = RELEASED / f"v1-{kind}.npz"
    again = write_model(read_model(Source.from_path(path)))
    assert set(np.load(io.BytesIO(again))) >= set(np.load(path))


@pytest.mark.parametrize(
    "arguments", ["top --repeats --in-stock --user c3 --exclude-category b", "top --items p1,p2", "similar --item p1"]
)
def test_models_of_version_2_still_open(svdlab, arguments):
    """Nor is this file."""
    name, *options = arguments.split()
    assert not svdlab("recommend", name, RELEASED / "v2-orders.npz", *options, "-n", 3, "-o", "out.csv").code
    expected = written(RELEASED / "v2-lists.csv").query("arguments == @arguments").drop(columns="arguments")
    expected = expected[list(written())].reset_index(drop=True)
    pd.testing.assert_frame_equal(written(), expected, atol=1e-4)
    assert len(expected) == 3


@pytest.mark.parametrize("name", ["v2-orders.npz", "v2-latent.npz"])
def test_a_model_of_version_2_is_saved_as_it_was(name):
    saved, again = (
        np.load(RELEASED / name),
        np.load(io.BytesIO(write_model(read_model(Source.from_path(RELEASED / name))))),
    )
    assert set(again) == set(saved) and all(np.array_equal(again[key], saved[key]) for key in saved)


@pytest.mark.parametrize(
    "command",
    [
        "predict m.npz pairs.csv -o list.csv",
        "evaluate dishes.csv --method biases",
        "similar m.npz -o list.csv",
        "top m.npz --items 1,2 -o list.csv",
    ],
)
def test_reports(svdlab, dishes, command):
    Path("pairs.csv").write_text("user,item\n3,6\n<b>,6\n")
    assert not svdlab("recommend", *command.split(), "--report", "r.html").code
    report = Path("r.html").read_text(encoding="utf-8").rpartition("</head>")[2]
    assert f"svdlab recommend {' '.join(command.split()[:2])}" in report and "<td><b>" not in report


def test_predictions_keep_their_order_and_mark_baselines(svdlab, dishes):
    Path("pairs.csv").write_text("item,user\n6,3\n6,nobody\n99,3\n6,3\n")
    outcome = svdlab("recommend", "predict", "m.npz", "pairs.csv", "-o", "out.csv", "--explain")
    assert "baseline" in outcome.err and "“nobody”" in outcome.err
    assert list(written()["basis"]) == ["model", "baseline: unknown user", "baseline: unknown item", "model"]
    assert written()["rating"].between(1, 5).all() and written()["rating"][0] == written()["rating"][3]


def test_clicks_get_lists_alone(svdlab):
    Path("clicks.csv").write_text("user,item\nann,=tea\nann,jam\nbob,=tea\nbob,jam\nbob,oil\ncy,jam\n")
    Path("names.csv").write_text("id,name\njam,Plum jam\noil,Olive oil\n")
    svdlab("recommend", "fit", "clicks.csv", "-o", "m.npz", "--names", "names.csv")
    assert "every item, so nothing is left to list: “bob”" in svdlab("recommend", "top", "m.npz", "-o", "out.csv").err
    assert list(written()["title"]) == ["Olive oil", "'=tea", "Olive oil"] and "rating" not in written()
    assert svdlab("recommend", "predict", "m.npz", "clicks.csv", "-o", "p.csv").refused("predicts no ratings")
    assert len(svdlab("recommend", "evaluate", "clicks.csv", "--json").json["methods"]) == 2


def test_a_first_pair_of_words_is_no_header(svdlab):
    Path("r.csv").write_text("user,item,rating\nann,tea,5\nbob,jam,1\n")
    Path("pairs.csv").write_text("ann,jam\nbob,tea\n")
    svdlab("recommend", "fit", "r.csv", "-o", "m.npz")
    svdlab("recommend", "predict", "m.npz", "pairs.csv", "-o", "out.csv")
    assert list(written()["user"]) == ["ann", "bob"]


@pytest.mark.parametrize("split", ["random", "time"])
def test_the_default_wins_on_generated_tastes(svdlab, split):
    Path("films.csv").write_bytes(ratings.FILMS.source.read())
    table = pd.DataFrame(svdlab("recommend", "evaluate", "films.csv", "--split", split, "--json").json["methods"])
    assert (len(table), table["rmse"].idxmin(), table["ndcg"].idxmax()) == (7, 0, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fit dishes.csv -o m.csv", ".npz"),
        ("fit dishes.csv -o m.npz --energy 0.5", "does not choose a rank that way"),
        ("fit dishes.csv -o m.npz --item-column film", "no column “film”"),
        ("top dishes.csv -o out.csv", "not a saved model"),
        ("top m.npz -n 0 -o out.csv", "at least 1"),
        ("predict m.npz dishes.csv -o dishes.csv", "would replace"),
        ("top m.npz --items 1,99 -o out.csv", "no item “99”"),
        ("top m.npz --items 1 --user 3 -o out.csv", "has no user"),
        ("top m.npz --in-stock -o out.csv", "no column of stock"),
        ("top m.npz --exclude-category x -o out.csv", "no categories"),
        ("similar m.npz --by orders -o out.csv", "no order numbers"),
        ("evaluate dishes.csv --repeats", "no repeats"),
        ("evaluate dishes.csv --split time", "no times"),
        ("evaluate dishes.csv --method magic", "no method “magic”"),
    ],
)
def test_refusals(svdlab, dishes, arguments, cause):
    assert svdlab("recommend", *arguments.split()).refused(cause)


def test_a_damaged_or_newer_model_is_refused(svdlab, dishes):
    def refused(cause):
        return svdlab("recommend", "top", "bad.npz", "-o", "out.csv").refused(cause)

    arrays = dict(np.load("m.npz"))
    changes = [{name: array[:-1]} for name, array in arrays.items() if array.ndim]
    for change in [*changes, {"indices": arrays["indices"] + 1}, {"model.factors.mean": np.nan}]:
        np.savez("bad.npz", **arrays | change)
        assert refused("damaged"), list(change)
    Path("bad.npz").write_bytes(Path("m.npz").read_bytes()[:-99])
    assert refused("damaged")
    Path("bad.npz").write_bytes(SavedFormat("recommender model", 3).pack({}, {}))
    assert refused("newer")
