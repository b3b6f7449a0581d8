"""Issues that could be closed, and what the Crashes page says of pull requests."""

import json

import pytest

from bot.web.dashboard.formatting import FILTERS
from tests.dashboard.visitor import NAME, answer_backlog, crash_of, text_of
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import CRASH_BACK_AFTER_FIX, NEW_CRASH, OPEN_CRASH, OPEN_ORIGINAL

pytestmark = on_github
FIXED_SINCE, ITS_PULL_REQUEST = 396, 470


@pytest.fixture
def visitor(visitor, bot):
    answer_backlog(bot.with_project())
    return visitor


def decide(visitor, verb, view, *rows):
    """A row is an issue on a fresh page, or what an earlier page showed of it."""
    seen = [row if isinstance(row, dict) else visitor.as_shown(row, view=view) for row in rows]
    return visitor.do("/inbox/backlog", do=verb, view=view, issue=list(map(json.dumps, seen)))


@pytest.mark.parametrize("mode", ["comment", "approve"])
def test_closing_posts_the_comment_that_the_page_showed(visitor, bot, forge, mode):
    bot.start({"mode": mode})
    issue, page = forge.tracker.issues[FIXED_SINCE], visitor.text("/", view="fixed")
    seen = visitor.as_shown(issue, view="fixed")
    assert f"The fix is #{ITS_PULL_REQUEST}" in page
    assert not issue.closed_at

    assert "Closing #396" in decide(visitor, "close", "fixed", seen)

    (posted,) = bot.own_comments(issue)
    assert issue.closed_at
    assert text_of(FILTERS["comment"](posted.body.partition("\n")[2])) in page
    assert all(part in posted.body for part in ("Closing this as fixed", f"#{ITS_PULL_REQUEST}", "reply here", NAME))
    assert f"#{FIXED_SINCE} " not in visitor.text("/", view="fixed")
    assert "closed already" in decide(visitor, "close", "fixed", seen)


def test_not_fixed_takes_it_off_the_list_and_a_stale_page_cannot_close_it(visitor, forge):
    issue = forge.tracker.issues[FIXED_SINCE]
    stale = visitor.as_shown(issue, view="fixed")

    decide(visitor, "keep", "fixed", issue)

    assert f"#{FIXED_SINCE} " not in visitor.text("/", view="fixed")
    assert "Someone has decided" in decide(visitor, "close", "fixed", stale)
    assert not issue.closed_at


@on_sqlite
def test_a_stale_page_closes_nothing_as_a_duplicate_of_an_issue_that_was_closed_since(visitor, bot, forge):
    issue = bot.file(OPEN_CRASH)
    stale = visitor.as_shown(issue, view="clusters")
    bot.people.close(forge.tracker.issues[OPEN_ORIGINAL])
    bot.work()

    assert "has changed" in decide(visitor, "close", "clusters", stale)
    assert not issue.closed_at


def test_a_fix_that_is_merged_after_the_answer_is_found_and_a_regression_is_not_listed(visitor, bot):
    back, waiting = bot.file(CRASH_BACK_AFTER_FIX), bot.file(NEW_CRASH)
    change = bot.people.propose(900, "Fix the weights", f"It failed like this:\n\n{NEW_CRASH.body}")
    bot.work()
    assert f"#{waiting.number} " not in visitor.text("/", view="fixed")

    bot.people.merge(change)
    bot.work()

    page = visitor.text("/", view="fixed")
    assert f"#{waiting.number} " in page
    assert f"#{back.number} " not in page


def test_a_cluster_is_closed_in_one_go_and_its_original_stays_open(visitor, bot, forge):
    first, second, other = (bot.file(OPEN_CRASH, author=f"user-90{n}") for n in range(3))
    decide(visitor, "keep", "clusters", other)
    page = visitor.text("/", view="clusters")
    assert all(f"#{number} " in page for number in (OPEN_ORIGINAL, first.number, second.number))
    assert "The same crash" in page

    decide(visitor, "close", "clusters", first, second)

    assert (first.duplicate_of, second.duplicate_of) == (OPEN_ORIGINAL, OPEN_ORIGINAL)
    assert first.closed_at
    assert not other.closed_at
    assert not forge.tracker.issues[OPEN_ORIGINAL].closed_at


def test_a_crash_that_is_back_shows_its_versions_its_fix_and_the_changes_since(visitor, bot):
    path = f"/crashes/{crash_of(CRASH_BACK_AFTER_FIX)}"
    assert "Back after" not in visitor.text(path)
    bot.file(CRASH_BACK_AFTER_FIX)

    page = visitor.text(path)

    assert "Back after the fix" in page
    assert "Released in" in page
    assert "Versions" in page
    assert "#455" in page.partition("Changes to its files since")[2]


@on_sqlite
def test_a_tracking_issue_a_checklist_a_later_objection_or_a_retraction_is_not_probably_fixed(visitor, bot):
    tasks = "\n".join(f"- [ ] Rescale in `{name}`" for name in ("interleave", "sample", "blend"))
    details = ({}, {}, {}, {}, {"title": "Tracking issue: weights"}, {"body": f"{NEW_CRASH.body}\n\n{tasks}"})
    plain, agreed, objected, retracted, *_ = issues = [bot.people.open(NEW_CRASH, **it) for it in details]
    bot.people.merge(bot.people.propose(900, "Fix the weights", f"It failed like this:\n\n{NEW_CRASH.body}"))
    bot.people.comment(agreed, agreed.author, "Thanks, that fixed it!")
    bot.people.comment(objected, "user-900", "This still happens for me on main.")
    bot.people.comment(retracted, MAINTAINER, "Fixed by #900.")
    bot.people.comment(retracted, MAINTAINER, "Sorry, I was wrong. That covers only a part of this.")
    bot.work()

    assert set(visitor.inbox(view="fixed")) & {it.number for it in issues} == {plain.number, agreed.number}


@on_sqlite
def test_a_deliberate_sub_issue_is_in_no_cluster_however_low_the_bars(visitor, bot):
    visitor.do("/models/bars", related=1, duplicate=1)
    tasks = "\n".join(f"- [ ] Check `{name}`" for name in ("rename", "copy", "link"))
    repeat, *parts = (
        bot.file(OPEN_CRASH, author=f"user-90{n}", body=OPEN_CRASH.body + more)
        for n, more in enumerate(("", "\n\nSplit off from #12.", f"\n\n{tasks}"))
    )

    assert set(visitor.inbox(view="clusters")) & {it.number for it in (repeat, *parts)} == {repeat.number}
