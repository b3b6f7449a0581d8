"""Renamed and transferred repositories and issues keep their history."""

import pytest

from bot.cli.demo.tracker import Tracker
from bot.forges.errors import RefusedError
from bot.store import feedback, threads
from tests.support.bot import REPO
from tests.support.forges import MAINTAINER
from tests.support.marks import on_forges, on_github, on_sqlite
from tests.support.samples import ITS_ORIGINAL, NEW_CRASH, OPEN_CRASH, OPEN_ORIGINAL, PATH, SOLVED_CRASH

pytestmark = on_sqlite
# GitCode gives no id that is known to outlive a renaming.
on_forges_with_ids = on_forges("github", "gitlab", "gitea")


def stored_count(bot):
    with bot.database.reading() as db:
        return threads.count(db, bot.repo)


@on_forges_with_ids
@pytest.mark.parametrize("new_path", ["example/rockpool", "new-owner/tidepool"])
def test_a_moved_repository_keeps_its_history_and_its_comments(bot, forge, new_path):
    earlier = bot.start().file(SOLVED_CRASH)

    bot.people.move_repo(new_path)
    later = bot.file(SOLVED_CRASH, author="user-900")
    bot.people.edit(earlier, title=OPEN_CRASH.title, body=OPEN_CRASH.body)
    bot.work()

    assert f"#{ITS_ORIGINAL}" in bot.said(later)
    assert f"#{OPEN_ORIGINAL}" in bot.said(earlier)
    assert bot.repo.path == new_path


@on_forges_with_ids
def test_a_sync_follows_a_move_that_no_webhook_told_of_and_purges_nothing(bot, forge):
    bot.start()
    forge.tracker.rename("example/rockpool")
    forge.tracker.rename("new-owner/rockpool")

    assert bot.sync(full=True).purged == 0
    assert (bot.repo.path, stored_count(bot)) == ("new-owner/rockpool", len(forge.tracker.issues))
    assert "rockpool" in bot.stored(ITS_ORIGINAL).url


@on_forges_with_ids
def test_a_comment_that_meets_a_move_is_posted_once_the_move_is_known(bot, forge):
    issue = bot.start().people.open(SOLVED_CRASH)
    forge.tracker.rename("example/rockpool")
    bot.work(wait=False)

    bot.sync()
    bot.work()

    assert f"#{ITS_ORIGINAL}" in bot.said(issue)


@on_forges_with_ids
@pytest.mark.parametrize("move_is_known", [True, False])
def test_a_new_repository_at_the_old_name_is_ignored(bot, forge, clock, move_is_known):
    bot.start()
    forge.tracker.rename("example/rockpool")
    if move_is_known:
        bot.sync()
    newcomer = type(forge)(Tracker(PATH, clock), forge.token, forge.secret)
    newcomer.tracker.id = 7
    issue = newcomer.tracker.add_issue(SOLVED_CRASH.model_copy(update={"title": "a newcomer's issue"}))

    bot.deliver(newcomer.issue_webhook("opened", issue, issue.author))
    bot.work()

    assert not bot.stores("a newcomer's issue")


@on_github
@pytest.mark.parametrize("before", ["a sync", "nothing", "another command"])
def test_a_rejected_duplicate_stays_rejected_under_the_new_name_in_the_config(bot, forge, workspace, before):
    new_name = "forge:example/rockpool"
    issue = bot.start().file(SOLVED_CRASH)
    bot.context.maintainer(bot.repo, MAINTAINER).reject_duplicate(issue.number, ITS_ORIGINAL)
    other = bot.file(OPEN_CRASH)
    forge.tracker.rename("example/rockpool")
    if before == "a sync":
        bot.sync()
    elif before == "another command":
        workspace.repo(new_name)

    bot.start(trained=False, repos={new_name: None})
    bot.people.edit(issue, body=f"{issue.body}\nIt happens every time.")
    bot.work()

    assert f"#{ITS_ORIGINAL}" not in bot.said(issue)
    assert f"#{OPEN_ORIGINAL}" in bot.said(other)
    assert workspace.stored_names() == [new_name]
    assert not bot.stores(REPO)


def test_a_renaming_reaches_the_feedback_of_other_repositories(workspace, clock):
    upstream, home = workspace.repo("octo/core"), workspace.repo("forge:octo/plugin")
    with workspace.database.writing() as db:
        for subject in ("octo/core#7", "octo/core-docs#7"):
            feedback.give(db, home, 1, "fix", subject, "rejected", feedback.Actor(MAINTAINER, clock.now()))

    assert workspace.repo("forge:octo/core").id == upstream.id
    with workspace.database.reading() as db:
        assert {subject for _, subject in feedback.on_issue(db, home, 1)} == {"forge:octo/core#7", "octo/core-docs#7"}


@on_github
def test_a_duplicate_link_by_the_old_address_outlives_a_move(bot, forge):
    issue = bot.start().file(NEW_CRASH)
    bot.people.comment(issue, MAINTAINER, f"Duplicate of {bot.stored(ITS_ORIGINAL).url}")
    bot.people.close(issue)
    bot.work()

    forge.tracker.rename("example/rockpool")
    bot.sync(full=True)

    assert bot.stored(issue.number).duplicate_of == ITS_ORIGINAL


def test_a_redirect_to_another_host_is_not_followed(bot, forge):
    client = bot.start(trained=False).context.forge(bot.repo)
    # The same server, by a name that is not the configured one.
    elsewhere = f"{forge.api_url.replace('127.0.0.1', 'localhost')}/user"
    forge.faults.fail("GET", 301, headers={"Location": elsewhere})

    with pytest.raises(RefusedError, match="localhost"):
        client.access(PATH)
    assert len(forge.faults.requests) == 1


@on_github
def test_a_repository_that_was_made_private_is_known_to_be(bot, forge):
    bot.start()
    forge.tracker.private = True

    bot.deliver(forge.repo_webhook("privatized", MAINTAINER))
    bot.work()

    assert bot.repo.private is True


@on_github
def test_an_issue_transferred_in_brings_its_thread_and_gets_no_comment(bot, forge):
    bot.start()
    issue = forge.tracker.add_issue(SOLVED_CRASH)
    forge.tracker.add_comment(issue.number, MAINTAINER, "said before the transfer")
    came_from = {"old_issue": {"number": 3}, "old_repository": {"full_name": "example/other"}}

    bot.deliver(forge.webhook("issues", "opened", MAINTAINER, issue=forge.issue_json(issue), changes=came_from))
    bot.work()

    assert [comment.body for comment in bot.stored(issue.number).comments] == ["said before the transfer"]
    assert bot.said(issue) is None


@on_github
def test_an_issue_transferred_out_is_purged(bot, forge):
    issue = bot.start().file(NEW_CRASH, title="a title that leaves")

    bot.deliver(forge.issue_webhook("transferred", issue, MAINTAINER))
    bot.work()

    assert not bot.stores("a title that leaves")
