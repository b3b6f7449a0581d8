"""Runs jobs once, in this thread and with no DBOS, for the GitHub Action."""

from datetime import datetime, timedelta

from bot.base.clock import Clock
from bot.base.queue import Job
from bot.worker.context import Context
from bot.worker.jobs import JOBS

LONGEST_WAIT = timedelta(minutes=2)


class InlineQueue:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._jobs: list[tuple[datetime, Job, str]] = []

    def enqueue(self, job: Job, repo: str, due_at: datetime | None = None) -> None:
        self._jobs.append((due_at or self._clock.now(), job, repo))

    def drain(self, context: Context, longest_wait: timedelta = LONGEST_WAIT) -> None:
        """Runs the queued jobs, and waits that long in all for delayed ones."""
        while self._jobs:
            due, job, repo = min(self._jobs, key=lambda entry: entry[0])
            wait = max(due - self._clock.now(), timedelta())
            if wait > longest_wait:
                return
            if wait:
                longest_wait -= wait
                self._clock.sleep(wait.total_seconds())
            now = self._clock.now()
            self._jobs = [entry for entry in self._jobs if entry[1:] != (job, repo) or entry[0] > max(now, due)]
            JOBS[job](context, repo)
