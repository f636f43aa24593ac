import threading
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from svdlab.formats.source import Source
from svdlab.ui import runner
from svdlab.ui.line import Line
from svdlab.ui.shelf import Key, Shelf


@dataclass(frozen=True, eq=False)
class Report:
    content: object


def test_jobs_run_one_at_a_time_in_order_of_arrival():
    line, order, threads = Line(), [], []

    def job(name, in_line):
        with line.turn(lambda ahead: in_line.set()):
            order.append(name)

    with line.turn(pytest.fail):
        for name in "abc":
            threads.append(threading.Thread(target=job, args=(name, in_line := threading.Event())))
            threads[-1].start()
            in_line.wait()
        assert order == []
    for thread in threads:
        thread.join()
    assert order == ["a", "b", "c"]


def test_giving_up_frees_the_place():
    line = Line()
    with line.turn(pytest.fail), pytest.raises(ZeroDivisionError), line.turn(lambda ahead: ahead / 0):
        pytest.fail("two at once")
    with line.turn(pytest.fail):
        pass


@pytest.mark.parametrize(
    "content",
    [np.zeros(800)[:1], bytes(6400), pd.DataFrame(np.zeros((400, 2))), sparse.eye_array(400).tocsr(), ("x" * 4,) * 101],
    ids=["view", "bytes", "frame", "sparse", "names"],
)
def test_past_the_budget_the_oldest_results_of_others_go(content):
    shelf, first, second = Shelf(10_000), Key("first", "pca", "fit", ()), Key("second", "pca", "fit", ())
    shelf.put(first, Report(content))
    shelf.put(second, Report(content))
    assert shelf.get(first), "what two results share counts once"
    shelf.put(Key("third", "pca", "fit", ()), np.zeros(800))
    assert not shelf.get(second)


def test_a_page_keeps_its_latest_results_even_past_the_budget():
    shelf = Shelf(1)
    keys = [Key("v", "pca", job, setting) for job, setting in [("read", 0), ("fit", 1), ("fit", 2)]]
    for key in keys:
        shelf.put(key, np.zeros(10))
    assert [bool(shelf.get(key)) for key in keys] == [True, False, True]


def test_only_samples_and_their_results_are_shared(monkeypatch):
    monkeypatch.setattr(runner, "SHELF", shelf := Shelf(1000))
    shared = shelf.put(Key(None, "pca", "fit", ()), Report(1)).result
    own = shelf.put(Key("v", "pca", "fit", ()), Report(1)).result
    assert runner._is_public((Source("a", b"1", is_sample=True), shared, 3, "grey"))
    assert not any(runner._is_public((shared, private)) for private in (Source("a", b"1"), own, np.zeros(1)))
