from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info, threadpool_limits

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
