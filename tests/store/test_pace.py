"""Each forge's rate budget, which processes share through the database."""

import pytest

from bot.forges.pace import Pace
from bot.store.request_ledger import RequestLedger


@pytest.fixture
def pace(workspace, clock):
    return lambda forge: Pace(25, clock, RequestLedger(workspace.database, forge))


def test_no_minute_holds_more_requests_than_allowed_from_all_processes_together(pace, clock):
    sent = []

    for _ in range(60):
        pace("one").wait()
        sent.append(clock.now())
        clock.advance(seconds=0.5)

    assert min((later - earlier).total_seconds() for earlier, later in zip(sent, sent[25:], strict=False)) == 60


def test_a_sync_leaves_room_for_a_comment_and_other_forges_alone(pace, clock):
    for _ in range(20):
        pace("one").wait(for_history=True)

    pace("one").wait()
    pace("two").wait(for_history=True)
    assert clock.slept == []
    pace("one").wait(for_history=True)
    assert clock.slept == [60]
