"""Closing a connection whose client has gone."""

from cheroot.server import HTTPConnection


class QuietConnection(HTTPConnection):
    def close(self) -> None:
        """What was never sent is dropped. Python would try it again later, and log a traceback."""
        self.wfile.raw.close()
        super().close()
