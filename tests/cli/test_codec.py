from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data
from skimage.metrics import peak_signal_noise_ratio

from svdlab import compress

CAT = data.chelsea()[60:200, 120:311]


@pytest.fixture(autouse=True)
def cat(svdlab):
    Image.fromarray(CAT).save("cat.png")


def psnr(name):
    return peak_signal_noise_ratio(CAT, np.asarray(Image.open(name)))


def test_compress_to_a_psnr_and_back(svdlab):
    facts = svdlab("compress", "cat.png", "-o", "cat.svdz", "--psnr", 33.3, "--json").json
    assert svdlab("decompress", "cat.svdz", "-o", "back.png").code == 0
    assert 33.3 <= psnr("back.png") == pytest.approx(facts["psnr"])


def test_compress_to_a_size_in_grey(svdlab):
    facts = svdlab("compress", "cat.png", "-o", "cat.svdz", "--bytes", 3000, "--colour", "grey", "--json").json
    assert 2900 < facts["bytes"] == Path("cat.svdz").stat().st_size <= 3000
    svdlab("decompress", "cat.svdz", "-o", "back.png")
    assert Image.open("back.png").mode == "L"


@pytest.mark.parametrize("suffix", ["jpg", "webp", "avif"])
def test_a_size_holds_in_other_formats_and_in_python_too(svdlab, suffix):
    facts = svdlab("compress", "cat.png", "-o", f"a.{suffix}", "--bytes", 4000, "--json", "--report", "r.html").json
    assert 3500 < facts["bytes"] == Path(f"a.{suffix}").stat().st_size <= 4000
    assert psnr(f"a.{suffix}") == pytest.approx(facts["psnr"])
    compress("cat.png", bytes=4000).save(f"b.{suffix}")
    file = compress("cat.png", bytes=4000, format=suffix).file
    assert Path(f"a.{suffix}").read_bytes() == Path(f"b.{suffix}").read_bytes() == file


def test_shrinking_is_asked_for_and_said(svdlab):
    outcome = svdlab("compress", "cat.png", "-o", "a.jpg", "--bytes", 700, "--shrink", "--json")
    assert Image.open("a.jpg").width == outcome.json["width"] < 191
    assert outcome.json["bytes"] <= 700 and "in place of 191 × 140" in outcome.err


def test_an_exact_file_has_no_psnr_and_says_if_it_is_the_larger(svdlab):
    Image.fromarray(data.checkerboard()).save("board.png")
    outcome = svdlab("compress", "board.png", "-o", "board.svdz", "--psnr", "inf", "--json")
    assert (outcome.json["psnr"], outcome.json["mse"]) == (None, 0)
    assert "smaller as it is" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("compress cat.png -o out.svdz --bytes 10", "at least"),
        ("compress cat.png -o out.svdz --psnr 0", "above 0"),
        ("compress cat.png -o out.svdz --psnr 30 --rank 5", "one of"),
        ("compress cat.png -o out.svdz --psnr 30 --colour side-by-side", "leave it out"),
        ("compress cat.png -o out.bmp --bytes 5000", ".svdz, .jpg"),
        ("compress cat.png -o out.jpg --bytes 300", "--shrink"),
        ("compress cat.png -o out.png --bytes 3000", "ask for more"),
        ("compress cat.png -o out.jpg --psnr 90", "use PNG"),
        ("compress cat.png -o out.jpg --rank 3 --shrink", "leave it out"),
        ("denoise cat.png -o out.svdz", "cannot write"),
        ("denoise cat.png -o cat.png", "would replace"),
        ("denoise cat.png -o out.png --noise -2", "from 0 to"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(svdlab, arguments, cause):
    assert svdlab(*arguments.split()).refused(cause)
    assert [path.name for path in Path().iterdir()] == ["cat.png"]
