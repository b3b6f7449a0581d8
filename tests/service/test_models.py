"""The service gets itself a model, whatever is wrong with the one it has."""

import pytest
from sqlalchemy import update

from bot.store import tables
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, SOLVED_CRASH

pytestmark = [on_github, on_sqlite]


@pytest.mark.parametrize("damage", [{"content": b"not a model"}, {"format": "0"}], ids=["corrupt", "old format"])
def test_an_unusable_model_is_rebuilt_and_the_issue_still_answered(bot, damage):
    with bot.start().database.writing() as db:
        db.execute(update(tables.models).values(damage))

    assert ITS_FIX in bot.said(bot.file(SOLVED_CRASH))
