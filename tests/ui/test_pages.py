"""Each page opens on its sample without a browser, and the lines that it shows give the numbers that it shows."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from streamlit.testing.v1 import AppTest

from svdlab.errors import InputError
from svdlab.samples import clips, documents, matrices, photos, ratings, tables
from svdlab.ui.catalogue import HOME, JOBS
from svdlab.ui.views import codec

ROOT = Path(__file__).parents[2]


def opened(page, **settings):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
    app.session_state["settings"] = {f"{page}_{name}": str(value) for name, value in settings.items()}
    app.run().switch_page(f"pages/{page}.py")
    app.session_state["methods"] = app.session_state["explanation"] = True  # expanders draw only while they are open
    app.run()
    assert (list(app.exception), [error.value for error in app.error]) == ([], [])
    return app


@pytest.mark.parametrize("page", [entry.name for entry in (HOME, *JOBS)])
def test_a_page_opens(page):
    assert bool(opened(page).metric) == (page != "home")


@pytest.fixture
def repeated(svdlab):
    """Run a page's command and its Python on the sample's file. Return its text, the JSON, and Python's names."""

    def repeat(page, sample, /, **settings):
        app, names = opened(page, **settings), {}
        Path(sample.file_name).write_bytes(sample.source.read())
        commands, python = (block.value for block in app.code)
        for line in commands.splitlines():
            words = shlex.split(line)[1:]
            end = words.index("--") if "--" in words else len(words)
            facts = svdlab(*words[:end], "--json", "--report", "report.html", *words[end:]).json
        exec(python, names)
        figures = [metric.value.replace("\\", "") for metric in app.metric]
        shown = " ".join([*figures, *(html.proto.body for html in app.get("html"))])
        report = Path("report.html").read_text(encoding="utf-8")
        assert all(f"<td>{figure}</td>" in report for figure in figures)
        return shown, facts, names

    return repeat


def test_compress(repeated):
    shown, facts, names = repeated("compress", photos.COFFEE, rank=7, colour="grey")
    assert (facts["rank"], names["result"].rank) == (7, 7)
    assert np.array_equal(np.asarray(Image.open("rank-7.png")), names["result"].pixels)
    assert f"{names['result'].psnr:.1f} dB" in shown


def test_codec(repeated):
    shown, facts, names = repeated("compress", photos.COFFEE, view="Smallest file", quality=31)
    assert Path("smallest.svdz").read_bytes() == names["result"].svdz
    assert f"{facts['psnr']:.1f} dB" in shown


def test_formats_that_are_offered_one_by_one_are_judged_together(monkeypatch):
    """A browser keeps what an earlier round drew in the same place, so no round may draw a verdict too soon."""
    captions, tries = [], []

    def files(picture, name, target):
        size = 100 if name == "AVIF" else 2 * photos.COFFEE.source.size
        return (codec.ImageFile(name, 50, bytes(size), 35, picture.width, picture.height),)

    def refuse(picture, target):
        tries.append(target)
        raise InputError("Too small.")

    monkeypatch.setattr(codec, "SAMPLE_PIXELS", 0)
    monkeypatch.setattr(codec.usual_formats, "candidates", files)
    monkeypatch.setattr(codec.usual_formats, "decode", lambda content, picture: picture)
    monkeypatch.setattr(codec.job, "compress", refuse)
    monkeypatch.setattr(codec.st, "caption", lambda text, **style: captions.append(text))
    app = opened("compress", view="Smallest file", file="AVIF")
    assert app.get("download_button")[0].label.startswith("AVIF")
    assert not any("smaller as it is" in caption for caption in captions)
    assert len(tries) == 1


def test_denoise(repeated):
    shown, facts, names = repeated("compress", photos.COFFEE, view="Denoise", added=0, noise=9)
    assert np.array_equal(np.asarray(Image.open("denoised.png")), names["result"])
    assert facts["noise"] == 9 and "9.0" in shown


def test_pca(repeated):
    shown, facts, names = repeated("pca", tables.WINE, rank=4, scale="false")
    assert np.allclose(pd.read_csv("scores.csv").filter(like="PC"), names["result"])
    assert np.allclose(facts["explained"], names["model"].explained_variance_ratio_)
    assert f"{facts['explained'][0]:.1%}" in shown


def test_clustering(repeated):
    shown, facts, names = repeated("clustering", tables.SHAPES[0], clusters=3, graph="textbook")
    assert list(pd.read_csv("clusters.csv")["cluster"]) == list(names["result"])
    assert f"{facts['silhouette']:.3f}" in shown


def test_matrix(repeated):
    shown, facts, names = repeated("matrix", matrices.MATRICES[0], rank=4)
    assert np.allclose(facts["singular_values"], names["result"].s)
    assert f"{facts['relative_error']:.2%}" in shown


@pytest.mark.parametrize("method", ["latent", "svd-space"])
def test_recommender(repeated, method):
    shown, _, names = repeated("recommender", ratings.FILMS, sample=ratings.FILMS.title, method=method, n=4)
    items = list(pd.read_csv("list.csv")["item"])
    assert items == list(names["result"]["item"]) == sorted(items, key=lambda item: shown.index(f"<td>{item}</td>"))


def test_search(repeated):
    shown, facts, names = repeated("search", documents.DOCSTRINGS, method="lsi", rank=40)
    assert [hit["id"] for hit in facts["hits"]] == list(names["result"]["id"])
    assert all(f"{hit['id']}</strong> <span>score {hit['score']:.3f}" in shown for hit in facts["hits"])


def test_background(repeated):
    shown, facts, names = repeated("background", clips.CLIPS[0], sensitivity=1.5, range="[0,2]")
    assert np.array_equal(np.asarray(Image.open("separated/background.png")), names["result"].background)
    assert f"{facts['frames']} in 2.0 s" in shown
