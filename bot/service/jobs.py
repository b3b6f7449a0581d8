"""The durable queue. Everything about DBOS is in this module.

A job carries only a repository's name, finds its work in the database, and is safe to run twice.
"""

import contextvars
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from dbos import DBOS, DBOSPortableJSONSerializer, SetEnqueueOptions

from bot.service.applying import handle_events
from bot.service.context import Context, Job
from bot.service.performing import perform_actions
from bot.service.refreshing import refresh
from bot.service.sweeping import sweep

log = logging.getLogger(__name__)
# By default DBOS derives this from the code, and an upgrade would strand the pending jobs.
APPLICATION_VERSION = "1"
SWEEP_SCHEDULE = "* * * * *"
FINISHED_JOBS_KEPT = timedelta(hours=1)
STEPS: dict[str, Callable[[Context, str], None]] = {
    "events": handle_events,
    "actions": perform_actions,
    "refresh": refresh,
}


class DurableQueue:
    def enqueue(self, job: Job, repo: str, delay_seconds: float = 0) -> None:
        # One refresh at a time is plenty. Other jobs are not merged, as a running one may be past the new work.
        once: dict[str, Any] = (
            {"deduplication_id": repo, "duplication_policy": "return-existing"} if job == "refresh" else {}
        )
        with SetEnqueueOptions(queue_partition_key=repo, delay_seconds=delay_seconds or None, **once):
            DBOS.enqueue_workflow(job, self._run_job, job, repo)
        DBOS.wake_queue(job)

    @contextmanager
    def running(self, context: Context) -> Iterator[None]:
        url = context.database.engine.url
        if context.database.is_sqlite:
            # A file of its own, so that polling for jobs never waits for a sync's writes.
            url = url.set(database=str(context.environment.home / "jobs.sqlite"))
        DBOS(
            config={
                "name": "dejabug",
                "system_database_url": url.render_as_string(hide_password=False),
                "application_version": APPLICATION_VERSION,
                "serializer": DBOSPortableJSONSerializer(),
                "log_level": "ERROR",
            }
        )

        @DBOS.workflow(name="job")
        def run_job(job: str, repo: str) -> None:
            if repo in context.config.synced_repos:
                _outside_workflow(lambda: STEPS[job](context, repo))

        @DBOS.workflow(name="sweep")
        def run_sweep(scheduled_at: datetime, _: Any) -> None:
            _outside_workflow(lambda: _sweep_and_prune(context))

        self._run_job = run_job
        DBOS.launch()
        try:
            for job in STEPS:
                DBOS.register_queue(job, partition_concurrency=1, on_conflict="always_update")
            DBOS.apply_schedules([{"schedule_name": "sweep", "workflow_fn": run_sweep, "schedule": SWEEP_SCHEDULE}])
            for name in context.config.synced_repos:
                self.enqueue("refresh", name)
            sweep(context)
            yield
        finally:
            DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=5)


def _outside_workflow(work: Callable[[], None]) -> None:
    """DBOS would replay a recovered job's enqueues from its record, but a job's course depends on the database."""
    try:
        contextvars.Context().run(work)
    except Exception:
        log.exception("A job failed. The next sweep queues its work again.")


def _sweep_and_prune(context: Context) -> None:
    sweep(context)
    cutoff = (context.clock.now() - FINISHED_JOBS_KEPT).isoformat()
    finished = DBOS.list_workflows(
        status=["SUCCESS", "ERROR"], end_time=cutoff, limit=20_000, load_input=False, load_output=False
    )
    DBOS.delete_workflows([job.workflow_id for job in finished])
