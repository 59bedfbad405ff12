"""Lifting Pillow's limit on pixels in one thread, since its setting is global.

From 13.1 it checks a JPEG's header, and would warn of a phone's photo or refuse it.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image


class _Limit(threading.local):
    is_lifted = False


_limit = _Limit()
_check = Image._decompression_bomb_check


def _check_unless_lifted(size: tuple[int, int], *others: bool, **named: bool) -> None:
    if not _limit.is_lifted:
        _check(size, *others, **named)


Image._decompression_bomb_check = _check_unless_lifted


@contextmanager
def without_pillows_limit() -> Iterator[None]:
    """The caller must check the size before any pixel is decoded."""
    _limit.is_lifted = True
    try:
        yield
    finally:
        _limit.is_lifted = False
