from types import SimpleNamespace

from svdlab.ui import sources


def test_an_uploader_that_reports_twice_before_it_is_emptied_loses_nothing(monkeypatch):
    def upload(name):
        return SimpleNamespace(file_id=name, name=name, getvalue=name.encode)

    state, visitor = {"uploads": "first key", "widget": [upload("a")]}, SimpleNamespace(files={})
    monkeypatch.setattr(sources.st, "session_state", state)
    monkeypatch.setattr(sources, "current_visitor", lambda: visitor)
    monkeypatch.setattr(sources, "page_key", str)
    monkeypatch.setattr(sources, "drop_upload", id)
    sources._take("papers", "widget", many=True)
    state["widget"] = [SimpleNamespace(file_id="a"), upload("b")]  # of a freed upload, Streamlit keeps only the id
    sources._take("papers", "widget", many=True)
    assert [source.name for source in visitor.files["papers"]] == ["a", "b"]
    assert "papers refusal" not in state
