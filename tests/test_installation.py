"""The plain install, outside the checkout, with only what it declares."""

import json
import sys
import urllib.request
import venv
from pathlib import Path

from tests.support.commands import ROOT, run, serving
from tests.support.photos import HIGHER, SAMPLES


def test_a_wheel_works_without_torch(tmp_path, classifier, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("EDGEVEIL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("EDGEVEIL_DATA", str(tmp_path / "data"))
    built = run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    assert built.returncode == 0, built.stderr
    venv.create(tmp_path / "venv")
    there = {"folder": tmp_path / "venv" / "bin", "cwd": tmp_path}
    pip = ("pip", "--python", there["folder"] / "python")
    installed = run(*pip, "install", "--no-compile", *tmp_path.glob("*.whl"))
    assert installed.returncode == 0, installed.stderr
    assert "No module named 'torch'" in run("python", "-c", "import torch", **there).stderr

    record = json.loads(run("edge-infer", "--jsonl", SAMPLES / HIGHER, **there).stdout)
    assert record.items() > classifier.classify(SAMPLES / HIGHER).to_dict().items()
    assert record["scores"]["covert"] > 0
    assert "No module named 'sklearn'" in run("python", "-c", "import sklearn", **there).stderr
    assert "[train-covert]" in run("edge-train", "covert", ".", "-o", "m.npz", **there).stderr
    assert "[train]" in run("edge-train", "mlff", ".", "-o", "run", **there).stderr
    drawing = run("edge-infer", "-", input=b"<svg/>", **there)
    hint = f"{tmp_path}/venv/bin/python -m pip install 'edgeveil[formats] @ file://{tmp_path}/"
    assert (drawing.returncode, hint.encode() in drawing.stderr) == (1, True)
    assert "[ray]" in run("edge-infer", "--ray", ".", **there).stderr
    assert run("edge-export", "onnx", "-o", "model.onnx", **there).returncode == 0
    assert run("edge-review", "--version", **there).stdout.startswith("EdgeVeil 0.")
    with serving(**there) as server:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        answer = direct.open(f"{server.url}/v1/classify", (SAMPLES / HIGHER).read_bytes())
        assert json.load(answer)["scores"] == record["scores"]
        assert direct.open(f"{server.url}/static/status.js").status == 200
        assert b"EdgeVeil is running" in direct.open(server.url).read()

    (folder,) = (Path(s.strip()) for s in server.banner.splitlines() if s.endswith("/extension"))
    assert folder == tmp_path / "data" / "extension"
    carried, ours = ({p.relative_to(f) for p in f.rglob("*")} for f in (folder, ROOT / "extension"))
    assert carried == ours
