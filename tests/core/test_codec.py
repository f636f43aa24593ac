import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dctn
from threadpoolctl import threadpool_info

from svdlab.core.codec import steps, tiles, transform
from svdlab.core.codec.basis import jacobi, rotated
from svdlab.core.parallel import in_parallel


def test_unlapped_patches_have_scipys_cosine_transform():
    plane = np.random.default_rng(0).normal(size=(16, 24)).astype(np.float32)
    expected = dctn(plane.reshape(2, 8, 3, 8), axes=(1, 3), norm="ortho").transpose(1, 3, 0, 2)
    np.testing.assert_allclose(transform.forward(plane, lapped=False), expected, atol=1e-5)


@given(st.integers(1, 40), st.integers(1, 40), st.booleans())
def test_the_transform_is_undone(height, width, lapped):
    plane = np.random.default_rng(0).normal(size=(height, width)).astype(np.float32)
    restored = transform.inverse(transform.forward(plane, lapped), plane.shape, lapped)
    np.testing.assert_allclose(restored, plane, atol=1e-4)


def test_free_rotations_reach_lapacks_singular_values_and_dear_ones_are_not_made():
    rng = np.random.default_rng(0)
    matrix = np.linalg.qr(rng.normal(size=(6, 6)))[0] * np.arange(1, 7) @ rng.normal(size=(6, 5000))
    norms = np.linalg.norm(rotated(jacobi(matrix, 0, 0.01), 6) @ matrix, axis=1)
    np.testing.assert_allclose(np.sort(norms)[::-1], np.linalg.svd(matrix, compute_uv=False), rtol=2e-3)
    assert jacobi(matrix, 0, 1e6) == ()


@pytest.mark.parametrize("shape", [(1, 1), (1024, 1024), (1025, 1025), (3000, 4000), (1, 3_000_000), (70_000, 33)])
def test_tiles_cover_each_pixel_once_and_stay_small(shape):
    covered = np.zeros(shape, np.uint8)
    for window in tiles.windows(*shape):
        covered[window] += 1
        assert covered[window].size <= 1.01 * 2**20
    assert (covered == 1).all()


@given(st.sampled_from(["bytes", "error"]), st.floats(0.3, 2.5), st.integers(0, steps.COARSEST))
def test_the_search_lands_just_inside_the_limit(measure, power, start):
    def amount(index):
        return 1e6 * (steps.step_at(index) / 20) ** (power if measure == "error" else -power)

    assert 0.99e6 <= amount(steps.search(amount, measure, 1e6, 1e4, start)) <= 1e6


def test_the_search_copes_with_a_cliff_and_with_no_answer():
    assert 8000 < steps.search(lambda index: 0 if index < 9000 else 1e9, "error", 100, 1, 20_000) < 9000
    assert steps.search(lambda index: 500, "bytes", 100, 1, 20_000) is None


def test_parallel_work_keeps_its_order_can_be_cancelled_and_gives_blas_its_threads_back():
    def cancel(done, total):
        if done:
            raise KeyboardInterrupt

    before = threadpool_info()
    assert in_parallel(lambda number: -number, range(9)) == [-number for number in range(9)]
    with pytest.raises(KeyboardInterrupt):
        in_parallel(abs, range(9), cancel)
    assert threadpool_info() == before
