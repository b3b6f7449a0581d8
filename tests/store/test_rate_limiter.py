"""Each forge's rate budget, which processes share through the database."""

import pytest

from bot.forges.rate_limiter import RateLimiter
from bot.store.operations import RequestLedger


@pytest.fixture
def rate_limiter(workspace, clock):
    return lambda forge: RateLimiter(25, clock, RequestLedger(workspace.database, forge))


def test_no_minute_holds_more_requests_than_allowed_from_all_processes_together(rate_limiter, clock):
    sent = []

    for _ in range(60):
        rate_limiter("one").wait()
        sent.append(clock.now())
        clock.advance(seconds=0.5)

    assert min((later - earlier).total_seconds() for earlier, later in zip(sent, sent[25:], strict=False)) == 60


def test_a_sync_leaves_room_for_a_comment_and_other_forges_alone(rate_limiter, clock):
    for _ in range(20):
        rate_limiter("one").wait(for_history=True)

    rate_limiter("one").wait()
    rate_limiter("two").wait(for_history=True)
    assert clock.slept == []
    rate_limiter("one").wait(for_history=True)
    assert clock.slept == [60]
