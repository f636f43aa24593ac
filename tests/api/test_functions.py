import multiprocessing
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from skimage import data

import svdlab
from svdlab.core.pca.components import pca
from svdlab.core.ranks import RankRule, Spectrum
from svdlab.formats.svdz.entropy import _library
from tests.filming import crossing, f_measure

RNG = np.random.default_rng(0)


def test_the_import_is_light_and_leaves_the_process_as_it_was():
    code = """if True:
        import csv, sys, PIL.Image
        before = PIL.Image.MAX_IMAGE_PIXELS, csv.field_size_limit()
        import svdlab
        svdlab.svd([[1, 2], [3, 4]])
        assert not {"streamlit", "sklearn", "pandas"} & set(sys.modules)
        for name in svdlab.__all__: getattr(svdlab, name)
        import svdlab.formats.tables.delimited
        assert before == (PIL.Image.MAX_IMAGE_PIXELS, csv.field_size_limit()) and "streamlit" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, aslinearoperator])
@pytest.mark.parametrize("unit", [0, 1j])
@pytest.mark.parametrize(("shape", "k"), [((90, 200), 6), ((200, 90), 6), ((12, 9), 9)])
@pytest.mark.parametrize(("values", "tol"), [("steep", 0), ("repeated", 0), ("repeated", 0.01)])
def test_svd_keeps_its_promise_for_every_kind_of_matrix(form, unit, shape, k, values, tol):
    side = min(shape)
    exact = 1e-30 * (0.02 ** np.arange(side) if values == "steep" else 0.9 ** (np.arange(side) // 4))
    left, right = (np.linalg.qr(RNG.normal(size=(n, side)) + unit * RNG.normal(size=(n, side))).Q for n in shape)
    matrix = left * exact @ right.conj().T
    u, s, vt = svdlab.svd(form(matrix), k, tol)
    allowed = tol * exact[:k] + (1e-5 if tol else 1e-10) * exact[0]
    assert np.all(abs(s - exact[:k]) <= allowed)
    assert np.all(abs(svdlab.svd(form(matrix), k, tol, compute_uv=False) - exact[:k]) <= allowed)
    assert np.allclose(u.conj().T @ matrix @ vt.conj().T / s[0], np.diag(s / s[0]), atol=1e-4)
    assert np.allclose(vt @ vt.conj().T, np.eye(k), atol=1e-3)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not fork")
def test_svd_works_in_a_forked_child():
    matrix = sparse.random_array((6000, 2000), density=0.03, rng=0, format="csr")
    svdlab.svd(matrix, 50, 0.03)
    child = multiprocessing.get_context("fork").Process(target=svdlab.svd, args=(matrix, 50, 0.03), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: RankRule("enrgy", 0.9), "no rank rule"),
        (lambda: pca(np.array([[1, 2], [3, np.nan], [5, 7]])), r"\[1, 1\] is NaN"),
        (lambda: svdlab.svd(LinearOperator((9, 9), lambda x: x), 1), "rmatvec"),
        (lambda: svdlab.read_table("nowhere.csv"), "does not exist"),
        (lambda: svdlab.read_table("t.csv", sep=";"), "no table option"),
        (lambda: svdlab.compress(np.zeros(9), 1), "h × w"),
        (lambda: svdlab.Recommender().recommend(1), "call fit"),
    ],
)
def test_a_mistake_is_named(call, cause):
    with pytest.raises(svdlab.InputError, match=cause):
        call()


def test_duplicate_entries_add_up_in_the_norm():
    matrix = sparse.csr_array(([3.0, 4.0], [0, 0], [0, 2, 2]), (2, 2))
    assert (Spectrum.of(matrix, [7]).norm, matrix.nnz) == (7, 2)


def test_the_core_model_takes_columns_by_name():
    table = pd.DataFrame(RNG.random((20, 3)), columns=list("abc"))
    assert np.allclose(pca(table).scores(table[list("cab")]), pca(table.to_numpy()).scores(table.to_numpy()))


@pytest.mark.parametrize(("dtype", "white"), [(np.float32, 1), (float, 255), (np.uint16, 65535), (np.uint8, 255)])
def test_denoise_returns_the_type_and_range_that_it_gets(dtype, white):
    clean = data.camera()[:160, :160] / 255
    result = svdlab.denoise((white * (clean + RNG.normal(0, 0.08, clean.shape)).clip(0, 1)).astype(dtype))
    assert (result.dtype, result.shape) == (dtype, clean.shape)
    assert np.sqrt(np.mean((result / white - clean) ** 2)) < 0.025


def test_compress_takes_arrays_and_pillow_images_alike(tmp_path):
    cat = data.chelsea()[:80, :90]
    results = [svdlab.compress(image, 9) for image in (cat, cat / 255, Image.fromarray(cat))]
    assert len({result.svdz for result in results}) == 1
    results[0].save(tmp_path / "cat.png")
    assert np.array_equal(Image.open(tmp_path / "cat.png"), results[0])
    assert "Cumulative energy" in results[0].figures() and "PSNR" in results[0]._repr_html_()


def test_the_patch_codec_says_why_it_is_unavailable(monkeypatch):
    monkeypatch.setitem(sys.modules, "constriction", None)
    _library.cache_clear()
    assert svdlab.compress(data.camera()[:40, :40], 3).svdz
    with pytest.raises(svdlab.InputError, match="not available for this processor"):
        svdlab.compress(data.camera()[:40, :40], psnr=30)


def test_background_takes_frames():
    frames, masks = crossing()
    assert f_measure(np.array(list(svdlab.background(frames).masks())), masks) > 0.9


def test_a_recommender_takes_numbers_for_ids(tmp_path):
    rows = [(user, 100 * (user % 2) + item, 5) for user in range(20) for item in range(6) if (user // 2 + item) % 3]
    model = svdlab.Recommender().fit(pd.DataFrame(rows, columns=["user", "item", "rating"])[::-1])
    assert sorted(model.recommend(4, n=2)["item"]) == ["1", "4"]
    assert list(model.similar(101, 1)["similar"]) == ["104"]
    assert list(model.predict([(4, 1)])["rating"]) == [5]
    model.save(tmp_path / "m.npz")
    assert svdlab.Recommender.load(tmp_path / "m.npz").recommend().equals(model.recommend())


def test_an_index_takes_texts_and_more_texts(tmp_path):
    index = svdlab.SearchIndex.build({7: "Bees make honey.", "ice": "Glaciers carve valleys."})
    index.add({"ice": "Frozen water.", "sun": "Stars shine."}).save(tmp_path / "i.npz")
    loaded = svdlab.SearchIndex.load(tmp_path / "i.npz")
    assert [loaded.search(word)["id"][0] for word in ("bee", "water", "star")] == ["7", "ice", "sun"]
    with pytest.warns(svdlab.InputNote, match="glacier"):
        assert loaded.search("glacier").empty
    assert list(svdlab.SearchIndex.build(["red fox", "blue whale"]).search("whale", 1)["id"]) == ["1"]
