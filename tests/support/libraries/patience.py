"""Waiting for the verdicts on pictures off the screen, of which a page gives no sign."""

import time
from contextlib import suppress
from functools import partial


def after_a_while(attempt):
    """Calls `attempt(wait, turn)`, with ever longer waits, until it raises no AssertionError.

    Each attempt must use pictures of its own, or it would gain from what the last one brought into
    view. `turn` counts from 0.
    """
    *earlier, last = (partial(time.sleep, seconds) for seconds in (0.5, 2, 8))
    for turn, wait in enumerate(earlier):
        with suppress(AssertionError):
            return attempt(wait, turn)
    return attempt(last, len(earlier))
