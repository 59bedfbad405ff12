"""`edge-serve`."""

import os
import signal
import threading
import warnings
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from edge import Classifier
from edge.errors import GpuError
from edge.options import Options
from edge.parallel import usable_cores
from edge.terminal import App, say, with_options
from server import login
from server.admission import DEFAULT_QUEUE, DEFAULT_SECONDS, Admission
from server.allocator import limit_arenas
from server.app import create_app
from server.banner import DEFAULT_PORT, banner
from server.endpoint import Endpoint
from server.http.listening import Server

app = App()


class _Command(TyperCommand):
    def __init__(self, *arguments: Any, **settings: Any) -> None:  # noqa: ANN401
        super().__init__(*arguments, **settings)
        for option in self.params:
            if option.name != "at_login":
                option.envvar = "EDGEVEIL_" + option.opts[0][2:].replace("-", "_").upper()
                vars(option)["show_envvar"] = False


@app.command(
    cls=_Command,
    epilog="Each option but --at-login can be set in the environment, as in EDGEVEIL_TOKEN_FILE.",
)
@with_options(without=("explain",))
def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = DEFAULT_PORT,
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs a token, and TLS or a proxy.")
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
    behind_proxy: Annotated[
        bool, typer.Option("--behind-proxy", help="On a private network, take a token without TLS.")
    ] = False,
    log_requests: Annotated[
        bool, typer.Option("--log-requests", help="Log routes and times, but no verdicts.")
    ] = False,
    at_login: Annotated[
        Literal["on", "off"] | None,
        typer.Option(help="Start it now and at every login, with these options; or no longer."),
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
    if at_login == "off":
        print(login.switch_off())
        return
    _warn_of_unknown_variables(context)
    warnings.filterwarnings("ignore", module="PIL")  # Nothing about a picture is logged.
    limit_arenas(usable_cores())
    endpoint = Endpoint(host, port, token_file, cert, key, behind_proxy)
    classifier, needs_token = Classifier(options), token_file is not None
    if at_login:  # The model has been fetched here, where npm is on the PATH.
        news = login.switch_on(endpoint, _given_options(context))
        print(banner(classifier, endpoint.scheme, *endpoint.address, needs_token), news, sep="\n\n")
        return
    classifier.warm_up()
    failures: list[GpuError] = []
    admission = Admission(classifier.threads + queue, timeout)
    application = create_app(
        classifier,
        endpoint.token,
        behind_proxy=behind_proxy,
        log_requests=log_requests,
        admission=admission,
        on_gpu_failure=failures.append,
    )
    server = endpoint.listen(application, admission)
    host, port = server.bind_addr[:2]
    message = banner(classifier, endpoint.scheme, host, port, needs_token)
    _serve_until_stopped(server, f"{message}\n\nPress Ctrl-C to stop.", failures)


def _warn_of_unknown_variables(context: typer.Context) -> None:
    """A misspelt one would otherwise leave the server laxer, or open, without a word."""
    known = {"EDGEVEIL_CACHE", "EDGEVEIL_DATA", *(str(o.envvar) for o in context.command.params)}
    for name in sorted(os.environ.keys() - known):
        if name.startswith("EDGEVEIL_"):
            say(f"warning: {name} is not an option of edge-serve, and is ignored")


def _given_options(context: typer.Context) -> list[str]:
    """On the command line or in the environment, as words that work from any folder."""
    words = []
    for option in context.command.params:
        value = context.params.get(str(option.name), option.default)
        # The weights are in the cache by now, and their file may be deleted.
        if option.name in ("at_login", "weights") or value in (None, option.default):
            continue
        if option.metavar == "FILE":
            value = os.path.abspath(value)
        words.append(option.opts[0] if value is True else f"{option.opts[0]}={value}")
    return words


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
