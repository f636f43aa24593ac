"""The nginx recipe in docs/deploying.md, as it stands there."""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from tests.browser.driving import Visitor, free_port, served, wait_for_port
from tests.browser.test_compress import photo

RECIPE = re.search(r"```nginx\n(.*?)```", (Path(__file__).parents[2] / "docs/deploying.md").read_text(), re.DOTALL)[1]
NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")


@pytest.fixture
def proxy(tmp_path):
    if not NGINX and not os.environ.get("CI"):
        pytest.skip("nginx is not installed")
    port, prefix = free_port(), {"STREAMLIT_SERVER_BASE_URL_PATH": "svdlab"}
    (tmp_path / "passwords").write_bytes(b"class:{SHA}" + base64.b64encode(hashlib.sha1(b"secret").digest()))
    with served(**prefix) as (_, first), served(**prefix) as (_, second):
        recipe = (
            RECIPE.replace("127.0.0.1:8501", first.removeprefix("http://"))
            .replace("127.0.0.1:8502", second.removeprefix("http://"))
            .replace("listen 80", f"listen 127.0.0.1:{port}")
            .replace("/etc/nginx/svdlab.passwords", str(tmp_path / "passwords"))
        )
        folders = "".join(
            f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        settings = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
        (tmp_path / "nginx.conf").write_text(f"{settings} http {{ access_log off; {folders} {recipe} }}")
        with subprocess.Popen([NGINX, "-c", tmp_path / "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                wait_for_port(port)
                yield f"http://127.0.0.1:{port}/svdlab"
            finally:
                nginx.kill()


def test_behind_a_password_a_prefix_and_two_replicas(browser, proxy):
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.urlopen(f"{proxy}/")
    visitor = Visitor(browser, proxy, "compress", http_credentials={"username": "class", "password": "secret"})
    content = photo(1500, 1000)
    assert len(content) > 2**20, "past nginx's own limit on uploads"
    visitor.upload({"cat.png": content})
    visitor.sees("1500 × 1000")
    assert visitor.download("PNG").startswith(b"\x89PNG")
    assert not visitor.errors
    visitor.close()
