"""Searching other repositories, and keeping private ones to themselves."""

import pytest

from bot.cli.demo.tracker import Tracker
from bot.store import repos
from bot.sync.history import Sync
from tests.support import samples
from tests.support.bot import TOKEN_VARIABLE
from tests.support.gitcode import FakeGitCode
from tests.support.marks import on_github, on_sqlite

pytestmark = [on_github, on_sqlite]
UPSTREAM = "other:example/upstream"


@pytest.fixture
def upstream(forge, clock):
    """The sample's history lives on another forge, and the bot's own repository is empty."""
    forge.tracker.issues.clear()
    forge.tracker.comments.clear()
    tracker = Tracker("example/upstream", clock)
    tracker.load(samples.TRACKER)
    fake = FakeGitCode(tracker, forge.token, "unused")
    with fake.running():
        yield fake


def start(bot, upstream, setting, **more):
    other = {"kind": "gitcode", "api_url": upstream.api_url, "token_env": TOKEN_VARIABLE}
    bot.start({setting: [UPSTREAM]} | more, trained=False, forges={"other": other})
    Sync(bot.database, bot.context.forges["other"], bot.context.repo(UPSTREAM), bot.clock).run()
    bot.install_sample_model(bot.context.repo(UPSTREAM))


@pytest.mark.parametrize(
    ("upstream_private", "home_private", "setting", "is_searched"),
    [
        (False, False, "upstream", True),
        (True, False, "private_upstream", False),
        (True, True, "upstream", False),
        (True, True, "private_upstream", True),
    ],
)
def test_a_private_repository_feeds_only_a_private_one_that_asks(
    bot, forge, upstream, upstream_private, home_private, setting, is_searched
):
    upstream.tracker.private, forge.tracker.private = upstream_private, home_private
    start(bot, upstream, setting)

    comment = bot.said(bot.file(samples.SOLVED_CRASH)) or ""

    assert (f"example/upstream#{samples.ITS_ORIGINAL}" in comment) == is_searched
    assert (samples.ITS_FIX in comment) == is_searched


def test_an_upstream_that_can_no_longer_be_seen_feeds_nothing(bot, upstream):
    start(bot, upstream, "upstream")
    upstream.tracker.path = "hidden/now"
    bot.queue.enqueue("refresh", UPSTREAM)
    bot.work()

    assert samples.ITS_FIX not in (bot.said(bot.file(samples.SOLVED_CRASH)) or "")


def test_private_quotes_are_taken_back_and_withheld_once_the_repository_is_public(bot, forge, upstream):
    upstream.tracker.private = forge.tracker.private = True
    start(bot, upstream, "private_upstream", mode="approve")
    posted, held = bot.file(samples.SOLVED_CRASH), bot.file(samples.CHINESE_CRASH)
    bot.context.maintainer(bot.repo, "maintainer-1").approve(bot.actions(posted)[0].id)
    bot.work()
    assert samples.ITS_FIX in bot.said(posted)

    forge.tracker.private = False
    bot.queue.enqueue("refresh", bot.repo.name)
    bot.work()

    assert "example/upstream" not in bot.said(posted)
    assert not any("example/upstream" in action.content for action in bot.actions(held))


def test_a_private_quote_is_not_sent_between_the_news_and_the_next_sync(bot, forge, upstream):
    upstream.tracker.private = forge.tracker.private = True
    start(bot, upstream, "private_upstream", mode="approve")
    issue = bot.file(samples.SOLVED_CRASH)
    with bot.database.writing() as db:
        repos.change(db, bot.repo, private=False)

    bot.context.maintainer(bot.repo, "maintainer-1").approve(bot.actions(issue)[0].id)
    bot.work()

    assert bot.said(issue) is None


def test_a_duplicate_is_marked_in_a_searched_repository_and_in_no_other(bot, upstream):
    start(bot, upstream, "upstream")
    issue = bot.file(samples.VAGUE)
    for original in ("example/elsewhere#7", f"example/upstream#{samples.ITS_ORIGINAL}"):
        bot.people.comment(issue, "maintainer-1", f"/dejabug duplicate {original}")
        bot.work()

    assert f"marked as the same problem as [example/upstream#{samples.ITS_ORIGINAL}]" in bot.said(issue)
    assert bot.stores("or in one under 'upstream'")
