"""One fault at a time, against real processes."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

from bot.base.environment import Environment
from tests.support.bot import write_config
from tests.support.forges import People
from tests.support.marks import on_github, on_sqlite
from tests.support.process import PATIENCE_SECONDS, free_port, running, serving, wait_for
from tests.support.samples import ITS_FIX, SOLVED_CRASH
from tests.support.servers import setting_or_skip

pytestmark = on_github


def prepare(environment, forge, dejabug, **settings):
    write_config(environment, forge, **settings)
    dejabug("sync")
    dejabug("train")


def webhook(forge, service):
    issue = forge.tracker.add_issue(SOLVED_CRASH.model_copy(update={"number": max(forge.tracker.issues) + 1}))
    return issue, forge.issue_webhook("opened", issue, issue.author), f"{service.url}/webhooks/forge"


@on_sqlite
def test_issues_filed_during_downtime_are_caught_up_and_the_log_is_json_with_no_secret(
    environment, forge, dejabug, monkeypatch
):
    prepare(environment, forge, dejabug)
    monkeypatch.setenv("DEJABUG_LOG_FORMAT", "json")
    with serving(environment, stderr=subprocess.PIPE) as service:
        first, delivery, url = webhook(forge, service)
        delivery.send(url)
        wait_for(lambda: forge.tracker.thread(first.number))
        service.send_signal(signal.SIGTERM)
        log = service.communicate()[1].decode()
        assert service.returncode == 0
    missed = People(forge).open(SOLVED_CRASH)

    with serving(environment):
        wait_for(lambda: forge.tracker.thread(missed.number))

    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert any(line.get("delivery") == delivery.headers["X-GitHub-Delivery"] for line in lines)
    assert len(forge.tracker.thread(first.number)) == 1
    for text in (log.encode(), *(file.read_bytes() for file in environment.home.iterdir() if file.is_file())):
        assert forge.token.encode() not in text
        assert forge.secret.encode() not in text


@on_sqlite
def test_polling_needs_no_webhook_and_no_secret(environment, forge, dejabug, monkeypatch):
    prepare(environment, forge, dejabug, forge_settings={"poll_seconds": 5, "secret_env": "UNSET_SECRET"})
    forge.faults.requests.clear()
    with serving(environment):
        wait_for(lambda: forge.faults.count("GET .*/issues$") > 2)
        issue = People(forge).open(SOLVED_CRASH)

        assert ITS_FIX in wait_for(lambda: forge.tracker.thread(issue.number))[0].body


@pytest.mark.parametrize("environment", ["postgresql"], indirect=True)
def test_a_stuck_sync_holds_up_no_comment_and_a_dead_workers_job_is_taken_over(environment, forge, dejabug):
    prepare(environment, forge, dejabug)
    syncs, release = [], threading.Event()

    def hang():
        syncs.append("started")
        release.wait(120)
        return []

    # With nothing new, a sync would not ask for the issues.
    forge.tracker.labels.add("made-up")
    forge.faults.answer_instead("GET .*/issues$", hang)
    try:
        with serving(environment, "--no-worker") as web:
            assert requests.get(f"{web.url}/readyz", timeout=10).status_code == 503
            with running(environment, "worker"):
                wait_for(lambda: syncs)
                issue, delivery, url = webhook(forge, web)
                delivery.send(url)
                wait_for(lambda: forge.tracker.thread(issue.number))
                assert requests.get(f"{web.url}/readyz", timeout=10).status_code == 200
            started = len(syncs)
            with running(environment, "worker"):
                wait_for(lambda: len(syncs) > started)
    finally:
        release.set()


@contextmanager
def own_postgres():
    """A server that this test may stop, as the shared one has other users."""
    programs, port = Path(setting_or_skip("DEJABUG_TEST_POSTGRES_BIN", "PostgreSQL's programs")), free_port()
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def tool(name, *arguments, check=True):
            command = [programs / name, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd="/", check=check, stdout=subprocess.DEVNULL)

        def start():
            tool("pg_ctl", "-w", "-l", f"{folder}/log", "-o", f"-p {port} -k {folder} -h 127.0.0.1", "start")

        def stop():
            tool("pg_ctl", "-m", "immediate", "stop", check=False)

        tool("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        start()
        try:
            yield f"postgres://postgres@127.0.0.1:{port}/postgres", start, stop
        finally:
            stop()


def test_a_database_restart_refuses_webhooks_meanwhile_and_loses_none(forge, dejabug, monkeypatch):
    with own_postgres() as (database_url, start, stop):
        monkeypatch.setenv("DATABASE_URL", database_url)
        prepare(Environment.current(), forge, dejabug)
        with serving(Environment.current()) as service:
            before, delivery, url = webhook(forge, service)
            assert delivery.send(url).status_code == 202
            stop()
            during, delivery, url = webhook(forge, service)
            assert delivery.send(url).status_code == 503
            assert requests.get(f"{service.url}/readyz", timeout=10).status_code == 503
            start()

            # Nobody sends the refused webhook again, and the next scheduled sync is 15 minutes away.
            wait_for(lambda: forge.tracker.thread(before.number) and forge.tracker.thread(during.number))

    assert [len(forge.tracker.thread(issue.number)) for issue in (before, during)] == [1, 1]


def test_sigterm_ends_the_service_while_a_job_waits_for_the_database(forge, dejabug, monkeypatch):
    with own_postgres() as (database_url, _, stop):
        monkeypatch.setenv("DATABASE_URL", database_url)
        prepare(Environment.current(), forge, dejabug)
        is_down = threading.Event()

        def stop_the_database():
            stop()
            is_down.set()
            return []

        with serving(Environment.current()) as service:
            forge.faults.answer_instead("POST .*/comments$", stop_the_database)
            _, delivery, url = webhook(forge, service)
            delivery.send(url)
            wait_for(is_down.is_set)

            service.send_signal(signal.SIGTERM)

            assert service.wait(PATIENCE_SECONDS) == 0
