"""GitHub's issue types are learned, suggested and applied as labels."""

import pytest

from bot.forges.errors import RefusedError
from bot.models.retrain import retrain
from bot.store import issue_labels
from tests.support.bot import EVERY_LABEL
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import NEW_CRASH, PATH, SOLVED_CRASH

pytestmark = [on_sqlite, on_github]
TYPES = {"bug": "Bug", "enhancement": "Feature"}


def test_a_type_is_learned_suggested_and_applied_and_a_persons_choice_stays(bot, forge):
    forge.has_issue_types = True
    for issue in forge.tracker.issues.values():
        forge.types[issue.number] = next((TYPES[name] for name in issue.labels if name in TYPES), None)
        issue.labels = [name for name in issue.labels if name not in TYPES]
    bot.start(EVERY_LABEL, trained=False).sync()
    retrain(bot.database, bot.repo, bot.context.config.repo(bot.repo.name), bot.clock)
    assert "`issue type: Bug`" in bot.said(bot.file(SOLVED_CRASH))

    bot.start({"labels": {"apply": "issue type: *"}})
    applied = bot.file(SOLVED_CRASH, author="user-2")
    assert (forge.types[applied.number], applied.labels) == ("Bug", [])
    with bot.database.reading() as db:
        assert issue_labels.on_forge(db, bot.repo, applied.number) == {"issue type: Bug"}
    # Nobody has confirmed it, so it is not learned from.
    assert not bot.stored(applied.number).labels

    forge.types[applied.number + 1] = "Feature"
    chosen = bot.file(SOLVED_CRASH, author="user-3")
    assert forge.types[chosen.number] == "Feature"
    assert "label" not in [action.kind for action in bot.actions(chosen)]


def test_a_type_is_never_replaced_and_one_that_github_drops_is_an_error(client, forge):
    forge.has_issue_types, number = True, forge.tracker.add_issue(NEW_CRASH).number
    assert {it.name for it in client.labels(PATH)} - forge.tracker.labels == {"issue type: Bug", "issue type: Feature"}
    client.add_label(PATH, number, "issue type: Bug")

    with pytest.raises(RefusedError, match="type Bug already"):
        client.add_label(PATH, number, "issue type: Feature")
    client.remove_label(PATH, number, "issue type: Feature")
    assert forge.types[number] == "Bug"
    client.remove_label(PATH, number, "issue type: Bug")
    assert forge.types[number] is None

    forge.may_push = False
    with pytest.raises(RefusedError, match="write access"):
        client.add_label(PATH, number, "issue type: Bug")
