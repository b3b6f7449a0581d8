"""Acknowledging comes first: while webhooks pour in, this process's jobs take a step only now and then.

Jobs and requests share one interpreter, and on SQLite one write lock. A forge gives up on a slow reply; a job can wait.
"""

from collections import deque
from datetime import datetime, timedelta

from bot.base.clock import Clock

# 50 a second, which is more than one process can triage anyway.
WEBHOOKS_IN_A_RUSH, WINDOW = 20, timedelta(seconds=0.4)
LONGEST_PAUSE = timedelta(seconds=2)
# A triage may have to load a model, which is a far longer step.
LONGEST_PAUSE_BEFORE_TRIAGE = timedelta(minutes=1)


class Rush:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._latest: deque[datetime] = deque(maxlen=WEBHOOKS_IN_A_RUSH)

    def note_webhook(self) -> None:
        self._latest.append(self._clock.now())

    def give_way(self, longest: timedelta = LONGEST_PAUSE) -> None:
        for _ in range(longest // WINDOW):
            if len(self._latest) < WEBHOOKS_IN_A_RUSH or self._clock.now() - self._latest[0] >= WINDOW:
                return
            self._clock.sleep(WINDOW.total_seconds())
