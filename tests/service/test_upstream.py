"""Searching other repositories, and keeping private ones to themselves."""

import pytest

from bot.cli.demo.tracker import Tracker
from bot.feedback import pinning
from bot.sync.history import Sync
from tests.dashboard.visitor import crash_of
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


def test_a_private_quote_is_not_sent_from_a_repository_that_has_turned_public_unannounced(bot, forge, upstream):
    upstream.tracker.private = forge.tracker.private = True
    start(bot, upstream, "private_upstream", mode="approve")
    issue = bot.file(samples.SOLVED_CRASH)
    forge.tracker.private = False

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


@pytest.mark.parametrize("how", ["private", "out of sight"])
def test_an_upstream_that_has_turned_private_unannounced_is_not_cited_and_older_comments_lose_it(bot, upstream, how):
    start(bot, upstream, "upstream")
    earlier = bot.file(samples.SOLVED_CRASH)
    assert "example/upstream" in bot.said(earlier)
    vars(upstream.tracker).update({"private": True} if how == "private" else {"path": "hidden/now"})

    later = bot.file(samples.CHINESE_CRASH)

    assert "example/upstream" not in f"{bot.said(earlier)} {bot.said(later)}"


@pytest.mark.parametrize("noticed_by", ["its sync", "the command"])
def test_comments_elsewhere_lose_a_private_upstream_with_no_sync_of_their_own(bot, upstream, dejabug, noticed_by):
    start(bot, upstream, "upstream")
    issue = bot.file(samples.SOLVED_CRASH)
    upstream.tracker.private = True

    if noticed_by == "the command":
        dejabug("sync", "--repo", UPSTREAM)
    bot.fire("sweep" if noticed_by == "the command" else "sync other")

    assert "example/upstream" not in bot.said(issue)


def test_an_answer_that_is_pinned_upstream_goes_when_that_turns_private(bot, upstream):
    start(bot, upstream, "upstream")
    lead = bot.context.maintainer(bot.context.repo(UPSTREAM), "maintainer-1")
    pinning.pin(lead, crash_of(samples.SOLVED_CRASH), "Ask for the internal build.")
    issue = bot.file(samples.SOLVED_CRASH)
    bot.context.maintainer(bot.repo, "maintainer-1").reject_duplicate(issue.number, samples.ITS_ORIGINAL, UPSTREAM)
    bot.work()
    assert "internal build" in bot.said(issue)

    upstream.tracker.private = True
    bot.fire("sync other")

    assert "internal build" not in bot.said(issue)


def test_an_old_event_that_calls_a_public_repository_private_lets_no_private_upstream_in(bot, forge, upstream):
    upstream.tracker.private = forge.tracker.private = True
    start(bot, upstream, "private_upstream")
    old = forge.repo_webhook("privatized", "maintainer-1")
    forge.tracker.private = False
    bot.sync()

    forge.faults.fail("GET /repos/[^/]+/[^/]+$", 503, times=1000)
    bot.deliver(old)
    issue = bot.people.open(samples.SOLVED_CRASH)
    bot.work(wait=False)

    assert bot.repo.private is not True
    assert "example/upstream" not in (bot.said(issue) or "")
