"""The server under load, on loopback and on Linux: python -m benchmarks.load PHOTOS"""

import http.client
import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import psutil
import typer

from harness.measures import peak_megabytes, percentiles_ms, photos_in, print_table
from harness.mixture import mixture
from harness.programs import BIN, Server, scan, serving

_PARTS = 10
_SCANNED_COPIES = 3
_IDLE_SECONDS = 20
_BOUNDARY = "7d1f0c6e52b94a38"
_FORM_HEAD = (
    f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="a"; filename="b"\r\n\r\n'.encode()
)
_FORM_TAIL = f"\r\n--{_BOUNDARY}--\r\n".encode()


class _Load:
    """Of 50 requests, one asks for the health, two are batches, one is chunked, five are forms."""

    def __init__(self, server: Server, files: list[bytes]) -> None:
        self._server, self._files = server, files
        self._process = psutil.Process(server.pid)
        self.statuses: list[int | str] = []
        self.latencies: list[float] = []
        self.megabytes: list[float] = []
        self.pictures: list[int] = []

    def client(self, numbers: Iterator[int]) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", self._server.port, timeout=120)
        for number in numbers:
            start = time.perf_counter()
            try:
                self._send(connection, number)
                response = connection.getresponse()
                json.load(response)
                self.statuses.append(response.status)
            except (OSError, ValueError, http.client.HTTPException) as error:
                self.statuses.append(type(error).__name__)
                connection.close()
            self.latencies.append(time.perf_counter() - start)
            if number % 20 == 0:
                connection.close()  # The next request opens a new one.
                self.megabytes.append(self._process.memory_info().rss / 1e6)

    def _send(self, connection: http.client.HTTPConnection, number: int) -> None:
        # Each round of the files is shifted, so that no file is always sent in the same way.
        index, kind = number + number // len(self._files), number % 50
        file, other = (self._files[i % len(self._files)] for i in (index, index + 1))
        if kind == 0:
            connection.request("GET", "/v1/health")
        elif kind < 3:
            connection.request("POST", f"/v1/batch?lengths={len(file)},{len(other)}", file + other)
        elif kind >= 45:
            headers = {"Content-Type": f"multipart/form-data; boundary={_BOUNDARY}"}
            connection.request("POST", "/v1/classify", _FORM_HEAD + file + _FORM_TAIL, headers)
        else:
            connection.request("POST", "/v1/classify", iter([file]) if kind == 3 else file)
        self.pictures.append(0 if kind == 0 else 2 if kind < 3 else 1)


def main(photos: list[Path], requests: int = 50_000, clients: int = 32) -> None:
    """After each tenth of the requests, edge-infer has a turn at the same files."""
    files = mixture(photos_in(photos))
    statuses: Counter[int | str] = Counter()
    latencies, levels, served, scanned = [], [], [], []
    with tempfile.TemporaryDirectory() as folder, serving([BIN / "edge-serve"]) as server:
        for index, file in enumerate(files):
            Path(folder, f"{index:03}").write_bytes(file)
        for _ in range(_PARTS):
            load, numbers = _Load(server, files), iter(range(requests // _PARTS))
            start = time.perf_counter()
            with ThreadPoolExecutor(clients) as pool:
                list(pool.map(load.client, [numbers] * clients))
            served.append(sum(load.pictures) / (time.perf_counter() - start))
            statuses.update(load.statuses)
            latencies += load.latencies
            levels.append(median(load.megabytes[len(load.megabytes) // 2 :]))
            done = scan(*[folder] * _SCANNED_COPIES, files=_SCANNED_COPIES * len(files))
            scanned.append(1 / done.seconds_per_file)
        process = psutil.Process(server.pid)
        before = sum(process.cpu_times()[:2])
        time.sleep(_IDLE_SECONDS)
        idle = (sum(process.cpu_times()[:2]) - before) / _IDLE_SECONDS
        peak = peak_megabytes(server.pid)

    ratios = [ours / theirs for ours, theirs in zip(served, scanned, strict=True)]
    rows = [
        ("Answers", ", ".join(f"{count:,} x {status}" for status, count in statuses.most_common())),
        ("Milliseconds to an answer: median, p95, p99", ", ".join(percentiles_ms(latencies))),
        ("MB after each tenth", ", ".join(f"{level:.0f}" for level in levels)),
        ("The highest of those over the first", f"{max(levels) / levels[0]:.2f}"),
        ("Peak MB", f"{peak:.0f}"),
        ("Pictures a second: server, `edge-infer`", f"{median(served):.0f}, {median(scanned):.0f}"),
        ("Their ratio: median, lowest", f"{median(ratios):.2f}, {min(ratios):.2f}"),
        ("Idle, % of a core", f"{100 * idle:.2f}"),
    ]
    print_table([f"{statuses.total():,} requests from {clients} clients", ""], rows)


if __name__ == "__main__":
    typer.run(main)
