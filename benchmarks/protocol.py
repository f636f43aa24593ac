"""A visitor who speaks Streamlit's own protocol, since many browsers would take the cores from the server."""

from contextlib import contextmanager
from urllib.parse import urlencode

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

XSRF_COOKIE = "_streamlit_xsrf"


class Visit:
    """One session on one page. `elements` are those of the last run."""

    def __init__(self, url, page, settings, socket, http):
        self._url, self._socket, self._http, self._request = url, socket, http, BackMsg()
        self._request.rerun_script.page_name = page
        self._request.rerun_script.query_string = urlencode({f"{page}_{name}": settings[name] for name in settings})
        self.rerun()

    def rerun(self):
        self._socket.send(self._request.SerializeToString())
        self.elements = []
        while (reply := self._receive()).WhichOneof("type") != "script_finished":
            if reply.HasField("new_session"):
                self._session = reply.new_session.initialize.session_id
            self.elements.append(reply.delta.new_element)

    def all(self, kind):
        return [getattr(element, kind) for element in self.elements if element.HasField(kind)]

    @property
    def errors(self):
        alerts = [alert.body for alert in self.all("alert") if alert.format == alert.ERROR]
        return alerts + [exception.message for exception in self.all("exception")]

    def state_of(self, widget):
        return self._request.rerun_script.widget_states.widgets.add(id=widget.id)

    def upload(self, name, content):
        asking = BackMsg(file_urls_request={"request_id": "1", "file_names": [name], "session_id": self._session})
        self._socket.send(asking.SerializeToString())
        while not (reply := self._receive()).HasField("file_urls_response"):
            pass
        urls, token = reply.file_urls_response.file_urls[0], {"X-Xsrftoken": self._http.cookies[XSRF_COOKIE]}
        self._http.put(self._url + urls.upload_url, files={"file": (name, content)}, headers=token).raise_for_status()
        files = self.state_of(self.all("file_uploader")[0]).file_uploader_state_value.uploaded_file_info
        files.add(name=name, size=len(content), file_id=urls.file_id, file_urls=urls)
        self.rerun()

    def _receive(self):
        return ForwardMsg.FromString(self._socket.recv(timeout=600))


@contextmanager
def visiting(url, page, settings=()):
    address = f"{url.replace('http', 'ws')}/_stcore/stream"
    with (
        requests.Session() as http,
        connect(address, subprotocols=["streamlit"], max_size=None, ping_interval=None) as socket,
    ):
        http.get(f"{url}/_stcore/health")
        yield Visit(url, page, settings, socket, http)
