"""`edge-infer`'s start-up, and `edge-serve`'s latency, throughput, memory and idle CPU use."""

import http.client
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from benchmarks.contenders.worker import seconds
from benchmarks.measures import peak_megabytes, percentiles_ms, print_table

_BIN = Path(sys.executable).parent
_CLIENTS = 8
_IDLE_SECONDS = 10


def time_commands(files: list[Path], rounds: int) -> None:
    infer = partial(
        subprocess.run, [_BIN / "edge-infer", files[0]], capture_output=True, check=True
    )
    start_up = median(seconds(infer) for _ in range(rounds))
    rows = [("`edge-infer` on one file, start to exit, s", f"{start_up:.2f}")]

    command = [str(_BIN / "edge-serve"), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            port = int(re.findall(r":(\d+)/", server.stdout.readline())[0])
            rows += _load(server.pid, port, [file.read_bytes() for file in files] * rounds)
        finally:
            server.terminate()
            server.communicate()
    print_table(["Commands", ""], rows)


def _load(pid: int, port: int, bodies: list[bytes]) -> list[tuple[str, str]]:
    latencies = _post_all(port, bodies)
    with ThreadPoolExecutor(_CLIENTS) as pool:
        shares = [bodies[index::_CLIENTS] for index in range(_CLIENTS)]
        together = seconds(lambda: list(pool.map(partial(_post_all, port), shares)))
    time.sleep(1)
    idle = psutil.Process(pid).cpu_percent(_IDLE_SECONDS)
    return [
        ("`edge-serve`, one client: median, p95, p99 ms", ", ".join(percentiles_ms(latencies))),
        (f"`edge-serve`, {_CLIENTS} clients: pictures a second", f"{len(bodies) / together:.0f}"),
        ("`edge-serve`, peak MB", f"{peak_megabytes(pid):.0f}"),
        ("`edge-serve`, idle, % of a core", f"{idle:.1f}"),
    ]


def _post_all(port: int, bodies: list[bytes]) -> list[float]:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)

    def post(body: bytes) -> None:
        connection.request("POST", "/v1/classify", body)
        response = connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise RuntimeError(answer)

    return [seconds(partial(post, body)) for body in bodies]
