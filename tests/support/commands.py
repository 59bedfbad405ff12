"""The installed commands, run as a user runs them."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "stored" / "0.6.0"


def run(command, *arguments, env=None, folder=BIN, **options):
    options.setdefault("text", "input" not in options)
    options.setdefault("timeout", 180)
    return subprocess.run(
        [folder / command, *map(str, arguments)],
        env=os.environ | (env or {}),
        capture_output=True,
        **options,
    )


class Server:
    def __init__(self, *arguments, port=0, folder=BIN, cwd=None, env=None):
        self.process = subprocess.Popen(
            [folder / "edge-serve", "--port", str(port), *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=cwd,
            env=os.environ | (env or {}),
            # A shell's background jobs inherit an ignored Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.banner = ""
        while "Ctrl-C" not in self.banner:
            line = self.process.stdout.readline()
            assert line, self.process.stderr.read()
            self.banner += line
        url, port = re.search(r"(https?://.+:(\d+))/", self.banner).groups()
        self.url = url.replace("//0.0.0.0:", "//127.0.0.1:")
        self.port = int(port)

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        return self.process.communicate(timeout=30)


@contextmanager
def serving(*arguments, **options):
    server = Server(*arguments, **options)
    try:
        yield server
    finally:
        if server.process.returncode is None:
            server.stop()


def torchrun(*arguments):
    """Two processes, which talk over loopback."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = ("--nproc-per-node", 2, "--master-addr", "127.0.0.1", "--master-port", port)
    loopback = {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    return run("torchrun", *launch, *arguments, env=loopback, cwd=ROOT)
