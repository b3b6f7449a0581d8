"""`dejabug serve` as a real process, with the real queue."""

import signal

import pytest

from bot.base.clock import Clock
from tests.support.bot import write_config
from tests.support.forges import People
from tests.support.marks import on_github
from tests.support.process import serving, wait_for
from tests.support.samples import ITS_FIX, SOLVED_CRASH

pytestmark = pytest.mark.slow


@pytest.fixture
def clock():
    return Clock()


def test_a_new_repository_is_synced_trained_and_answered_by_itself(environment, forge):
    write_config(environment, forge)
    forge.faults.fail("POST .*/comments", 502, after_storing=True)
    with serving(environment) as service:
        forge.on_change = lambda delivery: delivery.send(f"{service.url}/webhooks/forge").raise_for_status()
        issue = People(forge).open(SOLVED_CRASH)
        wait_for(lambda: forge.tracker.thread(issue.number))
        People(forge).edit(issue, labels=["bug"], body=f"{issue.body}\nStill broken.")
        wait_for(lambda: "`bug`" not in forge.tracker.thread(issue.number)[0].body)

        service.send_signal(signal.SIGTERM)
        assert service.wait() == 0

    (comment,) = forge.tracker.thread(issue.number)
    assert ITS_FIX in comment.body


@on_github
def test_an_acknowledged_event_survives_kill_9(environment, forge):
    write_config(environment, forge)
    with serving(environment) as service:
        issue = forge.tracker.add_issue(SOLVED_CRASH)
        assert forge.issue_webhook("opened", issue, issue.author).send(f"{service.url}/webhooks/forge").ok
    assert forge.tracker.thread(issue.number) == []

    with serving(environment):
        (comment,) = wait_for(lambda: forge.tracker.thread(issue.number))

    assert ITS_FIX in comment.body
