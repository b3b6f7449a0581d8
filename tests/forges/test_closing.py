"""`/dejabug close`, on every forge."""

import pytest

from tests.support.forges import MAINTAINER
from tests.support.marks import on_sqlite
from tests.support.samples import NEW_CRASH, OPEN_CRASH, OPEN_ORIGINAL

pytestmark = on_sqlite


@pytest.mark.parametrize("command", ["/dejabug close", f"/dejabug close as duplicate of #{OPEN_ORIGINAL}"])
def test_a_duplicate_is_closed_with_the_forges_own_reason_where_it_has_one(bot, forge, command):
    issue = bot.start().file(OPEN_CRASH)
    bot.people.comment(issue, "user-999", command)
    bot.work()
    assert not issue.closed_at

    bot.people.comment(issue, MAINTAINER, command)
    bot.work()

    assert issue.closed_at
    assert bot.stored(issue.number).duplicate_of == OPEN_ORIGINAL
    assert "This was marked as" in bot.own_comments(issue)[0].body
    assert (issue.duplicate_of == OPEN_ORIGINAL) == (forge.kind in ("github", "gitlab"))


@pytest.mark.parametrize(("record", "command"), [(NEW_CRASH, "/dejabug close"), (OPEN_CRASH, "/dejabug close fixed")])
def test_any_other_issue_is_closed_as_fixed(bot, record, command):
    issue = bot.start().file(record)
    bot.people.comment(issue, MAINTAINER, command)
    bot.work()

    assert bot.stored(issue.number).is_closed
    assert issue.duplicate_of is None
