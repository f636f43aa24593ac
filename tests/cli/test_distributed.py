import subprocess
import sys
import threading
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client

from svdlab.jobs.distributed import parts
from tests.browser.driving import free_port

RNG = np.random.default_rng(0)
VALUES = RNG.standard_normal((2400, 5)) @ RNG.standard_normal((5, 5)) + np.linspace(0, 3, 2400)[:, None]
TABLE = pd.DataFrame(VALUES + 1e6).add_prefix("x").assign(id=range(2400), dose=0.1, site=["a", "b", "c"] * 800)


def write_parts(table, count):
    Path("parts").mkdir()
    for number, rows in enumerate(np.array_split(np.arange(len(table)), count)):
        table.iloc[rows].to_parquet(f"parts/{number}.parquet", index=False)
    table.to_parquet("whole.parquet", index=False)


def assert_same(found, expected):
    assert (found["rows"], found["columns"]) == (expected["rows"], expected["columns"])
    for key in "eigenvalues", "explained":
        assert found[key] == pytest.approx(expected[key], rel=1e-8), key


@pytest.mark.parametrize("scale", ["--scale", "--no-scale"])
def test_pca_in_parts_equals_pca_in_memory(svdlab, scale):
    write_parts(TABLE.assign(x2=TABLE.x2.mask(TABLE.id % 500 == 0)), 12)
    in_parts = svdlab("pca", "parts", "--scheduler", "local", scale, "-o", "scores", "--json")
    assert_same(in_parts.json, svdlab("pca", "whole.parquet", scale, "-o", "scores.parquet", "--json").json)
    assert "5 of 2,400" in in_parts.err
    found, expected = pd.read_parquet("scores").reset_index(drop=True), pd.read_parquet("scores.parquet")
    pd.testing.assert_frame_equal(found.astype({"site": "str"}), expected.astype({"site": "str"}), atol=1e-7)


@pytest.mark.parametrize(
    "table",
    [TABLE.assign(blank=np.nan), TABLE.assign(x1=[Decimal(f"{x:.2f}") for x in TABLE.x1]), pd.DataFrame(VALUES)],
    ids=["an empty column", "decimals", "numbers as names"],
)
def test_unusual_columns_count_as_they_do_in_memory(svdlab, table):
    write_parts(table, 2)
    assert_same(
        svdlab("pca", "parts", "--scheduler", "local", "--json").json, svdlab("pca", "whole.parquet", "--json").json
    )


def test_a_part_with_other_columns_is_named(svdlab):
    write_parts(TABLE, 2)
    TABLE.assign(more=1.5).to_parquet("parts/late.parquet")
    assert svdlab("pca", "parts", "--scheduler", "local").refused("late.parquet")


def test_every_part_counts_whatever_its_name_and_an_empty_output_folder_will_do(svdlab):
    write_parts(TABLE, 3)
    Path("parts/1.parquet").rename("parts/000001_0")
    Path("parts/_SUCCESS").touch()
    Path("scores").mkdir()
    in_parts = svdlab("pca", "parts", "--scheduler", "local", "-o", "scores", "--json")
    assert_same(in_parts.json, svdlab("pca", "whole.parquet", "--json").json)


def test_decompose_in_parts_gives_lapacks_factors(svdlab, monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 8000)
    np.save("tall.npy", VALUES)
    facts = svdlab("decompose", "tall.npy", "--scheduler", "local", "--rank", 3, "-o", "factors", "--json").json
    u, s, vt = np.linalg.svd(VALUES, full_matrices=False)
    assert facts["shape"] == [2400, 5]
    assert np.allclose(facts["singular_values"], s[:3], rtol=1e-12)
    left, right = pd.read_parquet("factors/U").to_numpy(), pd.read_csv("factors/V.csv", index_col=0).to_numpy()
    assert np.allclose(left * s[:3] @ right.T, u[:, :3] * s[:3] @ vt[:3])
    assert len(list(Path("factors/U").iterdir())) == 12


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["pca", "parts", "--impute"], "--impute"),
        (["pca", "parts", "--transpose"], "table option"),
        (["pca", "parts", "-o", "scores.csv"], "folder"),
        (["pca", "parts", "-o", "parts/scores"], "part of the input"),
        (["pca", "parts", "--columns", "site"], "“site”"),
        (["decompose", "parts"], "“x1”"),
        (["pca", "notes.txt"], "Parquet"),
    ],
)
def test_refusals(svdlab, arguments, cause):
    write_parts(TABLE.assign(x1=TABLE.x1.mask(TABLE.id == 2000)), 2)
    Path("notes.txt").write_text("1,2\n3,4\n")
    assert svdlab(*arguments, "--scheduler", "local").refused(cause)


def test_without_the_extra_the_message_says_what_to_install(svdlab, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    for module in "", ".parts", ".schedulers":
        monkeypatch.delitem(sys.modules, f"svdlab.jobs.distributed{module}")
    monkeypatch.delattr("svdlab.jobs.distributed")
    assert svdlab("pca", "parts", "--scheduler", "local").refused("pip install '.[distributed]'")


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes, on loopback."""
    dask, port = [Path(sys.executable).with_name("dask")], free_port()
    address, local = f"tcp://127.0.0.1:{port}", ["--host", "127.0.0.1", "--no-dashboard"]
    worker = [*dask, "worker", address, *local, "--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"]
    scheduler = [*dask, "scheduler", *local, "--port", str(port), "--dashboard-address", "127.0.0.1:0"]
    processes = [
        subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.DEVNULL) for line in (scheduler, worker, worker)
    ]
    try:
        with Client(address, timeout=90, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
            yield address, client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_the_result_stands_when_a_worker_dies_in_mid_run(svdlab, cluster):
    address, client, workers = cluster
    write_parts(TABLE, 24)
    finished, killed_in_time = threading.Event(), threading.Event()

    def kill_a_worker_that_holds_results():
        while not finished.wait(0.01):
            if all(client.has_what().values()):
                workers[0].kill()
                if any(client.processing().values()):
                    killed_in_time.set()
                return

    killer = threading.Thread(target=kill_a_worker_that_holds_results)
    killer.start()
    outcome = svdlab("pca", "parts", "--scheduler", address, "-o", "scores", "--json")
    finished.set()
    killer.join()
    assert killed_in_time.is_set()
    assert_same(outcome.json, svdlab("pca", "whole.parquet", "--json").json)
    assert np.allclose(pd.read_parquet("scores").filter(like="PC").var(), outcome.json["eigenvalues"])


def test_a_cluster_without_workers_is_given_up(svdlab, cluster, monkeypatch):
    address, _, workers = cluster
    write_parts(TABLE, 2)
    for worker in workers:
        worker.kill()
    monkeypatch.setattr("svdlab.jobs.distributed.schedulers.WORKER_WAIT_SECONDS", 0.5)
    assert svdlab("pca", "parts", "--scheduler", address).refused("no worker")
