"""DBOS running freely in this process, with its own threads, delays and schedules."""

import logging
from contextlib import contextmanager
from datetime import UTC, datetime
from threading import Event

import pytest
from dbos import DBOS
from sqlalchemy import create_engine, inspect
from sqlalchemy.exc import OperationalError

from bot.cli.service import create_context
from bot.cli.workspace import Workspace
from bot.models.retrain import retrain
from bot.web.app import create_app
from bot.web.server import Server
from bot.worker import dbos_queue, run_training
from bot.worker.jobs import JOBS
from tests.support.bot import REPO, write_config
from tests.support.clock import FakeClock
from tests.support.forges import MAINTAINER, People
from tests.support.marks import on_github
from tests.support.process import wait_for
from tests.support.samples import ITS_FIX, OPEN_CRASH, SOLVED_CRASH
from tests.support.stepped_queue import ENGINE

pytestmark = on_github


@contextmanager
def service(environment, clock, **options):
    ENGINE.shut_down()
    workspace, queue = Workspace(environment, needs_config=True), dbos_queue.DurableQueue()
    clock.stopping.clear()
    context = create_context(workspace, queue, clock)
    with queue.running(context, **options):
        yield context
    workspace.database.close()


def settle(context):
    wait_for(lambda: not context.queue.jobs(status=dbos_queue.UNFINISHED), 300, pause=0.3)


def train_in_this_process(context, *_arguments):
    return 0, retrain(
        context.database, context.repo(REPO), context.config.repo(REPO), context.clock, force=True
    ).summary


def row_counts(context):
    """Of every table, DBOS's included."""
    engine, schema = context.database.engine, "dbos"
    if context.database.is_sqlite:
        engine, schema = create_engine(f"sqlite:///{context.environment.home / 'jobs.sqlite'}"), "main"
    tables = [(context.database.engine, name) for name in inspect(context.database.engine).get_table_names()]
    tables += [(engine, f"{schema}.{name}") for name in inspect(engine).get_table_names(schema)]
    counts = {}
    for source, name in tables:
        with source.connect() as db:
            counts[name] = db.exec_driver_sql(f"SELECT count(*) FROM {name}").scalar()
    return counts


@pytest.fixture
def errors_logged(caplog):
    # DBOS's logger does not propagate.
    logging.getLogger("dbos").addHandler(caplog.handler)
    yield lambda: [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR]
    logging.getLogger("dbos").removeHandler(caplog.handler)


@pytest.mark.parametrize("clock", [pytest.param(FakeClock, id="fake")], indirect=True)
def test_a_month_leaves_no_error_in_the_log_and_no_table_that_keeps_growing(
    environment, forge, clock, errors_logged, monkeypatch
):
    """Each day fires every schedule once, and has webhooks that add nothing to the history. Retraining is rarer."""
    monkeypatch.setattr(run_training, "_run", train_in_this_process)
    monkeypatch.setitem(dbos_queue.POLL_SECONDS, "refresh", 1)
    monkeypatch.setitem(dbos_queue.POLL_SECONDS, "train", 1)
    write_config(environment, forge, retrain="weekly")
    people, counts = People(forge, clock), {}
    with service(environment, clock) as context, (server := Server(create_app(context), "127.0.0.1", 0)).running():
        names = [schedule["schedule_name"] for schedule in DBOS.list_schedules()]
        for name in names:
            DBOS.pause_schedule(name)
        forge.on_change = lambda delivery: delivery.send(f"{server.url}/webhooks/forge").raise_for_status()
        solved, other = people.open(SOLVED_CRASH), people.open(OPEN_CRASH)
        people.comment(other, MAINTAINER, "/dejabug label question")
        settle(context)
        for day in range(1, 37):
            clock.advance(days=1)
            people.label(solved, "question")
            people.unlabel(solved, "question")
            for name in names:
                if name != "retrain" or day % 6 == 0:
                    DBOS.trigger_schedule(name)
            settle(context)
            if day in (2, 31, 36):
                DBOS.trigger_schedule("sweep")
                settle(context)
                counts[day] = row_counts(context)

    assert sorted(names) == ["citations", "embeddings", "retrain", "sweep", "sync forge"]
    assert ITS_FIX in forge.tracker.thread(solved.number)[0].body
    assert errors_logged() == []
    # Events are kept for 30 days. Requests are kept for a minute, and their number varies.
    grown = {table: (before, counts[36][table]) for table, before in counts[31].items() if counts[36][table] > before}
    assert grown.keys() <= {"forge_requests"}, grown
    assert counts[36]["forge_requests"] < 2 * counts[2]["forge_requests"]


def test_no_repository_holds_up_another(environment, forge, clock, monkeypatch):
    stuck, done, release = [f"forge:example/stuck-{index}" for index in range(12)], set(), Event()
    write_config(environment, forge, repos=dict.fromkeys([*stuck, REPO]))
    for job in JOBS:
        monkeypatch.setitem(JOBS, job, lambda _, repo, job=job: done.add(job) if repo == REPO else release.wait(120))
    kinds = JOBS.keys() - {"train", "embed", "old_attachments", "discover", "poll"}

    with service(environment, clock) as context:
        for job in kinds:
            for repo in stuck:
                context.queue.enqueue(job, repo)
        wait_for(lambda: len(context.queue.jobs(status="PENDING", name="job")) >= len(kinds) * len(stuck))
        done.clear()
        for job in kinds:
            context.queue.enqueue(job, REPO)
        try:
            wait_for(lambda: done == kinds, 60)
        finally:
            release.set()


def test_a_job_is_retried_after_a_database_fault_and_a_delay_is_kept(environment, forge, clock, monkeypatch):
    write_config(environment, forge)
    runs = []

    def fail_once(*_):
        runs.append(datetime.now(UTC))
        if len(runs) == 1:
            raise OperationalError("SELECT 1", None, Exception("the database is down"))

    monkeypatch.setitem(JOBS, "actions", fail_once)
    monkeypatch.setitem(JOBS, "refresh", lambda *_: None)
    with service(environment, clock) as context:
        due_at = datetime.fromtimestamp(clock.now().timestamp() + 5, UTC)
        for _ in range(3):
            context.queue.enqueue("actions", REPO, due_at)
        settle(context)

    assert len(runs) == 2
    assert runs[0] >= due_at


def test_jobs_that_an_earlier_release_queued_still_run(environment, forge, clock, errors_logged, monkeypatch):
    write_config(environment, forge)
    done = set()
    for job in JOBS:
        monkeypatch.setitem(JOBS, job, lambda _, repo, job=job: done.add(job))
    released = {"events", "actions", "refresh", "train"}
    monkeypatch.setattr(dbos_queue, "POLL_SECONDS", dict.fromkeys(dbos_queue.POLL_SECONDS, 1))
    with service(environment, clock, takes_jobs=False) as context:
        for job in released:
            options = {"workflow_name": "job", "queue_name": job, "queue_partition_key": REPO, "app_version": "1"}
            context.queue.client.enqueue(options, job, REPO)

    with service(environment, clock) as context:
        settle(context)

    assert done == released
    assert errors_logged() == []
