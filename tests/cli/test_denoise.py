import numpy as np
import pytest
from PIL import Image

from tests.cli.test_codec import CAT, psnr


def test_denoise(svdlab):
    noisy = CAT + np.random.default_rng(0).normal(0, 20, CAT.shape)
    Image.fromarray(noisy.round().clip(0, 255).astype(np.uint8)).save("noisy.png")
    assert svdlab("denoise", "noisy.png", "-o", "clean.png", "--json").json["noise"] == pytest.approx(20, rel=0.1)
    assert svdlab("denoise", "noisy.png", "-o", "mild.png", "--noise", 12).code == 0
    assert psnr("noisy.png") < psnr("mild.png") < psnr("clean.png") - 3
