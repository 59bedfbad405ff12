"""The pages in pages/, bundled with their libraries, as a site's routes."""

import mimetypes
import shutil
import subprocess
from functools import partial
from pathlib import Path

from harness.site import Reply, page
from tests.support.commands import ROOT

PAGES = Path(__file__).parent / "pages"
MODULES = ROOT / "node_modules"

_SHELL = """<link rel=icon href=data:,>{style}
<body style="margin: 0"><div id=app style="width: 680px"></div>"""


def _file(path, _):
    return Reply(path.read_bytes(), mimetypes.guess_type(path)[0] or "text/plain")


def script_routes(folder):
    """`/NAME` is an empty page, which the module `/NAME.js` fills."""
    entries = [path for path in PAGES.glob("*.js") if path.stem != "shared"]
    # Only React's development build reports attributes that differ from the server's.
    options = ["--bundle", "--format=esm", '--define:process.env.NODE_ENV="development"']
    options += ["--loader:.png=dataurl", "--log-level=error", f"--outdir={folder}"]
    esbuild = shutil.which("esbuild", path=MODULES / ".bin")
    subprocess.run([esbuild, *entries, *options], check=True)

    files = {f"/{path.name}": path for path in folder.iterdir()}
    files["/pdf.worker.mjs"] = MODULES / "pdfjs-dist" / "build" / "pdf.worker.min.mjs"
    for path in (MODULES / "tinymce").rglob("*.*"):
        files[f"/{path.relative_to(MODULES).as_posix()}"] = path
    routes = {address: partial(_file, path) for address, path in files.items()}
    for name in (entry.stem for entry in entries):
        style = f"<link rel=stylesheet href=/{name}.css>" if f"/{name}.css" in files else ""
        routes[f"/{name}"] = page(_SHELL.format(style=style))
    return routes
