from datetime import UTC, datetime
from itertools import pairwise

import pytest
from croniter import croniter

from bot.worker.schedules import cron_every, schedules
from tests.support.bot import REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, SOLVED_CRASH
from tests.support.stepped_queue import ENGINE

START = datetime(2026, 3, 1, tzinfo=UTC)


def firings(cron, count):
    times = croniter(cron, START, second_at_beginning=True)
    return [times.get_next(datetime) for _ in range(count)]


@pytest.mark.parametrize(
    ("seconds", "longest_gap"),
    [(5, 5), (45, 45), (90, 60), (900, 900), (5400, 3600), (18_000, 18_000), (10**6, 86_400)],
)
def test_an_interval_is_rounded_down_to_what_cron_can_say(seconds, longest_gap):
    gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(firings(cron_every(seconds), 20))]

    assert max(gaps) == longest_gap


@on_github
@on_sqlite
@pytest.mark.parametrize(("setting", "first"), [("nightly", (3, 0, 0)), ("10 4 * * * 30", (4, 10, 30))])
def test_retraining_follows_its_setting(bot, setting, first):
    (fired,) = firings(schedules(bot.start(trained=False, retrain=setting).context)["retrain"].cron, 1)

    assert (fired.hour, fired.minute, fired.second) == first


@on_github
@on_sqlite
def test_a_burst_of_requests_makes_one_job(bot):
    bot.start(trained=False)
    for _ in range(20):
        bot.queue.enqueue("events", REPO)

    assert len(ENGINE.waiting()) == 1


@on_github
def test_a_sync_that_meets_an_outage_is_tried_again_before_its_next_turn(bot, forge):
    bot.start()
    forge.on_change = lambda delivery: None
    missed = bot.people.open(SOLVED_CRASH)
    forge.faults.fail("GET .*/issues$", 503, times=6)

    bot.fire("sync forge")

    assert ITS_FIX in bot.said(missed)
