"""The real queue, stepped by the test: jobs are stored and run by DBOS, but start only when the test says so.

Launching DBOS takes over a second, so all tests of a process share one launch, with its jobs in SQLite. Delays follow
the fake clock. `tests/faults` runs DBOS freely, with its own delays and schedules, on both databases.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from types import SimpleNamespace
from unittest.mock import patch

from dbos import DBOS
from sqlalchemy import make_url

from bot.base.clock import Clock
from bot.worker import dbos_queue
from bot.worker.jobs import run_job

NEVER = 86_400
LONGEST_JOB_SECONDS = 300


class SharedEngine:
    def __init__(self):
        self.queue, self.context = None, None
        self._stack, self._ended, self._errors = ExitStack(), Event(), []
        # DBOS refuses calls from a thread with an event loop, such as Playwright leaves in the tests' thread.
        self._thread = ThreadPoolExecutor(1)

    def serve(self, context):
        if self.queue is None:
            self._thread.submit(self._launch).result()
        self.context, self._stand_in.config = context, context.config

    def shut_down(self):
        """For a test that launches DBOS itself, as a process holds only one."""
        self._thread.submit(self._stack.close).result()
        self.queue = None

    def waiting(self):
        return self.queue.jobs(status=["ENQUEUED", "PENDING"])

    def run(self, job):
        """Runs it, and other repositories' first jobs of its kind. An error that a job lets escape fails the test."""
        self._ended.clear()
        for waited in range(LONGEST_JOB_SECONDS):
            # A queue that runs one job at a time misses a call that comes before the last has given up its place.
            if not waited or self.queue.jobs(status="ENQUEUED", workflow_ids=[job.workflow_id]):
                self._thread.submit(DBOS.wake_queue, job.queue_name).result()
            if self._ended.wait(1):
                break
        assert self._ended.is_set(), f"{job.workflow_id} did not end"
        time.sleep(0.003)
        while self.queue.jobs(status="PENDING", limit=1):
            time.sleep(0.01)
        if self._errors:
            error, self._errors = self._errors[0], []
            raise error

    def _launch(self):
        database = SimpleNamespace(is_sqlite=True, engine=SimpleNamespace(url=make_url("sqlite://")))
        home = SimpleNamespace(home=Path(self._stack.enter_context(TemporaryDirectory())))
        self._stand_in = SimpleNamespace(database=database, environment=home, clock=Clock())
        changes = {"POLL_SECONDS": dict.fromkeys(dbos_queue.POLL_SECONDS, NEVER), "SECONDS_TO_FINISH": 0}
        self._stack.enter_context(patch.multiple(dbos_queue, run_job=self._run_watched, **changes))
        self.queue = dbos_queue.DurableQueue()
        self._stack.enter_context(self.queue.launched(self._stand_in, "tests"))

    def _run_watched(self, _stand_in, job, name):
        try:
            run_job(self.context, job, name)
        except BaseException as error:
            self._errors.append(error)
        self._ended.set()


ENGINE = SharedEngine()


class SteppedQueue:
    def __init__(self, clock):
        self._clock, self._delayed = clock, set()

    @contextmanager
    def serving(self, context):
        ENGINE.serve(context)
        try:
            yield
        finally:
            if ENGINE.queue:
                ENGINE.queue.client.delete_workflows([job.workflow_id for job in ENGINE.queue.jobs()])

    def enqueue(self, job, repo, due_at=None):
        if due_at:
            self._delayed.add((due_at, job, repo))
        else:
            ENGINE.queue.enqueue(job, repo)

    def work(self, longest_wait):
        """Runs jobs, oldest first, until none is left or the clock would have to move further than that."""
        while True:
            for due in sorted(entry for entry in self._delayed if entry[0] <= self._clock.now()):
                self._delayed.remove(due)
                self.enqueue(*due[1:])
            if waiting := ENGINE.waiting():
                ENGINE.run(waiting[0])
                continue
            if not self._delayed or (wait := min(self._delayed)[0] - self._clock.now()) > longest_wait:
                return
            longest_wait -= wait
            self._clock.sleep(max(wait.total_seconds(), 0))
