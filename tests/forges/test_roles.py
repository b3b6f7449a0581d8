"""Who belongs to the project, where a forge gives no role or a wrong one."""

import pytest

from bot.forges.members import KEPT_FOR
from bot.store import changes
from bot.worker.sync_repo import sync_project
from classifier.issues import MAINTAINER_ROLES
from tests.support.forges import MAINTAINER
from tests.support.marks import on_gitea, on_github, on_sqlite
from tests.support.samples import ITS_ORIGINAL, NEW_CRASH, PATH

pytestmark = on_sqlite
MEMBER_LIST = "/(assignees|collaborators|members/all)$"


@pytest.fixture(autouse=True)
def private_members(forge):
    forge.hides_members = True


def test_members_issues_and_comments_are_marked_at_the_cost_of_one_request(bot, forge):
    synced = forge.tracker.issues[ITS_ORIGINAL]
    synced.author = MAINTAINER
    bot.start()
    announced, strangers = bot.file(NEW_CRASH, author=MAINTAINER), bot.file(NEW_CRASH, author="user-900")

    roles = [bot.stored(issue.number).author_association for issue in (synced, announced, strangers)]
    assert [role in MAINTAINER_ROLES for role in roles] == [True, True, False]
    thread = bot.stored(ITS_ORIGINAL).comments
    assert {comment.by_maintainer for comment in thread} == {True, False}
    assert all(comment.by_maintainer == (comment.author in forge.tracker.maintainers) for comment in thread)
    assert forge.faults.count(MEMBER_LIST) == 1


@on_github
def test_a_duplicate_claim_counts_from_a_member_whom_the_list_lacks(bot, forge):
    forge.faults.fail(MEMBER_LIST, 403)
    issue = bot.start().file(NEW_CRASH)

    bot.people.comment(issue, MAINTAINER, f"Duplicate of #{ITS_ORIGINAL}")
    bot.people.comment(issue, "user-900", "Duplicate of #7")
    bot.people.close(issue)
    bot.work()

    assert bot.stored(issue.number).duplicate_of == ITS_ORIGINAL


@on_github
def test_the_list_is_read_again_later_and_outlasts_an_outage(client, forge, clock):
    assert not client.is_member(PATH, "user-900")
    forge.tracker.maintainers.add("User-900")

    clock.moment += KEPT_FOR
    assert client.is_member(PATH, "user-900")
    clock.moment += KEPT_FOR
    forge.faults.fail(MEMBER_LIST, 503)
    assert client.is_member(PATH, "user-900")


@pytest.mark.parametrize("learned_from", ["a webhook", "a sync"])
def test_a_strangers_pull_request_is_only_proposed_and_a_members_is_under_way(bot, forge, learned_from):
    first = bot.start().file(NEW_CRASH)
    again = bot.file(NEW_CRASH, author="user-2")

    def propose(number, title, author):
        forge.on_change = bot.deliver if learned_from == "a webhook" else lambda delivery: None
        bot.people.propose(number, title, f"Fixes #{first.number}", author)
        bot.work() if learned_from == "a webhook" else bot.fire("sync forge")
        return bot.said(again)

    said = propose(900, "Download my patch", "user-900")
    assert "proposed" in said
    assert "under way" not in said
    assert "Download my patch" not in said
    assert "A fix is under way in" in propose(901, "Rescale the weights", MAINTAINER)


@on_gitea
def test_a_migrated_pull_request_does_not_get_the_role_of_whoever_migrated_it(bot, forge):
    as_json = forge.change_json
    forge.change_json = lambda change: as_json(change) | {"original_author": "user-900"}
    bot.start().people.propose(900, "Download my patch", "")

    sync_project(bot.context, bot.repo)

    with bot.database.reading() as db:
        assert [(it.author, it.is_vouched_for) for it in changes.everything(db, bot.repo)] == [("user-900", False)]
