"""Who belongs to the project, where a forge gives no role or a wrong one."""

import pytest

from bot.forges.members import KEPT_FOR
from classifier.issues import MAINTAINER_ROLES
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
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
