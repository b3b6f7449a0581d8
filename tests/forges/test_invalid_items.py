"""One bad issue or comment is set aside, and the rest of the sync goes on."""

import pytest
from sqlalchemy import select

from bot.forges.errors import UnavailableError
from bot.store import issues, tables, threads
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_ORIGINAL, OPEN_ORIGINAL, TRACKER


def set_aside(bot):
    with bot.database.reading() as db:
        return {tuple(row) for row in db.execute(select(*tables.set_aside.c["item", "number", "reason"]))}


def stored(bot):
    with bot.database.reading() as db:
        return threads.everything(db, bot.repo)


def damage(monkeypatch, forge, view, victim, fields):
    as_json = getattr(forge, view)
    monkeypatch.setattr(forge, view, lambda post: as_json(post) | (fields if post is victim else {}))


@on_sqlite
def test_an_invalid_issue_and_an_invalid_comment(bot, forge, monkeypatch, caplog):
    tracker, bad_date = forge.tracker, {"updated_at": "a private remark"}
    damage(monkeypatch, forge, "issue_json", tracker.issues[OPEN_ORIGINAL], bad_date)
    damage(monkeypatch, forge, "comment_json", tracker.thread(ITS_ORIGINAL)[0], bad_date)

    bot.start(trained=False).sync()

    reason = "it has no valid updated_at"
    assert set_aside(bot) == {("issue", OPEN_ORIGINAL, reason), ("comment", ITS_ORIGINAL, reason)}
    assert len(stored(bot)) == len(TRACKER) - 1
    lost = 1 + len(tracker.thread(OPEN_ORIGINAL))
    assert sum(len(issue.comments) for issue in stored(bot)) == len(tracker.comments) - lost
    assert "a private remark" not in caplog.text


@on_sqlite
@on_github
def test_a_full_sync_keeps_a_stored_issue_that_has_become_invalid_and_says_so(bot, forge, monkeypatch, dejabug):
    bot.start(trained=False).sync()
    damage(monkeypatch, forge, "issue_json", forge.tracker.issues[OPEN_ORIGINAL], {"title": None})

    assert "Set aside 1 item." in dejabug("sync", "--full").stderr
    assert len(stored(bot)) == len(TRACKER)


@on_github
def test_an_issue_that_cannot_be_stored(bot, monkeypatch):
    save = issues.save

    def fail_on_one(db, repo, records, read_at):
        changed = save(db, repo, records, read_at)
        if any(record.number == OPEN_ORIGINAL for record in records):
            raise ZeroDivisionError
        return changed

    monkeypatch.setattr(issues, "save", fail_on_one)
    bot.start(trained=False).sync()

    assert [(item, number) for item, number, _ in set_aside(bot)] == [("issue", OPEN_ORIGINAL)]
    assert {record.number for record in TRACKER} - {issue.number for issue in stored(bot)} == {OPEN_ORIGINAL}


@on_sqlite
def test_a_page_that_is_no_list_stops_the_sync(bot, forge):
    forge.faults.answer_instead("/issues$", lambda: {"status": "down for maintenance"})

    with pytest.raises(UnavailableError, match="not as expected"):
        bot.start(trained=False).sync()
    assert not set_aside(bot)
