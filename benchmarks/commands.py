"""`edge-infer`'s start-up, and `edge-serve`'s latency and memory."""

import http.client
import subprocess
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.contenders.worker import seconds
from edge import Classifier
from harness.measures import peak_megabytes, percentiles_ms, print_table
from harness.programs import BIN, serving


def time_commands(files: list[Path], rounds: int) -> None:
    infer = partial(subprocess.run, [BIN / "edge-infer", files[0]], capture_output=True, check=True)
    start_up = median(seconds(infer) for _ in range(rounds))
    rows = [("`edge-infer` on one file, start to exit, s", f"{start_up:.2f}")]

    with serving([BIN / "edge-serve"]) as server:
        rows += _load(server.pid, server.port, [file.read_bytes() for file in files] * rounds)
    print_table(["Commands", ""], rows)


def _load(pid: int, port: int, bodies: list[bytes]) -> list[tuple[str, str]]:
    """The server and the API take turns on each picture."""
    connection, classifier = http.client.HTTPConnection("127.0.0.1", port, timeout=60), Classifier()
    classifier.warm_up()

    def post(body: bytes) -> None:
        connection.request("POST", "/v1/classify", body)
        response = connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise RuntimeError(answer)

    served, direct = zip(
        *(
            (seconds(partial(post, one)), seconds(partial(classifier.classify, one)))
            for one in bodies
        ),
        strict=True,
    )
    return [
        ("`edge-serve`, one client: median, p95, p99 ms", ", ".join(percentiles_ms(served))),
        ("`classify` on the same bytes", ", ".join(percentiles_ms(direct))),
        ("`edge-serve`, peak MB", f"{peak_megabytes(pid):.0f}"),
    ]
