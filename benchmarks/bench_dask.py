"""`svdlab pca --scheduler local` beside IncrementalPCA, from Parquet files to eigenvalues. Needs 2 GB of disk."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, command

ROWS, COLUMNS, PARTS = 125_000, 64, 32
INCREMENTAL = """
import pathlib, sys, pandas, sklearn.decomposition
model = sklearn.decomposition.IncrementalPCA()
for path in pathlib.Path(sys.argv[1]).iterdir():
    model.partial_fit(pandas.read_parquet(path).to_numpy())
"""


def run(data):
    rng = np.random.default_rng(1)
    mixing = rng.standard_normal((COLUMNS, COLUMNS))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for part in range(PARTS):
            block = pd.DataFrame(rng.standard_normal((ROWS, COLUMNS)) @ mixing).add_prefix("x")
            block.to_parquet(folder / f"{part}.parquet", compression=None, use_dictionary=False)
        seconds, peak = command("pca", folder, "--scheduler", "local")
        peer_seconds, peer_peak = command("-c", INCREMENTAL, folder, program=sys.executable)
        yield Row("PCA of 2 GB", seconds, "IncrementalPCA", peer_seconds, f"{peak:.0f} MB, its {peer_peak:.0f} MB")
        for part in range(PARTS, 10 * PARTS):
            (folder / f"{part}.parquet").hardlink_to(folder / f"{part % PARTS}.parquet")
        seconds, peak = command("pca", folder, "--scheduler", "local")
        yield Row("PCA of 20 GB (the same files, linked ten times)", seconds, remark=f"{peak:.0f} MB")
