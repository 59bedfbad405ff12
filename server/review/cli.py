"""`edge-review`."""

import secrets
import signal
import threading
import warnings
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer
from cheroot import wsgi

from edge.corrections import CorrectionsFile
from edge.scan import corrections_beside, quarantine_beside
from edge.terminal import App, printable
from server.http.closing import QuietConnection
from server.review.app import create_app
from server.review.opening import open_in_browser
from server.review.quarantine import Quarantine
from server.review.scanned import read_scan
from server.review.session import Session

app = App()


@app.command()
def review(
    scan: Annotated[
        Path, typer.Argument(metavar="SCAN", help="From edge-infer's --resume, --jsonl or --csv.")
    ],
    corrections: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where decisions are kept, if not beside SCAN."),
    ] = None,
    quarantine: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Where files are moved, if not beside SCAN."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
) -> None:
    """Go through what a scan flagged: look, correct, and move files to quarantine."""
    warnings.filterwarnings("ignore", module="PIL")
    with ExitStack() as stack:
        # A move that was cut off is settled first, since it may be of a file that the scan names.
        held = stack.enter_context(closing(Quarantine(quarantine or quarantine_beside(scan))))
        decisions = CorrectionsFile(corrections or corrections_beside(scan), may_be_new=True)
        session = stack.enter_context(closing(Session(read_scan(scan), decisions, held)))
        token = secrets.token_urlsafe(32)
        server = wsgi.Server(("127.0.0.1", port), create_app(session, scan, token), numthreads=8)
        server.ConnectionClass = QuietConnection
        # An interrupt is not raised, since a second one could leave the server half stopped.
        signals: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, frame: signals.append(number))
        server.prepare()
        stack.callback(server.stop)
        loop = threading.Thread(target=server.serve, daemon=True)
        loop.start()
        # A browser sends what follows the # to no server.
        address = f"http://127.0.0.1:{server.bind_addr[1]}/#{token}"
        print(f"The review is at {address}")
        print(printable(f"  Decisions are kept in {decisions.path}"))
        print(printable(f"  Quarantined files go to {held.folder}"))
        print("Press Ctrl-C to stop.", flush=True)
        if not no_browser and (opener := open_in_browser(address)):
            stack.callback(opener.unlink, missing_ok=True)
        while loop.is_alive() and not signals:
            loop.join(0.2)
