from concurrent.futures import ThreadPoolExecutor

import scipy.linalg  # noqa: F401  (a second BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from svdlab.core.clustering.threads import threads_for
from svdlab.core.parallel import single_threaded_blas


def test_any_thread_can_hold_blas_to_one_thread_and_any_other_can_let_go():
    def numpys_threads():
        return min((each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"), default=0)

    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as last:
        before, held = numpys_threads(), single_threaded_blas()
        first.submit(held.__enter__).result()
        assert numpys_threads() == min(before, 1)
        last.submit(held.__exit__, None, None, None).result()
        assert numpys_threads() == before


def test_small_jobs_that_overlap_give_every_blas_its_threads_back():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, jobs = threads(), [threads_for(0), threads_for(0)]
        for job in jobs:
            job.__enter__()
        assert threads() <= {1}
        for job in jobs:
            job.__exit__(None, None, None)
        assert threads() == before
