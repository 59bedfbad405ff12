"""`edge-serve`."""

import errno
import signal
import threading
import warnings
from pathlib import Path
from typing import Annotated

import typer
from flask import Flask

from edge import Classifier, EdgeVeilError
from edge.errors import GpuError
from edge.options import Options
from edge.parallel import usable_cores
from edge.terminal import App, with_options
from server import credentials
from server.app import create_app
from server.auth import is_loopback
from server.banner import DEFAULT_PORT, banner
from server.http import tls
from server.http.admission import DEFAULT_QUEUE, DEFAULT_SECONDS, Admission
from server.http.allocator import limit_arenas
from server.http.listening import Server

app = App()


@app.command()
@with_options(without=("explain",))
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = DEFAULT_PORT,
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs the next three options.")
    ] = "127.0.0.1",
    token_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Holds the token that clients must send.")
    ] = None,
    cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A certificate in PEM format, for https.")
    ] = None,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Its private key, not encrypted.")
    ] = None,
    queue: Annotated[
        int, typer.Option(metavar="N", min=0, help="Requests that may wait; the next gets 503.")
    ] = DEFAULT_QUEUE,
    timeout: Annotated[
        int, typer.Option(metavar="SECONDS", min=1, max=86400, help="The longest a request takes.")
    ] = DEFAULT_SECONDS,
    *,
    options: Options,
) -> None:
    """Serve verdicts to the browser extension and to other programs."""
    warnings.filterwarnings("ignore", module="PIL")  # Nothing about a picture is logged.
    limit_arenas(usable_cores())
    _require_protection(host, {"--token-file": token_file, "--cert": cert, "--key": key})
    token = None if token_file is None else credentials.read_token(token_file)
    adapter = _tls_adapter(cert, key)
    classifier = Classifier(options)
    classifier.warm_up()
    address = ("127.0.0.1" if host.lower() == "localhost" else host, port)
    failures: list[GpuError] = []
    admission = Admission(classifier.threads + queue, timeout)
    application = create_app(classifier, admission, token, failures.append)
    server = _listen(application, admission, *address, adapter)
    scheme = "http" if adapter is None else "https"
    host, port = server.bind_addr[:2]
    message = banner(classifier, scheme, host, port, token is not None)
    _serve_until_stopped(server, message, failures)


def _require_protection(host: str, files: dict[str, Path | None]) -> None:
    missing = [option for option, file in files.items() if file is None]
    if missing and not is_loopback(host):
        raise EdgeVeilError(
            f"--host {host} is not a loopback address, so it needs a token and TLS: add "
            f"{', '.join(missing)}. An SSH tunnel needs neither (see docs/server.md)"
        )


def _tls_adapter(cert: Path | None, key: Path | None) -> tls.Adapter | None:
    if cert is None and key is None:
        return None
    if cert is None or key is None:
        raise EdgeVeilError("--cert and --key go together: give both")
    credentials.check_certificate(cert, key)
    return tls.Adapter(str(cert), str(key))


def _listen(
    application: Flask, admission: Admission, host: str, port: int, adapter: tls.Adapter | None
) -> Server:
    server = (Server if adapter is None else tls.TlsServer)((host, port), application, admission)
    server.ssl_adapter = adapter
    try:
        server.prepare()
    except OSError as error:
        # Cheroot keeps only the text of the socket's error.
        if f"{errno.EADDRINUSE}]" in str(error):
            raise EdgeVeilError(
                f"port {port} is already in use. Stop the program that has it (another "
                "edge-serve?), or choose another with --port"
            ) from error
        raise EdgeVeilError(f"cannot listen on port {port} of {host}: {error}") from error
    return server


def _serve_until_stopped(server: Server, message: str, failures: list[GpuError]) -> None:
    """Serves from another thread, so that an interrupt never lands inside Cheroot's loop."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    loop = threading.Thread(target=server.serve, daemon=True)
    try:
        loop.start()
        print(message, flush=True)
        while loop.is_alive() and not failures:
            loop.join(server.drop_slow_clients())
        if failures:  # CUDA recovers only in a new process, which a service manager can start.
            raise failures[0]
        raise typer.Exit(2)
    except KeyboardInterrupt:
        print("\nStopped. The extension keeps new pictures covered until the server is back.")
    finally:
        server.stop()
