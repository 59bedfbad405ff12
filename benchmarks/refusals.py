"""How soon oversized input is refused within 1 GB, on Linux: python -m benchmarks.refusals"""

import http.client
import json
import time

import typer

from harness.measures import peak_megabytes, print_table
from harness.oversized import oversized
from harness.programs import serving, within_1_gb
from server.routes.uploads import MAX_BYTES

_LIMIT_SECONDS = 1


def main() -> None:
    """Exits with 1 unless each is refused for the right cause, and in time."""
    too_long = bytes(MAX_BYTES + 1)
    bodies: dict[str, tuple[bytes | list[bytes], str]] = {
        **oversized(),
        "Body over the limit": (too_long, "larger than the limit"),
        "The same, chunked": ([too_long], "larger than the limit"),
    }
    rows, passed = [], True
    with serving(within_1_gb("edge-serve")) as server:
        for name, (body, cause) in bodies.items():
            connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
            start = time.perf_counter()
            connection.request("POST", "/v1/classify", body)
            response = connection.getresponse()
            error = json.load(response).get("error", "")
            seconds = time.perf_counter() - start
            passed &= cause in error and seconds < _LIMIT_SECONDS
            rows.append([name, response.status, f"{1000 * seconds:.0f}", error])
        print_table(["Input", "Status", "Milliseconds", "Error"], rows)
        print(f"\nPeak memory: {peak_megabytes(server.pid):.0f} MB")
    raise typer.Exit(not passed)


if __name__ == "__main__":
    typer.run(main)
