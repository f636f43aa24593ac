import os
import time

import numpy as np
import psutil
import pytest

from svdlab import host
from svdlab.core import engine
from svdlab.errors import InputError, LimitError
from svdlab.formats.source import Source
from svdlab.stopping import stoppable, stopped_by


@stoppable(lambda seconds: seconds > 0)
def process_after(seconds):
    time.sleep(seconds)
    return os.getpid()


def test_only_a_long_call_that_may_be_cancelled_leaves_the_process():
    assert process_after(0.01) == os.getpid()
    with stopped_by(lambda: None):
        assert process_after(0) == os.getpid() != process_after(0.01)


def test_a_cancelled_call_is_killed_and_its_memory_counts_until_then():
    before, seen = set(psutil.Process().children()), []

    def leave():
        seen.extend(
            [set(psutil.Process().children()) - before, host.memory_in_use(), psutil.Process().memory_info().rss]
        )
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), stopped_by(leave):
        process_after(3600)
    (worker,), counted, own = seen
    assert not worker.is_running() and counted > own


def test_results_and_errors_come_back_as_from_a_direct_call(monkeypatch):
    monkeypatch.setattr(engine, "LONG_CALL", 0)
    matrix = np.random.default_rng(0).standard_normal((30, 20))
    with stopped_by(lambda: None):
        assert np.allclose(engine.svd(matrix).product(), matrix)
        with pytest.raises(InputError, match="NaN"):
            engine.svd(matrix * np.nan)


@stoppable(lambda: True)
def killed():
    psutil.Process().kill()


def test_a_worker_that_the_system_kills_is_not_blamed_on_the_file():
    with pytest.raises(LimitError, match="memory"), stopped_by(lambda: None), Source("a.png", b"").parsing("a picture"):
        killed()


@stoppable(lambda: True)
def printing_as_lapack_does():
    os.write(1, b" ** On entry to DLASCL parameter number 4 had an illegal value\n")
    return "result"


def test_what_a_library_prints_stays_out_of_the_result():
    with stopped_by(lambda: None):
        assert printing_as_lapack_does() == "result"
