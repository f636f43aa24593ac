import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import data

from svdlab.core.background import alignment, morphology, robust
from svdlab.core.background.centre import has_rests
from svdlab.core.background.frames import median
from svdlab.core.background.poses import displacement, rescaled, warped
from svdlab.core.background.rpca import fit_rpca
from svdlab.core.background.textbook import fit_textbook
from svdlab.core.background.tracking import Tracker
from svdlab.core.parallel import mapped
from svdlab.core.rpca import robust_pca
from svdlab.core.yuv import Grid
from tests.filming import f_measure

GRID = Grid(96, 128)
PHOTO = data.camera()[::2, ::2] * 0.6 + 30


def frames_of(greys, noise=2):
    return GRID.from_grey((greys + np.random.default_rng(0).normal(0, noise, greys.shape)).reshape(len(greys), -1))


def traffic(count=48, lefts=None):
    greys, masks = np.repeat(PHOTO[None, 60:156, 60:188], count, axis=0), np.zeros((count, 96, 128), bool)
    for mask, left in zip(masks, np.linspace(0, 104, count).astype(int) if lefts is None else lefts, strict=True):
        mask[30:54, left : left + 24] = left >= 0
    greys[masks] = 250
    return greys, masks


def masks_of(model, frames, sensitivity=1):
    return model.masks(frames, model.fit(frames), sensitivity)


@given(st.integers(1, 12), st.integers(1, 12), st.sampled_from([3, 5, 11]), st.integers(0, 99))
def test_filters_match_scipy(height, width, side, seed):
    stack = np.random.default_rng(seed).integers(0, 256, (2, height, width), np.uint16)
    assert (morphology.box(stack, side) == ndimage.correlate(stack, np.ones((1, side, side)), mode="nearest")).all()
    assert (morphology.box(stack, side, np.maximum) == ndimage.maximum_filter(stack, (1, side, side))).all()
    assert (median(stack) == np.median(stack, axis=-1)).all()


def test_regions_need_anchors_and_only_small_holes_are_filled():
    masks = np.zeros((2, 20, 40), bool)
    masks[:, 2:18, 2:18] = masks[:, 2:18, 22:38] = True
    anchors = np.zeros_like(masks)
    anchors[0, 4:8, 4:8] = True
    assert morphology.hysteresis_threshold(masks, anchors, 10).sum(axis=(1, 2)).tolist() == [256, 0]
    masks[0, 6:10, 6:10] = masks[0, 4:16, 24:36] = False
    assert morphology.fill_holes(masks, 50).sum(axis=(1, 2)).tolist() == [512 - 144, 512]


def test_mapped_keeps_the_order_and_reads_little_ahead():
    items = iter(range(1000))
    results = mapped(lambda item: -item, items)
    assert [next(results) for _ in range(3)] == [0, -1, -2]
    assert next(items) < 10


@pytest.mark.parametrize("light", ["steady", "switch", "cloud", "fade"])
def test_the_robust_model_follows_the_light(light):
    greys, truth = traffic()
    time, across = np.linspace(0, 1, len(greys))[:, None, None], np.linspace(0, 1, 128)
    gains = {
        "steady": 1,
        "switch": np.where(time < 0.5, 1, 0.5),
        "cloud": 1 - 0.4 * np.exp(-(((across - 2 * time + 0.5) / 0.4) ** 2)),
        "fade": np.clip(10 * time - 2, 0, 1),
    }[light]
    frames = frames_of(greys * gains)
    found = masks_of(robust.learn(frames, GRID), frames)
    assert f_measure(found[14:], truth[14:]) > 0.95
    assert not (found & ~morphology.dilate(truth, 7)).any()


def test_a_road_that_is_mostly_covered_is_still_found():
    greys, truth = traffic(lefts=[50] * 32 + [-1] * 16)
    greys[truth] = np.random.default_rng(1).uniform(190, 255, truth.sum())
    frames = frames_of(greys)
    assert f_measure(masks_of(robust.learn(frames, GRID), frames), truth) > 0.95


@pytest.mark.parametrize("learn", [robust.learn, fit_textbook, fit_rpca])
@pytest.mark.parametrize("level", [0, 128])
def test_a_blank_clip_has_no_foreground(learn, level):
    frames = frames_of(np.full((24, 96, 128), float(level)), noise=0)
    model = learn(frames, GRID)
    assert not masks_of(model, frames).any()
    assert (model.backgrounds(model.fit(frames)) == frames).all()
    assert np.isfinite(model.shares(frames)).all()


