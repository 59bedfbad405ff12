"""The app under Flask's test client, and the real server under the clients that forums use."""

import base64
import io
import json
import re
import subprocess

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from edge.version import VERSION
from server.app import create_app
from server.routes import forms
from tests.support.clips import cat, coffee
from tests.support.commands import ROOT, serving
from tests.support.photos import BETWEEN, encoded

CAT, CUP = encoded(cat(), "JPEG"), encoded(coffee(), "JPEG")
TEXT = base64.b64encode(CAT).decode()
TOKEN = "5f1c0b7e9a3d4c68b2e07d915a6f3c84"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def client(finder):
    return create_app(finder).test_client()


def form(*parts):
    """Each part is the end of its Content-Disposition, and its content."""
    pieces = (b"--b\r\nContent-Disposition: form-data; %s\r\n\r\n%s\r\n" % part for part in parts)
    return {
        "data": b"".join(pieces) + b"--b--\r\n",
        "content_type": "multipart/form-data; boundary=b",
    }


@pytest.mark.parametrize(
    "request_",
    [
        {"data": CAT, "content_type": "application/json"},
        {"json": {"image": TEXT}},
        {"json": {"image": f"data:image/jpeg;base64,{TEXT}"}},
        {"json": {"image": base64.encodebytes(CAT).decode()}},
        {"json": {"image": base64.urlsafe_b64encode(CAT).decode().rstrip("=")}},
        {"data": json.dumps({"image": TEXT}).encode("utf-8-sig")},
        form((b'name="any"; filename="a.txt"', CAT)),
        form((b'name="post"', b"12"), (b'name="a"; filename=""', b""), (b'name="b"', CAT)),
        form((b'name="image"', TEXT.encode())),
        form((b'name="csrf"', b"Ab0-" * 99), (b'name="photo"', base64.encodebytes(CAT))),
    ],
    ids=range(10),
)
def test_each_way_of_sending_a_file_gives_its_verdict(client, finder, request_):
    expected = finder.classify(CAT).to_dict()
    assert client.post("/v1/classify", **request_).json == expected
    if request_.get("data") is not CAT:
        (result,) = client.post("/v1/batch", **request_).json["results"]
        assert result.items() > expected.items()


def test_a_batch_keeps_the_order_of_its_files(client):
    names, files = (b"a", b"b", b"a", b"c"), (CAT, CUP, b"", CUP)
    parts = [
        (b'name="%s"; filename="f"' % name, file) for name, file in zip(names, files, strict=True)
    ]
    texts = [base64.b64encode(file).decode() for file in files]
    for request_ in (form(*parts), {"json": {"image": texts}}):
        results = client.post("/v1/batch", **request_).json["results"]
        assert [one.get("verdict") for one in results] == ["explicit", "safe", None, "safe"]


FILE = (b'name="a"; filename="f"', CUP)


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (form(FILE, (b'name="b"', CAT)), "send several to /v1/batch"),
        (form((b'name="post"', b"12")), "it has no file"),
        (form(FILE, (b'name="strictness"', b"strict")), "goes in the query"),
        (form(FILE) | {"data": form(FILE, FILE)["data"][:-500]}, "the form is damaged"),
        (form(FILE) | {"content_type": "multipart/form-data"}, "the form is damaged"),
        ({"json": {"image": TEXT, "threshold": 0.1}}, "nothing else"),
        ({"data": f'{{"image": "{TEXT}", "image": ""}}'}, "nothing else"),
        ({"json": {"image": 3}}, "nothing else"),
        ({"json": {"image": [0] * 999}}, "nothing else"),
        ({"json": {"image": "https://example.test/a.jpg"}}, "fetches no address"),
        ({"data": '{"image": "AAAA'}, "the JSON is damaged"),
        (form(FILE, (b'name="photo"', TEXT.encode())), "it has 2 files"),
        (form(FILE, (b'name="drawing"', b"<svg/>")), "it has 2 files"),
        (form(FILE, (b'name="post"', b'<img src="data:image/png;base64,AA">')), "picture inside"),
        (form(FILE, (b'name="flagCovert"', b"true")), "flag_covert goes in the query"),
        (form(FILE) | {"data": form(FILE)["data"] * 2}, "outside its parts"),
        (form(FILE) | {"data": CAT + b"\r\n" + form(FILE)["data"]}, "outside its parts"),
        (form((FILE[0], b"%PDF-1.4\n"), FILE) | {"content_type": "application/pdf"}, "needs the"),
    ],
    ids=range(18),
)
def test_what_is_unclear_is_refused(client, request_, cause):
    answer = client.post("/v1/classify", **request_)
    assert (answer.status_code, answer.json["flagged"]) == (400, True)
    assert cause in answer.json["error"]


