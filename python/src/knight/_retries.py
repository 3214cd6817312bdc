"""Which server to try after a failure, when, and for how long."""

import math
import random
import time
from collections import deque

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 1.0


class Retries:
    """The attempts that follow a first failure, whose clock starts when this is made.

    The clock only decides whether another attempt starts, so one that is working runs on.
    """

    def __init__(self, servers: int, first_failed: int, retry_for: float) -> None:
        self._give_up_at = time.monotonic() + retry_for
        self._untried = deque((first_failed + i) % servers for i in range(1, servers))
        self._pauses = [_FIRST_PAUSE] * servers
        self._ready_at = [math.inf] * servers

    def after_failure(self, server: int, asked_delay: float) -> tuple[int, float] | None:
        """The next server and the seconds to wait for it, or None to give up."""
        now = time.monotonic()
        pause = self._pauses[server]
        self._pauses[server] = min(2 * pause, _LONGEST_PAUSE)
        backed_off = min(now + random.uniform(pause / 2, pause), self._give_up_at)
        self._ready_at[server] = max(backed_off, now + asked_delay)

        # However slowly the others failed, each server gets one turn.
        if self._untried:
            return self._untried.popleft(), 0.0
        ready_at = min(self._ready_at)
        if now >= self._give_up_at or ready_at > self._give_up_at:
            return None
        return self._ready_at.index(ready_at), max(0.0, ready_at - now)
