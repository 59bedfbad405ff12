"""Starting a private Ray instance, or joining a cluster, with nothing reported to anyone."""

import logging
import os
import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.util import find_spec
from typing import TextIO, cast
from unittest.mock import patch

from edge.errors import EdgeVeilError, one_line
from edge.installation import install_command
from edge.parallel import usable_cores

LOCAL = "local"
# Only paths and records pass through it. Ray would reserve 30% of the machine's memory.
_OBJECT_STORE_BYTES = 256 << 20


@contextmanager
def connected(address: str) -> Iterator[None]:
    if not find_spec("ray"):
        raise EdgeVeilError(f"--ray needs an extra: {install_command('ray')}")
    if address.startswith("ray://"):
        raise EdgeVeilError("Ray Data does not run over ray://. Use a node of the cluster")
    # Ray reads these as it is imported, and its processes inherit them.
    os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_DISABLE_PROGRESS_BARS": "1"}
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # It logs to the terminal.
    if address == LOCAL:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Loopback only, on Linux too.
        # Whoever can reach Ray can run code as its owner, and loopback is open to every user.
        os.environ.setdefault("RAY_AUTH_MODE", "token")
        os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    import ray

    try:
        with _without_stderr():  # It would say that its log level has been set.
            if address == LOCAL:
                _start_local()
            else:
                ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise EdgeVeilError(f"cannot use Ray at {address}: {one_line(error)}") from error
    with redirect_stdout(cast(TextIO, _RecordsOnly(sys.stdout))):
        try:
            yield
        finally:
            with redirect_stdout(sys.stderr):  # Ray prints its buffered logs here.
                ray.shutdown()


class _RecordsOnly:
    """Sends what Ray's threads print, such as a lost worker, to standard error."""

    def __init__(self, output: TextIO) -> None:
        self._output, self._scan = output, threading.get_ident()

    def __getattr__(self, name: str) -> object:
        return getattr(self._output if threading.get_ident() == self._scan else sys.stderr, name)


def _start_local() -> None:
    import ray

    # Even with the dashboard and usage reporting off, this process would ask three clouds'
    # metadata addresses where it is running. Ray has no option to leave it out.
    with patch("ray._private.node.Node.start_api_server"):
        ray.init(
            LOCAL,
            num_cpus=usable_cores(),
            object_store_memory=_OBJECT_STORE_BYTES,
            include_dashboard=False,
            logging_level=logging.CRITICAL,
            log_to_driver=False,
        )


@contextmanager
def _without_stderr() -> Iterator[None]:
    kept = os.dup(2)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
