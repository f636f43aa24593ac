import threading
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from svdlab.formats.source import Source
from svdlab.ui import runner
from svdlab.ui.cache import CacheKey, ResultCache
from svdlab.ui.job_queue import JobQueue


@dataclass(frozen=True, eq=False)
class ExportSummary:
    content: object


def test_jobs_run_one_at_a_time_in_order_of_arrival():
    line, order, threads = JobQueue(), [], []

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
    line = JobQueue()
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
    cache, first, second = (
        ResultCache(10_000),
        CacheKey("first", "pca", "fit", ()),
        CacheKey("second", "pca", "fit", ()),
    )
    cache.put(first, ExportSummary(content))
    cache.put(second, ExportSummary(content))
    assert cache.get(first), "what two results share counts once"
    cache.put(CacheKey("third", "pca", "fit", ()), np.zeros(800))
    assert not cache.get(second)


def test_a_page_keeps_its_latest_results_even_past_the_budget():
    cache = ResultCache(1)
    keys = [CacheKey("v", "pca", job, setting) for job, setting in [("read", 0), ("fit", 1), ("fit", 2)]]
    for key in keys:
        cache.put(key, np.zeros(10))
    assert [bool(cache.get(key)) for key in keys] == [True, False, True]


def test_only_samples_and_their_results_are_shared(monkeypatch):
    monkeypatch.setattr(runner, "RESULTS", cache := ResultCache(1000))
    shared = cache.put(CacheKey(None, "pca", "fit", ()), ExportSummary(1)).result
    own = cache.put(CacheKey("v", "pca", "fit", ()), ExportSummary(1)).result
    assert runner._is_public((Source("a", b"1", is_sample=True), shared, 3, "grey"))
    assert not any(runner._is_public((shared, private)) for private in (Source("a", b"1"), own, np.zeros(1)))
