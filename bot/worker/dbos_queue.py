"""The job engine: queues, delays, retries and schedules. Everything about DBOS is in this module."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import partial
from threading import Timer
from typing import Any
from uuid import uuid4

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions, WorkflowStatus

from bot.base.clock import StoppingError
from bot.base.queue import Job
from bot.store.database import JOBS_FILE
from bot.store.set_aside import DATABASE_OUTAGE
from bot.worker.context import Context
from bot.worker.heartbeat import Heartbeat
from bot.worker.jobs import run_job
from bot.worker.schedules import schedules, start_up, sync_everything

log = logging.getLogger(__name__)
# By default DBOS derives this from the code, and an upgrade would strand the queued jobs.
APPLICATION_VERSION = "1"
# Each kind of job has a queue. Polling is most of an idle service's CPU time, and a process's own requests wake the
# queue at once.
POLL_SECONDS = {"events": 2, "actions": 3, "refresh": 10, "train": 10, "embed": 10, "citations": 60, "discover": 10}
POLL_SECONDS |= {"poll": 10, "attachments": 3, "old_attachments": 30}
# A training takes a core and much memory. Other jobs mostly wait for the forge.
REPOS_AT_ONCE, TRAININGS_AT_ONCE = 32, 1
SECONDS_TO_FINISH = 10
# These queues fill up, and the next job should not wait for the next poll. A job gives up its place just after it ends.
WOKEN_AFTER_A_JOB, SECONDS_TO_GIVE_UP_PLACE = ("refresh", "train", "embed"), 0.3
UNFINISHED = ["DELAYED", "ENQUEUED", "PENDING"]
FINISHED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class DurableQueue:
    client: DBOSClient
    _takes_jobs = False

    def enqueue(self, job: Job, repo: str, due_at: datetime | None = None) -> None:
        """Adds no job if one already waits that starts in time, so a burst of webhooks needs only a few."""
        options: EnqueueOptions = {"workflow_name": "job", "queue_name": job, "queue_partition_key": repo}
        options |= {"workflow_id": f"{job} {repo} {uuid4()}", "app_version": APPLICATION_VERSION}
        if due_at:
            options["delay_seconds"] = max((due_at - datetime.now(UTC)).total_seconds(), 0)
        try:
            known = self.jobs(status=UNFINISHED, workflow_id_prefix=f"{job} {repo} ")
            if not any(_starts_by(other, due_at) for other in known):
                self.client.enqueue(options, job, repo)
        except DATABASE_OUTAGE as error:
            log.warning("A job could not be queued, and is left to the next sweep: %s", type(error).__name__)
            return
        if self._takes_jobs and not any(other.status == "PENDING" for other in known):
            DBOS.wake_queue(job)

    def jobs(self, **filters: Any) -> list[WorkflowStatus]:
        return self.client.list_workflows(load_input=False, load_output=False, **filters)

    @contextmanager
    def running(self, context: Context, *, takes_jobs: bool = True) -> Iterator[None]:
        """Runs jobs and schedules in the background, or without `takes_jobs` only lets jobs be queued."""
        if not takes_jobs:
            with self.launched(context, "web", listens=False):
                yield
            return
        with Heartbeat(context.database, context.clock).beating() as heart, self.launched(context, heart.worker):
            self._takes_jobs, heart.take_over = True, lambda dead: DBOS.recover_workflows([dead])
            self._apply_schedules(context)
            heart.after_outage = partial(sync_everything, context)
            start_up(context)
            yield

    @contextmanager
    def launched(self, context: Context, worker: str, *, listens: bool = True) -> Iterator[None]:
        database: dict[str, Any] = {"system_database_url": _url(context), "serializer": DBOSPortableJSONSerializer()}
        identity = {"name": "dejabug", "application_version": APPLICATION_VERSION, "executor_id": worker}
        config: Any = {"sys_db_pool_size": 5, "log_level": "ERROR"} | identity | database
        DBOS(config=config)
        # A client can queue from inside a job, and does not make a webhook wait for a database that is down.
        self.client = DBOSClient(application_name="dejabug", lazy=True, retry_connection_errors=False, **database)
        self._register_workflows(context)
        if not listens:
            DBOS.listen_queues([])
        try:
            DBOS.launch()
            for name, seconds in POLL_SECONDS.items():
                DBOS.register_queue(
                    name,
                    partition_concurrency=1,
                    worker_concurrency=TRAININGS_AT_ONCE
                    if name in ("train", "embed", "old_attachments")
                    else REPOS_AT_ONCE,
                    polling_interval_sec=seconds,
                    on_conflict="always_update",
                )
            yield
        finally:
            self._takes_jobs = False
            context.clock.stopping.set()
            DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=SECONDS_TO_FINISH)
            self.client.destroy()

    def _register_workflows(self, context: Context) -> None:
        """Queued jobs refer to these names and arguments, so they must not change."""

        @DBOS.workflow(name="job")
        def run_queued(job: Job, repo: str) -> None:
            attempt(partial(run_job, context, job, repo))
            if job in WOKEN_AFTER_A_JOB:
                Timer(SECONDS_TO_GIVE_UP_PLACE, lambda: self._takes_jobs and DBOS.wake_queue(job)).start()

        @DBOS.workflow(name="sweep")
        def run_scheduled(scheduled_at: datetime, name: str) -> None:
            if schedule := schedules(context).get(name):
                attempt(schedule.run)
            attempt(
                lambda: self.client.delete_workflows([j.workflow_id for j in self.jobs(status=FINISHED, limit=5000)])
            )

        # DBOS sleeps between these tries, so longer waits, as for a forge, are delayed jobs.
        @DBOS.step(retries_allowed=True, max_attempts=4)
        def attempt(work: Callable[[], None]) -> None:
            try:
                work()
            except StoppingError:
                pass
            except DATABASE_OUTAGE as error:
                log.warning("The database failed, and the job is tried again: %s", getattr(error, "orig", error))
                raise
            except Exception:
                log.exception("A job failed. The next sweep takes its work up again.")

        self._run_scheduled = run_scheduled

    def _apply_schedules(self, context: Context) -> None:
        wanted = schedules(context)
        for name in {stored["schedule_name"] for stored in DBOS.list_schedules()} - wanted.keys():
            DBOS.delete_schedule(name)
        common: Any = {"workflow_fn": self._run_scheduled}
        DBOS.apply_schedules(
            [
                common | {"schedule_name": name, "context": name, "schedule": cron, "automatic_backfill": catches_up}
                for name, (cron, _, catches_up) in wanted.items()
            ]
        )


def _starts_by(job: WorkflowStatus, due_at: datetime | None) -> bool:
    if job.status == "DELAYED" and due_at:
        # With some slack, as DBOS reads its own clock to work out when a delay ends.
        return (job.delay_until_epoch_ms or 0) / 1000 <= due_at.timestamp() + 0.5
    return job.status == "ENQUEUED"


def _url(context: Context) -> str:
    url = context.database.engine.url
    if context.database.is_sqlite:
        # A file of its own, so that polling for jobs never waits for a sync's writes.
        path = context.environment.home / JOBS_FILE
        with closing(sqlite3.connect(path, timeout=30)) as file:
            file.execute("PRAGMA journal_mode=WAL")
        url = url.set(database=str(path))
    return url.render_as_string(hide_password=False)