def test_a_file_is_whole_wherever_a_block_ends(client, monkeypatch):
    files = [b"\0" * 70 + b"\r", b"", b"\n\0--\r\n"]
    request_ = form(*((FILE[0], file) for file in files))
    with client.application.test_request_context(**request_):
        for size in range(1, len(request_["data"])):
            monkeypatch.setattr(forms, "_BLOCK", size)
            assert list(forms.files_in(request_["data"])) == files, size


def test_a_form_of_too_many_fields_is_told_the_limit(client):
    answer = client.post("/v1/classify", **form(*[(b'name="a"', b"1")] * 200, FILE))
    assert (answer.status_code, "200 fields" in answer.json["error"]) == (413, True)


def test_a_large_form_is_not_written_to_disk(client, monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", None)
    large = form((b'name="a"; filename="f"', CAT + bytes(3 << 20)))
    with io.BytesIO(large.pop("data")) as body:
        assert client.post("/v1/classify", input_stream=body, **large).json["status"] == "ok"


def test_every_route_is_closed_unless_it_is_opened_by_name(finder):
    app = create_app(finder, TOKEN)
    app.add_url_rule("/added-later", view_func=lambda: "secret")
    paths = [rule.rule for rule in app.url_map.iter_rules() if not rule.arguments]
    opened = [path for path in paths if app.test_client().get(path).status_code != 401]
    assert sorted(opened) == ["/", "/healthz"]
    assert app.test_client().get("/healthz").json == {"status": "ok"}


def test_behind_a_proxy_it_answers_only_private_addresses(finder):
    client = create_app(finder, TOKEN, behind_proxy=True).test_client()
    for peer, status in {"172.18.0.2": 200, "fd00::2": 200, "::ffff:8.8.8.8": 403}.items():
        answer = client.get("/v1/health", headers=BEARER, environ_base={"REMOTE_ADDR": peer})
        assert answer.status_code == status


def test_scripts_keep_their_type_whatever_the_system_says(client, monkeypatch):
    monkeypatch.setattr("mimetypes.guess_type", lambda name: ("text/plain", None))
    assert client.get("/static/status.js").mimetype == "text/javascript"


def test_real_clients_the_environment_the_metrics_and_the_log(tmp_path, classifier):
    (tmp_path / "photo.jpg").write_bytes(CAT)
    (tmp_path / "token").write_text(TOKEN)
    env = {"EDGEVEIL_THRESHOLD": str(BETWEEN), "EDGEVEIL_TOKEN_FILE": str(tmp_path / "token")}
    env |= {"EDGEVEIL_LOG_REQUESTS": "true", "EDGEVEIL_NO_COVERT": "1"}
    env |= {"EDGEVEIL_ALLOW_SUGGESTIVE": "false", "EDGEVEIL_STRICTNESS": "", "EDGEVEIL_STRICT": "1"}
    (script,) = re.findall(r"```js\n(.+?)```", (ROOT / "docs/server.md").read_text(), re.DOTALL)
    with serving(env=env) as server, requests.Session() as session:
        session.trust_env, session.headers = False, BEARER
        url = f"{server.url}/v1/classify"
        curl = ["curl", "-s", "--noproxy", "*", "--oauth2-bearer", TOKEN, "-F", "f=@photo.jpg", url]
        start = f'const token = "{TOKEN}", bytes = (await import("fs")).readFileSync("photo.jpg");'
        script = start + script.replace("http://127.0.0.1:8477", server.url)
        node = [
            "node",
            "--input-type=module",
            "-e",
            f"{script}; console.log(JSON.stringify(result))",
        ]
        answers = [json.loads(subprocess.check_output(one, cwd=tmp_path)) for one in (curl, node)]
        answers.append(session.post(url, files={"upload": CAT}).json())
        health = session.get(f"{server.url}/v1/health").json()
        session.get(f"{server.url}/private-name.jpg?secret")
        metrics = session.get(f"{server.url}/metrics").text
        log = server.stop()[1]
    assert [(one["verdict"], one["scores"]["covert"]) for one in answers] == [
        ("explicit", None)
    ] * 3
    assert (health["version"], health["allow_suggestive"]) == (VERSION, False)
    samples = [one for family in text_string_to_metric_families(metrics) for one in family.samples]
    counts = {(one.name, *one.labels.values()): one.value for one in samples}
    assert counts["edgeveil_requests_total", "/v1/classify", "200"] == 3
    assert counts["edgeveil_files_total", "ok"] == 3
    assert len(re.findall(r"127.0.0.1 POST /v1/classify 200 [\d.]+ ms", log)) == 3
    assert re.findall(r"warning: (\w+) is not an option", log) == ["EDGEVEIL_STRICT"]
    assert not re.search(f"explicit|flagged|private|secret|photo|{TOKEN}", log + metrics)
