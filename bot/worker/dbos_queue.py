"""The durable queue. Everything about DBOS is in this module."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from dbos import DBOS, DBOSPortableJSONSerializer, SetEnqueueOptions
from sqlalchemy.exc import DBAPIError

from bot.base.clock import StoppingError
from bot.base.queue import Job
from bot.worker.context import Context
from bot.worker.heartbeat import BEAT_SECONDS, Heartbeat
from bot.worker.jobs import STEPS
from bot.worker.sweep import sweep

log = logging.getLogger(__name__)
# By default DBOS derives this from the code, and an upgrade would strand the pending jobs.
APPLICATION_VERSION = "1"
SWEEP_SECONDS = 30
FINISHED_JOBS_KEPT = timedelta(minutes=10)
# One job serves all the work that came before it, so a burst of webhooks needs only a few.
SECONDS_BETWEEN_HANDOVERS = 0.05
SECONDS_TO_FINISH = 10
# Asking again while one of these runs changes nothing. Other jobs may be past the new work by then.
MERGED_JOBS = ("refresh", "train")


class DurableQueue:
    """Jobs reach DBOS from a thread of their own. One that is lost on the way is queued again by the sweep."""

    def __init__(self) -> None:
        self._outbox: set[tuple[Job, str, datetime | None]] = set()
        self._outbox_lock = threading.Lock()
        self._has_mail = threading.Event()

    def enqueue(self, job: Job, repo: str, due_at: datetime | None = None) -> None:
        with self._outbox_lock:
            self._outbox.add((job, repo, due_at))
        self._has_mail.set()

    @contextmanager
    def running(self, context: Context, *, takes_jobs: bool = True) -> Iterator[None]:
        heartbeat = Heartbeat(context.database, context.clock)
        _configure(context, heartbeat.worker)
        run_job, run_sweep = _register_workflows(context)
        if takes_jobs:
            # Before it holds a job, so that its death cannot go unnoticed.
            heartbeat.beat(take_over=None)
        else:
            DBOS.listen_queues([])
        DBOS.launch()
        loops = [_loop(context, SECONDS_BETWEEN_HANDOVERS, lambda: self._hand_over(context, run_job, takes_jobs))]
        try:
            _register_queues(context, run_sweep)
            if takes_jobs:
                loops.append(
                    _loop(context, BEAT_SECONDS, lambda: heartbeat.beat(lambda dead: DBOS.recover_workflows([dead])))
                )
            for name in context.config.synced_repos:
                self.enqueue("refresh", name)
            sweep(context)
            yield
        finally:
            context.clock.stopping.set()
            self._has_mail.set()
            for loop in loops:
                loop.join(SECONDS_TO_FINISH)
            DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=SECONDS_TO_FINISH)
            if takes_jobs:
                with suppress(DBAPIError):
                    heartbeat.resign()

    def _hand_over(self, context: Context, run_job: Callable[[Job, str], None], takes_jobs: bool) -> None:
        self._has_mail.wait()
        with self._outbox_lock:
            self._has_mail.clear()
            mail, self._outbox = self._outbox, set()
        for job, repo, due_at in mail:
            delay = due_at and max((due_at - context.clock.now()).total_seconds(), 0)
            merging: dict[str, Any] = {"deduplication_id": repo, "duplication_policy": "return-existing"}
            with SetEnqueueOptions(
                queue_partition_key=repo, delay_seconds=delay or None, **merging if job in MERGED_JOBS else {}
            ):
                DBOS.enqueue_workflow(job, run_job, job, repo)
            if takes_jobs:
                DBOS.wake_queue(job)


def _configure(context: Context, worker: str) -> None:
    url = context.database.engine.url
    if context.database.is_sqlite:
        # A file of its own, so that polling for jobs never waits for a sync's writes.
        url = url.set(database=str(context.environment.home / "jobs.sqlite"))
    DBOS(
        config={
            "name": "dejabug",
            "system_database_url": url.render_as_string(hide_password=False),
            "application_version": APPLICATION_VERSION,
            "executor_id": worker,
            "serializer": DBOSPortableJSONSerializer(),
            "sys_db_pool_size": 5,
            "scheduler_polling_interval_sec": 2,
            "log_level": "ERROR",
        }
    )


def _register_workflows(context: Context) -> tuple[Callable[[Job, str], None], Callable[[datetime, Any], None]]:
    @DBOS.workflow(name="job")
    def run_job(job: Job, repo: str) -> None:
        if repo in context.config.synced_repos:
            _survive(lambda: STEPS[job](context, repo))

    @DBOS.workflow(name="sweep")
    def run_sweep(scheduled_at: datetime, _: Any) -> None:
        _survive(lambda: sweep(context))
        delete_finished_jobs()

    # A step, as a workflow would have to serialise the list of jobs.
    @DBOS.step()
    def delete_finished_jobs() -> None:
        cutoff = (context.clock.now() - FINISHED_JOBS_KEPT).isoformat()
        old = DBOS.list_workflows(
            status=["SUCCESS", "ERROR"], end_time=cutoff, limit=5000, load_input=False, load_output=False
        )
        DBOS.delete_workflows([job.workflow_id for job in old])

    return run_job, run_sweep


def _register_queues(context: Context, run_sweep: Callable[[datetime, Any], None]) -> None:
    for job in STEPS:
        is_urgent = job not in MERGED_JOBS
        DBOS.register_queue(
            job,
            partition_concurrency=1,
            worker_concurrency=1 if job == "train" else 8,
            polling_interval_sec=0.2 if is_urgent else 1,
            on_conflict="always_update",
        )
    DBOS.register_queue("sweep", on_conflict="always_update")
    polls = (forge.poll_seconds for forge in context.config.forges.values() if forge.poll_seconds)
    schedule = f"*/{min([SWEEP_SECONDS, *polls])} * * * * *"
    DBOS.apply_schedules(
        [{"schedule_name": "sweep", "workflow_fn": run_sweep, "schedule": schedule, "queue_name": "sweep"}]
    )


def _survive(work: Callable[[], None]) -> None:
    try:
        work()
    except StoppingError:
        pass
    except DBAPIError as error:
        log.warning("The database failed, and the next sweep takes the work up again: %s", error.orig)
    except Exception:
        log.exception("A job failed. The next sweep takes its work up again.")


def _loop(context: Context, seconds: float, work: Callable[[], None]) -> threading.Thread:
    def repeat() -> None:
        _survive(work)
        while not context.clock.stopping.wait(seconds):
            _survive(work)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    return thread
