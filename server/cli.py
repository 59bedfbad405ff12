"""`edge-serve`."""

import errno
import signal
import socket
import threading
import warnings
from typing import Annotated

import typer
from cheroot import wsgi

from edge import Classifier, EdgeVeilError
from edge.cli import options
from server.app import create_app
from server.extension_folder import EXTENSION_FOLDER
from server.guards import is_loopback

DEFAULT_PORT = 8477

app = options.new_app()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = DEFAULT_PORT,
    host: Annotated[str, typer.Option(help="A loopback address.")] = "127.0.0.1",
    model: options.ModelOption = None,
    precision: options.PrecisionOption = "auto",
    strictness: options.StrictnessOption = "balanced",
    threshold: options.ThresholdOption = None,
    weights: options.WeightsOption = None,
    threads: options.ThreadsOption = None,
) -> None:
    """Serve verdicts to the browser extension and to programs on this machine."""
    warnings.filterwarnings("ignore", module="PIL")  # Nothing about a picture is logged.
    with options.exit_on_error():
        if not is_loopback(host):
            raise EdgeVeilError(
                f"--host {host} is not a loopback address, and pictures would cross the network "
                "unprotected. To serve another machine, use an SSH tunnel"
            )
        classifier = Classifier(
            model,
            precision=precision,
            strictness=strictness,
            threshold=threshold,
            weights=weights,
            threads=threads,
        )
        classifier.warm_up()
        server = _listen(classifier, "127.0.0.1" if host.lower() == "localhost" else host, port)
    _serve_until_stopped(server, _greeting(classifier, *server.bind_addr[:2]))


def _listen(classifier: Classifier, host: str, port: int) -> wsgi.Server:
    server = wsgi.Server(
        (host, port),
        create_app(classifier),
        numthreads=max(10, 2 * classifier.threads),
        request_queue_size=socket.SOMAXCONN,
        shutdown_timeout=2,
    )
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


def _greeting(classifier: Classifier, host: str, port: int) -> str:
    description = classifier.description
    lines = [
        f"EdgeVeil is ready at http://{f'[{host}]' if ':' in host else host}:{port}/",
        f"  {description.name}, {description.precision}, {classifier.policy.strictness} "
        f"(explicit above {classifier.policy.explicit_threshold})",
        "",
        "To blur pictures in Chrome, Chromium or Edge:",
        "  1. Open chrome://extensions and switch on Developer mode.",
        "  2. Press Load unpacked, and choose this folder:",
        f"     {EXTENSION_FOLDER}",
    ]
    if port != DEFAULT_PORT:
        lines.append(f"  3. Click the extension's icon, and set the port to {port}.")
    return "\n".join([*lines, "", "Press Ctrl-C to stop."])


def _serve_until_stopped(server: wsgi.Server, greeting: str) -> None:
    """Serves from another thread, so that an interrupt never lands inside Cheroot's loop."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    loop = threading.Thread(target=server.serve, daemon=True)
    try:
        loop.start()
        print(greeting, flush=True)
        while loop.is_alive():
            loop.join(1)  # Windows delivers Ctrl-C only between waits.
        raise typer.Exit(2)
    except KeyboardInterrupt:
        print("\nStopped. The extension keeps new pictures covered until the server is back.")
    finally:
        server.stop()
