"""Live streams on loopback, sent in real time as a camera sends them."""

import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from typing import IO, Any, cast

import av

CAMERA = {"preset": "ultrafast", "tune": "zerolatency", "crf": "23", "x264-params": "keyint=15"}
"""Options for `libx264`."""


@dataclass
class Camera:
    """It plays a video file, `loops` times for each client."""

    clip: bytes
    loops: int = 1
    format: str = "mpegts"
    starts: list[float] = field(default_factory=list)
    """When each loop's first frame was due, by `time.time`."""
    logins: list[str | None] = field(default_factory=list)
    stop: threading.Event = field(default_factory=threading.Event)

    def play(self, target: str | IO[bytes]) -> None:
        options = {"flush_packets": "1", "max_delay": "0"}
        options |= {"rtsp_transport": "tcp"} if self.format == "rtsp" else {}
        with (
            suppress(OSError, av.FFmpegError),
            av.open(BytesIO(self.clip), "r") as source,
            av.open(target, "w", self.format, container_options=options) as output,
        ):
            track = source.streams.video[0]
            copy, tick = output.add_stream_from_template(track), track.time_base or 1
            length, began = track.duration or 0, time.time()
            for loop in range(self.loops):
                self.starts.append(began + float(loop * length * tick))
                source.seek(0)
                for packet in source.demux(track):
                    if packet.pts is None:
                        continue
                    packet.pts = packet.dts = packet.pts + loop * length
                    if self.stop.wait(began + float(packet.pts * tick) - time.time()):
                        return
                    packet.stream = copy
                    output.mux_one(packet)


@contextmanager
def over_http(camera: Camera, needs_login: bool = False) -> Iterator[str]:
    """Gives the host and port."""

    class Handler(BaseHTTPRequestHandler):
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            camera.logins.append(login := self.headers["Authorization"])
            is_refused = needs_login and not login
            self.send_response(401 if is_refused else 200)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()
            if not is_refused:
                camera.play(cast(IO[bytes], self.wfile))

        def log_message(self, *arguments: Any) -> None:  # noqa: ANN401
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
        _running(camera, lambda: server.serve_forever(0.05)),
    ):
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def over_rtsp(camera: Camera, user: str, password: str) -> Iterator[str]:
    """Through MediaMTX, which must be on the PATH. Gives the host, port and path."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = f"""{{rtspAddress: "127.0.0.1:{port}", rtspTransports: [tcp], rtmp: no, hls: no,
      webrtc: no, srt: no, paths: {{camera: {{}}}}, authInternalUsers: [
        {{user: any, permissions: [{{action: publish}}]}},
        {{user: "{user}", pass: "{password}", permissions: [{{action: read}}]}}]}}"""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "settings.yml")).write_text(settings)
        with subprocess.Popen(["mediamtx", file], stdout=subprocess.PIPE, cwd=folder) as server:
            try:
                _wait_for(server, b"[RTSP]")
                camera.format, address = "rtsp", f"127.0.0.1:{port}/camera"
                with _running(camera, lambda: camera.play(f"rtsp://{address}")):
                    _wait_for(server, b"is publishing")
                    yield address
            finally:
                server.kill()


def _wait_for(server: "subprocess.Popen[bytes]", words: bytes) -> None:
    said = []
    for line in server.stdout or ():
        if words in line:
            return
        said.append(line)
    raise RuntimeError(f"MediaMTX has ended: {said}")


@contextmanager
def _running(camera: Camera, work: Callable[[], None]) -> Iterator[None]:
    threading.Thread(target=work, daemon=True).start()
    try:
        yield
    finally:
        camera.stop.set()
