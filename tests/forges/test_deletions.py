"""Deleted text is never repeated, whether or not the forge says that it went."""

import pytest

from bot.sync.file_import import import_issues
from classifier.settings import no_progress
from tests.support.bot import WITHDRAWN
from tests.support.marks import on_gitcode, on_github, on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, SOLVED_CRASH, TRACKER, VAGUE

pytestmark = on_sqlite


def the_fix(forge):
    return next(comment for comment in forge.tracker.thread(ITS_ORIGINAL) if ITS_FIX in comment.body)


def test_an_issue_that_went_unannounced_is_purged_before_it_is_cited(bot, forge):
    bot.start()
    forge.on_change = lambda delivery: None
    bot.people.delete(forge.tracker.issues[ITS_ORIGINAL])
    forge.on_change = bot.deliver

    said = bot.said(bot.file(SOLVED_CRASH))

    assert f"#{ITS_ORIGINAL}" not in said
    assert not bot.stores(ITS_FIX)


def test_a_fix_that_went_unannounced_is_not_quoted(bot, forge):
    bot.start()
    del forge.tracker.comments[the_fix(forge).id]

    said = bot.said(bot.file(SOLVED_CRASH))

    assert f"#{ITS_ORIGINAL}" in said
    assert ITS_FIX not in said


@on_github
@pytest.mark.parametrize("status", [404, 502])
def test_a_forge_that_shows_no_issue_at_all_has_deleted_none(bot, forge, status):
    bot.start()
    forge.faults.fail(r"GET .*/issues/\d+$", status, times=100)

    assert ITS_FIX in bot.said(bot.file(SOLVED_CRASH))


@on_github
def test_imported_history_need_not_be_on_the_forge(bot, forge):
    bot.start(trained=False)
    del forge.tracker.issues[ITS_ORIGINAL]
    import_issues(bot.database, bot.repo, TRACKER, no_progress)
    bot.install_sample_model(bot.repo)

    assert ITS_FIX in bot.said(bot.file(SOLVED_CRASH))


@on_github
@pytest.mark.parametrize("settings", [{"paused": True}, {"mode": "shadow"}, {"mode": "approve"}], ids=str)
def test_a_quote_of_deleted_text_is_taken_back_in_any_mode(bot, forge, settings):
    issue = bot.start().file(SOLVED_CRASH)

    bot.start(settings).people.delete(forge.tracker.issues[ITS_ORIGINAL])
    bot.work()

    assert bot.said(issue) == WITHDRAWN


@on_github
def test_a_deletion_posts_nothing_where_only_shadow_mode_had_answered(bot, forge, clock):
    issue = bot.start({"mode": "shadow"}).file(SOLVED_CRASH)
    clock.advance(days=30)

    bot.start().people.delete_comment(the_fix(forge))
    bot.work()

    assert bot.said(issue) is None


@on_github
def test_deleting_a_comment_that_was_not_quoted_changes_nothing(bot, forge):
    issue = bot.start().file(SOLVED_CRASH)
    spam = bot.people.comment(forge.tracker.issues[ITS_ORIGINAL], "user-777", "Buy watches.")

    bot.start({"mode": "approve"}).people.delete_comment(spam)
    bot.work()

    assert ITS_FIX in bot.said(issue)


@on_github
@pytest.mark.parametrize(("mode", "last_status"), [("comment", "done"), ("approve", "held")])
def test_text_that_is_edited_out_of_a_quoted_comment_goes_too(bot, forge, clock, mode, last_status):
    issue = bot.start().file(SOLVED_CRASH)
    bot.start({"mode": mode})
    clock.advance(minutes=1)
    comment = the_fix(forge)
    comment.body, comment.updated_at = "(removed)", forge.tracker.now()

    bot.deliver(forge.comment_webhook("edited", comment))
    bot.work()

    assert ITS_FIX not in bot.said(issue)
    assert not bot.stores(ITS_FIX)
    assert (bot.actions(issue)[-1].kind, bot.actions(issue)[-1].status) == ("comment", last_status)


@on_gitcode
@pytest.mark.parametrize("is_announced", [True, False])
def test_an_issue_that_is_made_public_again_gets_its_thread_back(bot, forge, clock, is_announced):
    bot.start().file(VAGUE)
    clock.advance(days=1)
    bot.sync()
    bot.people.edit(forge.tracker.issues[ITS_ORIGINAL], confidential=True)
    bot.work()
    assert not bot.stores(ITS_FIX)

    forge.on_change = bot.deliver if is_announced else lambda delivery: None
    bot.people.edit(forge.tracker.issues[ITS_ORIGINAL], confidential=False)
    bot.work() if is_announced else bot.sync()

    assert len(bot.stored(ITS_ORIGINAL).comments) == len(forge.tracker.thread(ITS_ORIGINAL))


@on_gitcode
def test_the_apis_milliseconds_do_not_make_a_webhook_look_stale(bot, forge):
    whole_seconds = forge.issue_json
    forge.issue_json = lambda issue: (
        (sent := whole_seconds(issue)) | {"updated_at": sent["updated_at"].replace("+08", ".116+08")}
    )
    issue = bot.start().file(SOLVED_CRASH)
    bot.sync()

    issue.confidential = True
    bot.deliver(forge.issue_webhook("edited", issue, issue.author))
    bot.work()

    assert bot.stored(issue.number) is None
