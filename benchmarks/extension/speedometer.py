"""What the extension costs web applications, by WebKit's Speedometer.

Each run has a newly started browser, and no other is open meanwhile.
"""

import json
import mimetypes
from functools import partial
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from queue import SimpleQueue
from statistics import mean
from typing import Any, NamedTuple
from urllib.parse import urlencode

import psutil
import typer

from benchmarks.extension.fresh_browsers import FreshBrowser, fresh_browser
from harness.firefox import FIREFOX
from harness.measures import print_table
from harness.programs import BIN, serving
from harness.site import Reply, Route, Site, web_site
from server.extension_folder import EXTENSION_FOLDER

_LONGEST_ITERATION_SECONDS = 600

# The page posts its result, because polling for it would take time from the suites.
_START = """() => {
  const client = window.benchmarkClient;
  const post = (result) => fetch("/result", { method: "POST", body: JSON.stringify(result) });
  client.handleError = (error) => post({ error: String(error) });
  client.didFinishLastIteration = (metrics) => post({
    score: metrics.Score.mean,
    milliseconds: Object.fromEntries(Object.values(metrics)
      .filter(({ parent, children }) => !parent && children.length)
      .map(({ name, mean }) => [name, mean])),
  });
  client.start();
}"""


class Run(NamedTuple):
    score: float
    milliseconds: dict[str, float]
    """By suite."""


def _file(path: Path, _: BaseHTTPRequestHandler) -> Reply:
    kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
    return Reply(path.read_bytes(), kind, {"Cache-Control": "max-age=3600"})


def _routes(checkout: Path) -> dict[str, Route]:
    files = (path for path in checkout.rglob("*") if path.is_file())
    by_name = {f"/{path.relative_to(checkout).as_posix()}": path for path in files}
    by_name |= {name.removesuffix("index.html"): path for name, path in by_name.items()}
    return {name: partial(_file, path) for name, path in by_name.items()}


def _check_arguments(checkout: Path, suites: list[str], firefox: bool) -> None:
    if not (checkout / "resources" / "benchmark-runner.mjs").is_file():
        raise typer.BadParameter(f"{checkout} is not a checkout of Speedometer 3 or later")
    # Speedometer answers a wrong name with a dialog, which nobody is there to close.
    sources = "".join(path.read_text("utf-8") for path in checkout.glob("*/*.mjs"))
    for name in suites:
        if f'name: "{name}"' not in sources:
            raise typer.BadParameter(f"there is no suite named {name}")
    if firefox and not FIREFOX:
        raise typer.BadParameter("Firefox is not on the PATH")


def _let_the_start_end() -> None:
    """A browser is busy for a while after it opens. So may the machine be, hence the limit."""
    for _ in range(10):
        if psutil.cpu_percent(interval=1) * (psutil.cpu_count() or 1) < 15:
            return


def _run(browser: FreshBrowser, site: Site, iterations: int, suites: list[str]) -> Run:
    results: SimpleQueue[Any] = SimpleQueue()

    def receive(request: BaseHTTPRequestHandler) -> Reply:
        results.put(json.loads(request.rfile.read(int(request.headers["Content-Length"]))))
        return Reply(b"", "text/plain")

    site.routes["/result"] = receive
    query = {"iterationCount": iterations, **({"suites": ",".join(suites)} if suites else {})}
    browser.tab.goto(f"{site.url}/index.html?{urlencode(query)}")
    _let_the_start_end()
    browser.tab.evaluate(_START)
    result = results.get(timeout=iterations * _LONGEST_ITERATION_SECONDS)
    if "error" in result:
        raise RuntimeError(f"Speedometer failed: {result['error']}")
    return Run(**result)


def _report(plain: list[Run], filtered: list[Run]) -> None:
    def row(name: str, without: list[float], with_it: list[float], digits: int) -> list[str]:
        ratios = [one / other for one, other in zip(with_it, without, strict=True)]
        return [
            name,
            *(f"{mean(values):.{digits}f}" for values in (without, with_it)),
            f"{mean(with_it) / mean(without):.2f}",
            f"{min(ratios):.2f} to {max(ratios):.2f}",
        ]

    def times(runs: list[Run], suite: str) -> list[float]:
        return [run.milliseconds[suite] for run in runs]

    columns = ["No extension", "With it", "Ratio", "Ratio by round"]
    print_table(
        ["Suite, mean ms", *columns],
        [row(name, times(plain, name), times(filtered, name), 1) for name in plain[0].milliseconds],
    )
    scores = [run.score for run in plain], [run.score for run in filtered]
    print_table(["Speedometer", *columns], [row("Score", *scores, 2)])


def compare(checkout: Path, rounds: int, iterations: int, suites: list[str], firefox: bool) -> None:
    _check_arguments(checkout, suites, firefox)
    runs: dict[Path | None, list[Run]] = {None: [], EXTENSION_FOLDER: []}
    with serving([BIN / "edge-serve"]) as server, web_site(_routes(checkout)) as site:
        address = f"http://127.0.0.1:{server.port}"
        for turn in range(rounds):
            # Each goes first in every other round, so that a steady drift cancels.
            for extension in list(runs)[:: -1 if turn % 2 else 1]:
                with fresh_browser(extension, firefox) as browser:
                    browser.check(site, address)
                    run = _run(browser, site, iterations, suites)
                    browser.check(site, address)
                runs[extension].append(run)
                way = "with the extension" if extension else "without"
                typer.echo(f"Round {turn + 1}, {way}: {run.score:.2f}", err=True)
    _report(runs[None], runs[EXTENSION_FOLDER])
