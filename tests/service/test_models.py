"""The service gets itself a model, whatever is wrong with the one it has."""

import pytest
from sqlalchemy import delete, update

from bot.store import tables
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, SOLVED_CRASH

pytestmark = [on_github, on_sqlite]


@pytest.mark.parametrize(
    "damage",
    [
        update(tables.model_parts).values(data=b"not a model"),
        delete(tables.model_parts).filter_by(position=0),
        update(tables.models).values(format="0"),
    ],
    ids=["corrupt", "part lost", "old format"],
)
def test_an_unusable_model_is_rebuilt_and_the_issue_still_answered(bot, damage):
    with bot.start().database.writing() as db:
        db.execute(damage)

    assert ITS_FIX in bot.said(bot.file(SOLVED_CRASH))
