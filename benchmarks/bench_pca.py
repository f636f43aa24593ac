"""PCA beside scikit-learn's, R's and FactoMineR's."""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import decomposition

from benchmarks.harness import Row, command, timed
from svdlab.core.pca import diagnostics
from svdlab.core.pca.components import pca
from svdlab.formats.tables import write_csv

COMPONENTS = 10


def table(rows, columns):
    rng = np.random.default_rng(0)
    signal = (rng.standard_normal((rows, 40)) / np.arange(1, 41)) @ rng.standard_normal((40, columns))
    return signal + 0.3 * rng.standard_normal((rows, columns))


def beside_scikit_learn(shape, values):
    def error(eigenvalues):
        return np.abs(eigenvalues / exact - 1).max()

    centred = values - values.mean(axis=0)
    gram = centred.T @ centred if len(values) > values.shape[1] else centred @ centred.T
    exact = np.linalg.eigvalsh(gram)[: -COMPONENTS - 1 : -1] / (len(values) - 1)
    seconds, model = timed(partial(pca, values, COMPONENTS, scale=False))
    for solver in ("auto",) if shape.startswith("tall") else ("auto", "arpack"):
        peer_seconds, peer = timed(
            partial(decomposition.PCA(COMPONENTS, svd_solver=solver, random_state=0).fit, values)
        )
        remark = f"error {error(model.eigenvalues):.0e}, its {error(peer.explained_variance_):.0e}"
        yield Row(f"PCA, {shape} {len(values)} × {values.shape[1]}", seconds, f"PCA, {solver}", peer_seconds, remark)


def wide_and_tall():
    frame, seconds = pd.DataFrame(table(100_000, 50).round(4)), []
    with tempfile.TemporaryDirectory() as scratch:
        path, output = Path(scratch, "table.csv"), Path(scratch, "scores.parquet")
        for oriented in frame.T, frame:
            path.write_bytes(write_csv(oriented.add_prefix("x")))
            seconds.append(command("pca", path, "--rank", COMPONENTS, "-o", output)[0])
    return Row("`svdlab pca`, 50 × 100,000 CSV", seconds[0], "its transpose", seconds[1])


def against_factominer(folder):
    published = json.loads((folder / "decathlon.published.json").read_text())
    events = pd.read_csv(folder / "decathlon.csv", index_col=0).iloc[:, :10]
    model, count = pca(events.to_numpy()), len(events)
    rows = diagnostics.distances(model, events.to_numpy(), 10)
    ours = {
        "variables: coord,ctr,cos2 for dims 1-3": (
            model.correlations,
            100 * model.contributions,
            model.correlations**2,
        ),
        "individuals: dist, then coord,ctr,cos2 for dims 1-3": (
            rows.scores * np.sqrt(count / (count - 1)),
            100 * rows.contributions(),
            rows.cos2,
        ),
    }
    worst = max(
        np.abs(
            np.abs(np.dstack(measures)[:10, :3].reshape(10, 9)) - np.abs(list(published[key].values()))[:, -9:]
        ).max()
        for key, measures in ours.items()
    )
    yield Row("Decathlon: coordinates, contributions, cos²", peer="FactoMineR", remark=f"differ by {worst:.4f} at most")
    rotation = list(json.loads((folder / "usarrests.published.json").read_text())["rotation"].values())
    loadings = pca(pd.read_csv(folder / "usarrests.csv", index_col=0).to_numpy()).loadings
    yield Row("USArrests: loadings", peer="R", remark=f"differ by {np.abs(abs(loadings) - np.abs(rotation)).max():.0e}")


def run(data):
    for shape, size in {"wide": (500, 20_000), "squarish": (3000, 2000), "tall": (1_000_000, 50)}.items():
        yield from beside_scikit_learn(shape, table(*size))
    yield from beside_scikit_learn("tall, offset 1e8,", table(100_000, 50) + 1e8)
    yield wide_and_tall()
    if data:
        yield from against_factominer(data / "tables")
