import os
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from svdlab import host
from svdlab.errors import LimitError
from svdlab.formats.limits import FULL_MEMORY, Limits, app_limits
from svdlab.jobs import matrix

ROOT = Path(__file__).parents[2]


def matrix_page_with(monkeypatch, error):
    def failing(*_):
        raise error

    monkeypatch.setattr(matrix, "decompose", failing)
    return AppTest.from_file(ROOT / "app.py", default_timeout=120).run().switch_page("pages/matrix.py").run()


def test_an_unexpected_error_is_logged_and_the_page_recovers(monkeypatch, caplog):
    app = matrix_page_with(monkeypatch, KeyError("a secret"))
    assert [error.value.split(".")[0] for error in app.error] == ["Something went wrong in svdlab"]
    assert "KeyError: 'a secret'" in caplog.text
    monkeypatch.undo()
    assert not app.run().error
    assert app.metric


def test_a_refusal_names_the_command_that_can_do_the_job(monkeypatch):
    assert "`svdlab decompose`" in matrix_page_with(monkeypatch, LimitError("Too large.")).error[0].value


@pytest.mark.parametrize("limit", fields(Limits), ids=lambda limit: limit.name)
def test_each_limit_is_in_the_docs_and_holds_to_the_unit(limit):
    limits = app_limits(FULL_MEMORY)
    allowed, variable = getattr(limits, limit.name), f"SVDLAB_MAX_{limit.name.upper()}"
    assert f"| `{variable}` | {allowed:,} | {limit.default:,} |" in (ROOT / "docs/limits.md").read_text()
    limits.check(limit.name, allowed, "x")
    with pytest.raises(LimitError, match=variable):
        limits.check(limit.name, allowed + 1, "x")


def printed(code, **environment):
    clean = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    return subprocess.check_output([sys.executable, "-c", code], env=clean | environment, text=True).strip()


def test_the_environment_sets_a_limit_for_the_app_and_the_commands():
    code = "from svdlab.formats.limits import *; print(app_limits(FULL_MEMORY).pixels, COMMAND_LIMITS.pixels)"
    assert printed(code, SVDLAB_MAX_PIXELS="3e8") == "300000000 300000000"


def test_a_containers_quotas_hold_for_the_workers_for_blas_and_for_the_limits(tmp_path):
    (tmp_path / "memory.max").write_text("690000000")
    code = (
        f"import pathlib, numpy, threadpoolctl, svdlab.host as host; host.CGROUP = pathlib.Path({str(tmp_path)!r});"
        "host.configure_process(); import scipy.linalg, svdlab.core.parallel as parallel, svdlab.ui.budget as budget;"
        "print({pool['num_threads'] for pool in threadpoolctl.threadpool_info()}, parallel.WORKERS,"
        "budget.APP_LIMITS.pixels // 10**6)"
    )
    assert printed(code, LOKY_MAX_CPU_COUNT="1") == "{1} 1 7"  # joblib treats this variable as it does a quota


def test_blas_gets_its_threads_back_after_steps_that_overlap():
    code = """if True:
        import numpy, threadpoolctl
        from svdlab.ui.runner import _active
        with _active(), _active():
            threadpoolctl.threadpool_limits(1, "blas")
        print({pool["num_threads"] for pool in threadpoolctl.threadpool_info()})
    """
    assert printed(code, OMP_NUM_THREADS="2") == "{2}"


@pytest.mark.parametrize(
    ("line", "busy"), [("3.1 2 2 4/300 9", True), ("3.1 2 2 3/300 9", False), ("0.2 0 0 5/300 9", False)]
)
def test_a_host_is_busy_if_others_have_wanted_its_cores_and_still_do(monkeypatch, tmp_path, line, busy):
    monkeypatch.setattr(host, "LOAD_AVERAGE", tmp_path / "loadavg")
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(host, "_own_running_threads", lambda: 2)
    host.LOAD_AVERAGE.write_text(line)
    assert host.is_busy() == busy
