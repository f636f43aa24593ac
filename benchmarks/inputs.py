"""Generated files for each page: one of a usual size, and one ten times as large."""

import io
import json

import numpy as np
import pandas as pd
from PIL import Image
from skimage import data
from sklearn.datasets import make_blobs

from svdlab.core.yuv import Grid
from svdlab.samples.clips import cloud, make_video


def photo(width, height):
    """A real photo, enlarged, with the grain of a sensor."""
    pixels = np.asarray(Image.fromarray(data.stereo_motorcycle()[0]).resize((width, height), Image.Resampling.LANCZOS))
    grain = np.random.default_rng(0).normal(0, 4, (height, width, 1)).astype(np.float32)
    file = io.BytesIO()
    Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=92)
    return file.getvalue()


def table(rows, columns):
    points, groups = make_blobs(rows, columns, centers=5, cluster_std=3, random_state=5)
    frame = pd.DataFrame(points.round(3)).add_prefix("x").assign(kind=np.array(list("abcde"))[groups])
    return frame.to_csv(index=False).encode()


def matrix(rows, columns):
    rng = np.random.default_rng(5)
    values = rng.standard_normal((rows, 8)) @ rng.standard_normal((8, columns)) + rng.standard_normal((rows, columns))
    return pd.DataFrame(values.round(3)).to_csv(index=False, header=False).encode()


def ratings(count):
    rng, users, items = np.random.default_rng(5), count // 150, int(count**0.6)
    user, item = rng.integers(users, size=count), (items * rng.random(count) ** 2).astype(int)
    taste = np.sum(rng.standard_normal((users, 4))[user] * rng.standard_normal((items, 4))[item], axis=1)
    stars = (3.3 + 0.4 * taste + rng.normal(0, 0.6, count)).round().clip(1, 5)
    return pd.DataFrame({"user": user, "item": item, "rating": stars}).to_csv(index=False).encode()


def documents(count):
    """Of 120 made-up words each, whose frequencies follow Zipf's law and depend on one of 50 topics."""
    rng = np.random.default_rng(5)
    words = np.array(["".join(letters) for letters in rng.choice(list("bcdfgklmnprtvzaiou"), (30_000, 7))])
    ranks = (len(words) ** rng.random((count, 120))).astype(int)
    topical = (ranks + 600 * rng.integers(50, size=(count, 1)) * (rng.random(ranks.shape) < 0.4)) % len(words)
    lines = (json.dumps({"_id": str(at), "text": " ".join(words[row])}) for at, row in enumerate(topical))
    return "\n".join(lines).encode()


# Page: file name, and by description what makes the usual and the large file.
FILES = {
    "compress": ("photo.jpg", {"1.2 MP": lambda: photo(1265, 950), "12 MP": lambda: photo(4000, 3000)}),
    "recommender": ("ratings.csv", {"100,000 ratings": lambda: ratings(10**5), "a million": lambda: ratings(10**6)}),
    "search": ("corpus.jsonl", {"2,000 documents": lambda: documents(2000), "20,000": lambda: documents(20_000)}),
    "pca": ("table.csv", {"100,000 × 10": lambda: table(10**5, 10), "a million × 10": lambda: table(10**6, 10)}),
    "background": (
        "clip.mp4",
        {
            "100 frames": lambda: make_video(cloud, 100, Grid(360, 640)),
            "1,000": lambda: make_video(cloud, 1000, Grid(360, 640)),
        },
    ),
    "clustering": ("table.csv", {"10,000 × 5": lambda: table(10**4, 5), "100,000 × 5": lambda: table(10**5, 5)}),
    "matrix": ("matrix.csv", {"300 × 300": lambda: matrix(300, 300), "1,000 × 900": lambda: matrix(1000, 900)}),
}
