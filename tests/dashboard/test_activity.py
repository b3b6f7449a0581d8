import csv
import io

from tests.dashboard.visitor import NAME, answer_backlog
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, SOLVED_CRASH, VAGUE

pytestmark = on_github


def test_comments_silences_and_feedback_are_listed_and_counted(bot, visitor):
    answer_backlog(bot)
    solved, vague = bot.file(SOLVED_CRASH), bot.file(VAGUE)
    bot.people.label(solved, "area:cache")
    bot.work()
    text = visitor.text("/activity")

    assert f"Commented on #{solved.number}" in text
    assert f"No comment on #{vague.number} {vague.title} {bot.silence(vague).capitalize()}" in text
    assert all(part in text for part in ("Issues answered 1", "Stayed silent 1", "1 accepted, 0 rejected"))
    assert "maintainer-1 accepted area:cache" in visitor.text("/activity", view="feedback")
    assert "maintainer-1 accepted area:cache" in text
    assert '"label","accepted","maintainer-1","area:cache"' in visitor.html("/activity.csv")
    assert "Commented" not in visitor.text("/activity", view="silences")


@on_sqlite
def test_shadow_mode_shows_what_would_have_been_done(bot, visitor):
    issue = bot.start({"mode": "shadow", "labels": {"apply": True}}).file(SOLVED_CRASH)
    text = visitor.text("/activity")

    assert all(part in text for part in (f"Would comment on #{issue.number}", "Would add area:cache", ITS_FIX))
    assert (bot.said(issue), issue.labels) == (None, [])


def test_a_failed_action_shows_its_cause_and_can_be_retried(bot, forge, visitor):
    forge.faults.fail("POST .*/comments", 422)
    issue = bot.file(SOLVED_CRASH)
    (action,) = bot.actions(issue)
    assert "planned fault" in visitor.text("/activity", view="waiting")

    visitor.do("/activity", do="retry", id=action.id)

    assert ITS_FIX in bot.said(issue)
    assert f"Decided by {NAME}" in visitor.text("/activity")
    assert "Nothing waits" in visitor.text("/activity", view="waiting")
    assert "dealt with already" in visitor.do("/activity", do="retry", id=action.id)


@on_sqlite
def test_a_discarded_comment_is_never_posted(bot, visitor):
    issue = bot.start({"mode": "approve"}).file(SOLVED_CRASH)

    visitor.do("/activity", do="discard", id=bot.actions(issue)[0].id)

    assert bot.said(issue) is None
    assert f"{NAME} discarded the comment" in visitor.text("/activity")


@on_sqlite
def test_no_exported_cell_is_a_formula(bot, visitor):
    titles = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "＝1"]
    for title in (*titles, '缓存, "quoted";=1'):
        bot.file(VAGUE, title=title)

    rows = csv.DictReader(io.StringIO(visitor.html("/activity.csv").removeprefix("\ufeff")))

    assert {row["title"] for row in rows} == {*(f"'{title}" for title in titles), '缓存, "quoted";=1'}


@on_sqlite
def test_one_issue_can_be_searched_for_and_its_close_is_exported_in_words(bot, visitor):
    closed, other = bot.file(SOLVED_CRASH, title="The 100% case"), bot.file(SOLVED_CRASH)
    bot.people.comment(closed, "maintainer-1", "/dejabug close")
    bot.work()

    for search in (closed.number, f"#{closed.number}", f"https://example.org/a/b/issues/{closed.number}", "CASE 100%"):
        listed = visitor.text("/activity", q=search)
        assert (f"#{closed.number} " in listed, f"#{other.number} " in listed) == (True, False)
    exported = visitor.html("/activity.csv", q=closed.number)
    assert '"Close as a duplicate of #124"' in exported
    assert "{" not in exported


@on_sqlite
def test_a_label_that_was_discarded_is_offered_again_and_not_shown_as_set(bot, forge, visitor):
    issue = bot.file(SOLVED_CRASH)
    before = visitor.card(issue.number)
    forge.faults.fail("POST .*/labels", 403)
    visitor.decide("accept-label", {"number": issue.number}, label="area:cache")

    visitor.do("/activity", do="discard", id=next(it.id for it in bot.actions(issue) if it.status == "failed"))

    assert visitor.card(issue.number) == before
    assert "No feedback yet" in visitor.text("/activity", view="feedback")
