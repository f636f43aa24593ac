"""Every link, Python example and svdlab command in the manual works."""

import json
import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
from PIL import Image
from scipy import sparse
from skimage import data
from streamlit.testing.v1 import AppTest

from svdlab.core.yuv import Grid
from svdlab.samples.clips import cloud, make_video
from svdlab.samples.tables import SHAPES, WINE

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = re.findall(r"(?m)^(?:\w+=\S+ )?svdlab (?!serve)(.*)", "".join(blocks(page, "sh")))
    return [shlex.split(line, comments=True) for line in lines]


def write_the_files_that_the_manual_names():
    rng = np.random.default_rng(0)
    for folder in "shots", "parts", "papers":
        Path(folder).mkdir()
    for name in "photo.jpg", "night.jpg", "shots/1.jpg", "shots/2.jpg", "shots/3.jpg":
        Image.fromarray(data.coffee()[:96, :128]).save(name)
    Path("street.mp4").write_bytes(make_video(cloud, 300, Grid(48, 64)))
    Path("wine.csv").write_bytes(WINE.source.read())
    Path("moons.csv").write_bytes(SHAPES[0].source.read())
    matrix = pd.DataFrame(rng.random((40, 30))).add_prefix("x")
    matrix.to_csv("matrix.csv", index=False)
    matrix.to_excel("matrix.xlsx", index=False)
    matrix.to_parquet("parts/0.parquet")
    np.save("tall.npy", matrix)
    scipy.io.mmwrite("matrix.mtx", sparse.coo_array(matrix))
    ratings = pd.DataFrame(rng.integers(1, [30, 60, 6, 10**9], (600, 4)), columns=["user", "item", "rating", "time"])
    ratings.to_csv("ratings.csv", index=False)
    ratings[["user", "item"]].to_csv("pairs.csv", index=False)
    pd.DataFrame({"item": range(1, 60), "title": [f"Film {n}" for n in range(1, 60)]}).to_csv("movies.csv", index=False)
    Path("papers/heat.txt").write_text("Heat transfer in slabs")
    pd.DataFrame({"note": ["Flow over wings"]}).to_csv(
        "notes.zip", compression={"method": "zip", "archive_name": "n.txt"}
    )
    Path("queries.jsonl").write_text(json.dumps({"_id": "1", "text": "heat"}))
    Path("qrels.tsv").write_text("query-id\tcorpus-id\tscore\n1\theat.txt\t1\n")


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.stem)
def test_commands(svdlab, page):
    write_the_files_that_the_manual_names()
    for arguments in commands(page):
        outcome = svdlab(*arguments)
        assert outcome.code == 0, (arguments, outcome.err)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.stem)
def test_python_examples(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_the_files_that_the_manual_names()
    for code in blocks(page, "python"):
        if "shell.enter()" not in code:
            exec(code, {})
            assert capsys.readouterr().out
            continue
        Path("pages").mkdir()
        for script in ROOT.glob("pages/*.py"):
            Path("pages", script.name).write_text(code, encoding="utf-8")
        Path("app.py").write_bytes((ROOT / "app.py").read_bytes())
        app = AppTest.from_file(tmp_path / "app.py", default_timeout=120).run()
        assert (len(app.metric), len(app.error)) == (4, 0)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([\w./-]+)[#)]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("example", sorted(ROOT.glob("tests/released/*.py")), ids=lambda example: example.stem)
def test_the_examples_of_release_0_1_0_still_run(example, capsys):
    runpy.run_path(example)
    assert capsys.readouterr().out
