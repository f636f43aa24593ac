import errno
import signal
import subprocess
import sys

import pytest

from svdlab.errors import InputError
from svdlab.formats.outputs import Output, save, writing


def test_of_two_outputs_none_is_kept_if_one_fails(tmp_path):
    (tmp_path / "old.csv").write_text("old")
    outputs = [Output(tmp_path / "old.csv"), Output(tmp_path / "new.csv")]
    with pytest.raises(InputError, match="disk is full"), writing(outputs) as (first, _):
        first.write_text("new")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old.csv": "old"}


@pytest.mark.parametrize(
    ("second", "cause"),
    [("nowhere/b.csv", "does not exist"), ("a.csv", "same name"), ("in.csv", "replace the input"), (".", "a folder")],
)
def test_an_output_that_cannot_be_written_is_refused_before_the_work(tmp_path, second, cause):
    (tmp_path / "in.csv").touch()
    outputs = [Output(tmp_path / "a.csv"), Output(tmp_path / second)]
    with pytest.raises(InputError, match=cause), writing(outputs, [tmp_path / "in.csv"]):
        pytest.fail("the work began")


def test_a_replaced_file_keeps_its_permissions_and_a_link_stays_a_link(tmp_path):
    (private := tmp_path / "private.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(private)
    save(link, b"new")
    assert (private.read_bytes(), private.stat().st_mode & 0o777, link.is_symlink()) == (b"new", 0o600, True)


def test_a_folder_keeps_the_users_own_files(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    with writing([Output(tmp_path, is_folder=True)]) as (draft,):
        draft.mkdir()
        (draft / "result.txt").write_text("result")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["mine.txt", "result.txt"]


def test_a_terminated_command_leaves_nothing_behind(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n3,5\n4,4")
    terminated = "lambda *_, **__: signal.raise_signal(signal.SIGTERM)"
    script = f"import signal, svdlab.cli, svdlab.jobs.pca as job; job.analyse = {terminated}; svdlab.cli.main()"
    ended = subprocess.run([sys.executable, "-c", script, "pca", "t.csv", "-o", "scores.csv"], cwd=tmp_path)
    assert ended.returncode == 128 + signal.SIGTERM
    assert [file.name for file in tmp_path.iterdir()] == ["t.csv"]
