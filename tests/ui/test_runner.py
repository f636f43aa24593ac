import threading
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from svdlab.formats.limits import MB
from svdlab.formats.source import Source
from svdlab.ui import budget, runner
from svdlab.ui.budget import JobQueue, Turn
from svdlab.ui.cache import CacheKey, ResultCache


@dataclass(frozen=True, eq=False)
class Result:
    content: object


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(budget, "POLL_SECONDS", 0.02)


def test_large_jobs_run_together_as_far_as_memory_holds_them_and_then_in_order():
    queue, order, threads = JobQueue(1000 * MB, lambda: 100 * MB, lambda: False), [], []

    def job(name, is_waiting):
        queue.reserve(turn := Turn(), 800 * MB, lambda ahead: is_waiting.set())
        order.append(name)
        queue.release(turn)

    for turn in (running := [Turn(), Turn()]):
        queue.reserve(turn, 400 * MB, pytest.fail)
    for name in "abc":
        threads.append(threading.Thread(target=job, args=(name, is_waiting := threading.Event())))
        threads[-1].start()
        assert is_waiting.wait(30)
    queue.reserve(Turn(), 1 * MB, pytest.fail)  # a small job waits for nobody
    assert order == []
    for turn in running:
        queue.release(turn)
    for thread in threads:
        thread.join()
    assert order == ["a", "b", "c"]


@pytest.mark.parametrize(("free", "has_room"), [(0.6, True), (0.4, False)])
def test_an_upload_must_leave_room_for_half_of_the_largest_job(free, has_room):
    queue = JobQueue(budget.BUDGET, lambda: budget.BUDGET - free * budget.LARGEST_JOB, lambda: False)
    assert queue.has_room() == has_room


def test_giving_up_frees_the_place_and_room_is_made_for_a_job_that_is_alone():
    held = [300 * MB] * 3
    queue = JobQueue(1000 * MB, lambda: sum(held), lambda: bool(held and held.pop()))
    queue.reserve(first := Turn(), 600 * MB, lambda ahead: None)
    assert held == [300 * MB]
    with pytest.raises(ZeroDivisionError):
        queue.reserve(second := Turn(), 600 * MB, lambda ahead: ahead / 0)
    for turn in first, second:
        queue.release(turn)
    queue.reserve(Turn(), 600 * MB, pytest.fail)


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
    cache.put(first, Result(content))
    cache.put(second, Result(content))
    assert cache.get(first), "what two results share counts once"
    cache.put(CacheKey("third", "pca", "fit", ()), np.zeros(800))
    assert not cache.get(second)


def test_a_page_keeps_the_results_that_it_shows_even_past_the_budget():
    cache = ResultCache(1)
    read, old, new = (CacheKey("v", "pca", job, setting) for job, setting in [("read", 0), ("fit", 1), ("fit", 2)])
    cache.start_run("v")
    for key in read, old:
        cache.put(key, np.zeros(10))
    cache.start_run("v")
    cache.get(read)
    cache.put(new, np.zeros(10))
    assert [bool(cache.get(key)) for key in (read, old, new)] == [True, False, True]


def test_only_samples_and_their_results_are_shared(monkeypatch):
    monkeypatch.setattr(runner, "RESULTS", cache := ResultCache(1000))
    shared = cache.put(CacheKey(None, "pca", "fit", ()), Result(1)).result
    own = cache.put(CacheKey("v", "pca", "fit", ()), Result(1)).result
    assert runner._is_public((Source("a", b"1", is_sample=True), shared, 3, "grey"))
    assert not any(runner._is_public((shared, private)) for private in (Source("a", b"1"), own, np.zeros(1)))
