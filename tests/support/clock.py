from datetime import UTC, datetime, timedelta

from bot.base.clock import Clock


class FakeClock(Clock):
    """Stands still, but for sleeping, which takes no time."""

    def __init__(self):
        self.moment = datetime(2026, 3, 1, 12, tzinfo=UTC)
        self.slept = []

    def now(self):
        return self.moment

    def sleep(self, seconds):
        self.slept.append(seconds)
        self.advance(seconds=seconds)

    def advance(self, **span):
        self.moment += timedelta(**span)
