"""Redeliveries, disorder, a failing forge and `kill -9`, all at once. DEJABUG_TEST_STORM_ISSUES sets the length."""

import os
import random
import time
from collections import Counter
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from bot.cli.demo.standin import BOT_LOGIN
from bot.cli.demo.tracker import Tracker
from bot.issues.records import IssueRecord
from bot.store import tables, threads
from tests.support import samples
from tests.support.bot import REPO, SECRET_VARIABLE, TOKEN_VARIABLE, write_config
from tests.support.faults import Faults
from tests.support.forges import FAKES, People
from tests.support.process import wait_for
from tests.support.storm import Fleet, MoodyForge, deliver_until_acknowledged, jumbled

SEED = 6
ISSUES = int(os.environ.get("DEJABUG_TEST_STORM_ISSUES", 40))
ISSUES_PER_KILL = 100
ANSWERS = "- {type: KeyError, reply: Check the key.}"


@pytest.fixture
def forge(clock, monkeypatch):
    tracker = Tracker(samples.PATH, clock)
    tracker.load(samples.TRACKER)
    fake = FAKES["github"](tracker, token="made-up-token", secret="made-up-secret")
    fake.faults, fake.mood = Faults(fake), MoodyForge(fake, SEED)
    monkeypatch.setenv(TOKEN_VARIABLE, fake.token)
    monkeypatch.setenv(SECRET_VARIABLE, fake.secret)
    with fake.running():
        yield fake


def count(workspace, table, *conditions):
    with workspace.database.reading() as db:
        return db.scalar(select(func.count()).select_from(table).where(*conditions))


def test_nothing_acknowledged_is_lost_and_no_issue_is_answered_twice(environment, forge, workspace, dejabug, tmp_path):
    (tmp_path / "answers.yaml").write_text(ANSWERS)
    settings = {"answers": "answers.yaml", "max_comments_per_hour": ISSUES}
    write_config(environment, forge, settings)
    dejabug("sync")
    dejabug("train")
    generator, people, deliveries = random.Random(SEED), People(forge), []
    forge.on_change = deliveries.append

    # The forge's lists show nothing new, so only the webhooks can bring the issues.
    forge.faults.answer_instead("GET .*/issues$", list)
    issues = []
    for index in range(ISSUES):
        issue = people.open(IssueRecord(number=0, title=f"KeyError: 'made_up_{index}'", body="It stops."))
        if generator.random() < 0.3:
            issue.updated_at = issue.created_at = issue.created_at - timedelta(minutes=1)
            deliveries[-1] = forge.issue_webhook("opened", issue, issue.author)
            people.edit(issue, body="It stops, and here is more.")
        issues.append(issue)
    # With no echo, a comment whose reply was lost can only be found by asking.
    forge.on_change = lambda delivery: None
    forge.mood.calm = False
    sent = jumbled(deliveries, generator)

    def answered():
        return Counter(c.issue for c in list(forge.tracker.comments.values()) if c.author == BOT_LOGIN)

    workers = 0 if workspace.database.is_sqlite else 2
    kills = max(ISSUES // ISSUES_PER_KILL, workers + 1)
    with Fleet(environment, workers) as fleet:
        for position, delivery in enumerate(sent, 1):
            deliver_until_acknowledged(delivery, fleet.webhook_url)
            if position % (len(sent) // (kills + 1)) == 0 and fleet.kills < kills:
                # So that it dies with work in hand.
                time.sleep(generator.uniform(0.1, 0.6))
                fleet.kill_next()
        patience = 180 + ISSUES
        wait_for(lambda: len(answered()) == ISSUES, patience)
        wait_for(lambda: not count(workspace, tables.events, tables.events.c.handled_at.is_(None)), patience)
        wait_for(lambda: not count(workspace, tables.actions, tables.actions.c.status == "pending"), patience)

    assert answered() == Counter(issue.number for issue in issues)
    assert count(workspace, tables.events, tables.events.c.error.is_(None)) == len(deliveries)
    with workspace.database.reading() as db:
        stored = threads.by_number(db, workspace.repo(REPO), [issue.number for issue in issues])
    assert [stored[issue.number].body for issue in issues] == [issue.body for issue in issues]
    assert fleet.kills == kills
    assert len(forge.mood.struck) >= 3
