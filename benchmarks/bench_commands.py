"""Every command as a process of its own, on the files that the pages are timed with."""

import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.harness import Row, command
from benchmarks.inputs import FILES

COMMANDS = {
    "compress": [
        "compress photo.jpg --rank 100 -o rank.svdz",
        "decompress rank.svdz -o out.png",
        "compress photo.jpg --psnr 35 -o patches.svdz",
        "decompress patches.svdz -o out.png",
        "denoise photo.jpg -o out.png",
    ],
    "recommender": [
        "recommend fit ratings.csv -o model.npz",
        "recommend predict model.npz ratings.csv -o out.csv",
        "recommend top model.npz -o out.csv",
        "recommend evaluate ratings.csv",
    ],
    "search": ["search index corpus.jsonl -o index.npz", "search query index.npz word"],
    "pca": ["pca table.csv -o out.csv"],
    "background": ["background clip.mp4 -o out"],
    "clustering": ["cluster table.csv --clusters 5 -o out.csv"],
    "matrix": ["decompose matrix.csv -o out.npz"],
}


def run(data):
    yield Row("`svdlab --help`", min(command("--help")[0] for _ in range(5)))
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for page, (name, sizes) in FILES.items():
            for size, make in sizes.items():
                Path(name).write_bytes(make())
                for line in COMMANDS[page]:
                    seconds, peak = command(*line.split())
                    yield Row(f"`svdlab {line.split(' -o')[0]}`, {size}", seconds, remark=f"{peak:.0f} MB")
