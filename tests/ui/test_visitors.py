import pytest

from svdlab.formats.source import Source
from svdlab.ui import sessions


@pytest.fixture
def visitor(monkeypatch):
    visitor = sessions.Visitor("v", {"compress_files": (Source("a.png", b"1"),)})
    monkeypatch.setattr(sessions, "current_visitor", lambda: visitor)
    for name in "close", "drop_media", "is_connected":
        monkeypatch.setattr(sessions.server, name, lambda session: False)
    return visitor


@pytest.fixture
def timers(monkeypatch):
    timers = []
    monkeypatch.setattr(sessions.server, "call_later", lambda _, call, *values: timers.append(lambda: call(*values)))
    return timers


def test_the_files_of_a_visitor_who_leaves_during_a_job_expire(visitor, timers):
    with sessions.page_run():
        sessions._disconnected(visitor)
    assert visitor.files
    timers[0]()
    assert not visitor.files


def test_files_are_kept_for_the_whole_time_after_the_latest_leaving(visitor, timers):
    sessions._disconnected(visitor)
    sessions._disconnected(visitor)
    timers[0]()
    assert visitor.files
    timers[1]()
    assert not visitor.files