@pytest.mark.parametrize("rank", [1, 3])
def test_the_textbook_background_is_lapacks(rank):
    frames = frames_of(traffic()[0])
    matrix = GRID.grey(frames).T.astype(float)
    u, s, vt = np.linalg.svd(matrix, full_matrices=False)
    best = (u[:, :rank] * s[:rank]) @ vt[:rank]
    model = fit_textbook(frames, GRID, rank)
    assert np.abs(model.fit(frames) @ model.pictures - best.T).max() < 0.01
    assert np.abs(matrix @ model.shares(frames).ravel() - best.mean(axis=1)).max() < 0.01


@pytest.mark.parametrize("shape", [(60, 900), (900, 60)])
def test_robust_pca_recovers_a_planted_matrix(shape):
    random = np.random.default_rng(0)
    low_rank = random.normal(size=(shape[0], 3)) @ random.normal(size=(3, shape[1]))
    spoilt = low_rank + (random.random(shape) < 0.05) * random.uniform(-20, 20, shape)
    assert np.linalg.norm(robust_pca(spoilt) - low_rank) < 2e-3 * np.linalg.norm(low_rank)


def test_streamed_robust_pca_agrees_with_the_batch():
    greys, truth = traffic()
    frames = frames_of(greys)
    model = fit_rpca(frames, GRID)
    assert np.abs(model.fit(frames) @ model.pictures - robust_pca(GRID.grey(frames))).mean() < 0.5
    assert f_measure(masks_of(model, frames), truth) > 0.95


@pytest.mark.parametrize("pixels_a_frame", [0, 0.2, 3])
def test_a_moving_camera_is_noticed(pixels_a_frame):
    lefts = (np.arange(40) * pixels_a_frame).astype(int)
    frames = frames_of(np.stack([PHOTO[60:156, left : left + 128] for left in lefts]))
    assert alignment.camera_moves(frames, GRID) == (pixels_a_frame > 0)


def test_a_camera_that_is_carried_about_is_noticed():
    corners = np.random.default_rng(0).integers(0, 380, (20, 2))
    views = np.stack([data.gravel()[top : top + 96, left : left + 128] for top, left in corners])
    assert alignment.camera_moves(frames_of(views), GRID)


def test_standing_still_is_noticed_and_passing_is_not():
    for lefts, is_stationary in ([50] * 30 + [-1] * 18, True), (None, False):
        frames = frames_of(traffic(lefts=lefts)[0])
        assert has_rests(frames, GRID) == is_stationary
        assert not alignment.camera_moves(frames, GRID)


@pytest.mark.parametrize(("before", "after"), [(10, 10), (3, 3), (0, 6), (6, 0)])
def test_what_rests_for_most_of_the_clip_stays_out_of_the_background(before, after):
    greys, truth = traffic(
        lefts=[-1] * before + [10, 30] + [50] * (60 - before - after) + [70, 90] + [-1] * after, count=64
    )
    frames = frames_of(greys)
    model = robust.learn(frames, GRID)
    assert model.has_rests and f_measure(masks_of(model, frames), truth) > 0.95


def test_a_textured_thing_before_a_plain_wall_is_not_the_camera():
    greys = np.full((30, 96, 128), 120.0)
    for left, grey in enumerate(greys):
        grey[30:62, 2 * left : 2 * left + 32] = data.gravel()[:32, :32]
    assert not alignment.camera_moves(frames_of(greys), GRID)


@pytest.mark.parametrize(
    "pose",
    [
        [[1, 0.01, 3.3], [-0.01, 1, -2.6], [0, 0, 1]],
        [[1, 0.2, 60], [-0.2, 1, 50], [0, 0, 1]],
        [[1, 0, 4], [0, 1, 0], [6e-5, 3e-5, 1]],
    ],
    ids=["sway", "far and turned", "perspective"],
)
def test_a_known_pose_is_found_in_another_light(pose):
    seen = warped(data.camera(), np.linalg.inv(pose)) // 2
    found = Tracker(data.camera()).search(seen)
    assert displacement(found @ np.linalg.inv(pose), seen.shape) < 0.4


def test_a_mirroring_stays_one_at_another_size():
    def mirroring(height, width):
        return np.array([[-1, 0, width - 1], [0, -1, height - 1], [0, 0, 1]])

    assert np.allclose(rescaled(mirroring(10, 20), (10, 20), (30, 80)), mirroring(30, 80))


@pytest.mark.parametrize(("sensitivity", "is_found"), [(1, False), (2, True)])
def test_twice_the_sensitivity_halves_the_textbooks_threshold(sensitivity, is_found):
    greys = np.full((4, 96, 128), 100.0)
    model = fit_textbook(frames_of(greys), GRID)
    greys[:, 40:50, 40:50] += 18
    frames = frames_of(greys)
    assert model.masks(frames, model.fit(frames), sensitivity)[0, 45, 45] == is_found
