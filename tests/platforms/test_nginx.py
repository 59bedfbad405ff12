"""The documented proxy settings, in a real nginx that does the TLS."""

import subprocess

import pytest
import requests

from tests.support.certificates import make_certificate
from tests.support.clips import clip
from tests.support.commands import serving
from tests.support.extension import free_port
from tests.support.looks import eventually
from tests.support.photos import HIGHER, SAMPLES
from tests.support.platforms import documented, needs

pytestmark = [pytest.mark.thorough, needs("nginx")]
TOKEN = "5f1c0b7e9a3d4c68b2e07d915a6f3c84"
SETTINGS = """
daemon off; master_process off; pid {0}/pid; events {{}}
http {{
  access_log off; client_body_temp_path {0}/body; proxy_temp_path {0}/proxy;
  server {{
    listen 127.0.0.1:{1} ssl;
    ssl_certificate {0}/edgeveil.crt; ssl_certificate_key {0}/edgeveil.key;
    {2}
  }}
}}"""


def test_behind_nginx(tmp_path, classifier):
    make_certificate(tmp_path, "forum.test", "127.0.0.1")
    (tmp_path / "token").write_text(TOKEN)
    options = ("--host", "0.0.0.0", "--behind-proxy", "--token-file", tmp_path / "token")
    origin = f"https://127.0.0.1:{(port := free_port())}"
    with serving(*options) as server, requests.Session() as session:
        location = documented("server.md", "nginx", "proxy_pass").replace("8477", str(server.port))
        (tmp_path / "nginx.conf").write_text(SETTINGS.format(tmp_path, port, location))
        session.trust_env, session.verify = False, str(tmp_path / "edgeveil.crt")
        url, picture = f"{origin}/edgeveil", (SAMPLES / HIGHER).read_bytes() + bytes(5 << 20)
        with subprocess.Popen(["nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as nginx:
            try:
                eventually((tmp_path / "pid").exists, True)
                assert session.get(f"{url}/healthz").json() == {"status": "ok"}
                assert 'src="static/status.js"' in session.get(f"{url}/").text
                assert session.post(f"{url}/v1/classify", picture).status_code == 401
                session.headers.update(Authorization=f"Bearer {TOKEN}", Origin=origin)
                ways = [{"data": picture}, {"data": iter([picture])}, {"files": {"a": picture}}]
                answers = [session.post(f"{url}/v1/classify", **way).json() for way in ways]
                assert answers == [classifier.classify(picture).to_dict()] * 3
                assert session.post(f"{url}/v1/classify", clip(1)).json()["segments"] == []
                other = {"Origin": "https://example.test"}
                assert session.get(f"{url}/v1/health", headers=other).status_code == 403
                assert not [path for path in (tmp_path / "body").rglob("*") if path.is_file()]
            finally:
                nginx.terminate()
