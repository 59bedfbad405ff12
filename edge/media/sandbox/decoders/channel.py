"""Messages between the program and a decoding process: JSON and raw bytes, and never a pickle."""

import json
import struct
from typing import IO, Any, NamedTuple

Facts = dict[str, Any]

_LENGTHS = struct.Struct(">IQ")


class Message(NamedTuple):
    facts: Facts
    payload: bytes = b""


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, facts: Facts, payload: bytes = b"") -> None:
        text = json.dumps(facts).encode()
        self._outgoing.writelines([_LENGTHS.pack(len(text), len(payload)), text, payload])
        self._outgoing.flush()

    def receive(self) -> Message:
        """Raises `EOFError` if the other side has gone."""
        text, payload = map(self._read, _LENGTHS.unpack(self._read(_LENGTHS.size)))
        return Message(json.loads(text), payload)

    def _read(self, count: int) -> bytes:
        if len(content := self._incoming.read(count)) < count:
            raise EOFError
        return content
