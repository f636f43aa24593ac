import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data, metrics

from svdlab.core.ranks import RankRule, extend_to_rank
from svdlab.formats.images import Picture
from svdlab.jobs import compress

PIXELS = data.astronaut()[:120, 150:310]


@pytest.fixture(autouse=True)
def photo(svdlab):
    Image.fromarray(PIXELS).save("photo.png")


def psnr_of(name):
    return metrics.peak_signal_noise_ratio(PIXELS, np.asarray(Image.open(name)))


@pytest.mark.parametrize("colour", ["channels", "side-by-side"])
@pytest.mark.parametrize("rank", [1, 10, 50])
def test_a_svdz_is_nearly_the_picture_in_under_a_byte_a_number(svdlab, rank, colour):
    svdlab("compress", "photo.png", "-o", "direct.png", "--rank", rank, "--colour", colour)
    facts = svdlab("compress", "photo.png", "-o", "p.svdz", "--rank", rank, "--colour", colour, "--json").json
    svdlab("decompress", "p.svdz", "-o", "back.png")
    assert psnr_of("back.png") > psnr_of("direct.png") - 0.25
    assert facts["bytes"] == Path("p.svdz").stat().st_size < 3 * rank * (120 + 160 + 1)


def test_energy_chooses_the_rank(svdlab):
    squares = np.sum(np.linalg.svd(PIXELS.transpose(2, 0, 1).astype(float), compute_uv=False) ** 2, axis=0)
    expected = np.searchsorted(np.cumsum(squares) / squares.sum(), 0.999) + 1
    assert svdlab("compress", "photo.png", "-o", "out.jpg", "--energy", 0.999, "--json").json["rank"] == expected


def test_a_rank_too_high_gives_the_picture_back_with_a_note(svdlab):
    assert "the rank is 120" in svdlab("compress", "photo.png", "-o", "out.png", "--rank", 999).err
    assert np.array_equal(Image.open("out.png"), PIXELS)


@pytest.mark.parametrize("decibels", [20, 35, 50])
def test_a_target_psnr_is_met_above_the_first_ceiling(decibels):
    def up_to(ceiling):
        return compress.decompose(Picture(PIXELS), "channels", ceiling)

    assert compress.approximate(*extend_to_rank(up_to(4).rule_for_psnr(decibels), up_to, up_to(4))).psnr >= decibels


@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 40, 1), (40, 1, 3), (30, 30, 1)])
@pytest.mark.parametrize("level", [0, 200])
def test_flat_and_thin_pictures_come_back_exactly(svdlab, shape, level):
    result = compress.compress(Picture(np.full(shape, level, np.uint8)), RankRule("fixed", 5))
    Path("flat.svdz").write_bytes(result.svdz)
    svdlab("decompress", "flat.svdz", "-o", "flat.png")
    assert np.all(np.asarray(Image.open("flat.png")) == level)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["photo.png", "-o", "photo.png", "--rank", 5], "would replace"),
        (["photo.png", "-o", "out.png"], "--rank"),
        (["photo.png", "-o", "out.png", "--energy", 90], "such as 0.99"),
        (["photo.png", "-o", "out.txt", "--rank", 5], ".png"),
        (["photo.png", "-o", "no/out.png", "--rank", 5], "does not exist"),
        (["gone.png", "-o", "out.png", "--rank", 5], "gone.png"),
    ],
)
def test_a_refusal_leaves_nothing_behind(svdlab, arguments, cause):
    assert svdlab("compress", *arguments).refused(cause)
    assert [path.name for path in Path().iterdir()] == ["photo.png"]
    assert np.array_equal(Image.open("photo.png"), PIXELS)


def test_the_command_line_starts_without_the_heavy_libraries():
    loaded = subprocess.check_output([sys.executable, "-c", "import sys, svdlab.cli; print(*sys.modules)"], text=True)
    assert not {"numpy", "pandas", "streamlit"} & set(loaded.split())
