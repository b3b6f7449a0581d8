import pytest
from pydantic import ValidationError
from sqlalchemy import func, select

from bot.issues.records import IssueRecord
from bot.store import set_aside, tables
from tests.support.marks import on_github

pytestmark = on_github


def test_an_item_that_was_set_aside_is_listed_once_and_without_its_text(bot, visitor):
    with pytest.raises(ValidationError) as invalid:
        IssueRecord(number=9000, title="A title", created_at="a private remark")
    with bot.database.writing() as db:
        for _ in range(2):
            set_aside.add(db, bot.repo, "issue", 9000, invalid.value, bot.clock.now())
        set_aside.add(db, bot.repo, "webhook", None, KeyError("a private remark"), bot.clock.now())
    text = visitor.text("/activity")

    assert text.count("#9000 It has no valid created_at") == 1
    assert "Skipped a webhook It caused an error (KeyError)" in text
    assert not bot.stores("a private remark")


def test_only_the_newest_are_kept(bot, monkeypatch):
    monkeypatch.setattr(set_aside, "MOST_KEPT", 3)
    with bot.start(trained=False).database.writing() as db:
        for number in range(1, 6):
            set_aside.add(db, bot.repo, "issue", number, ValueError(), bot.clock.now())

        assert db.execute(select(func.count(), func.min(tables.set_aside.c.number))).one() == (3, 3)
