"""A label that is renamed on the forge stays what it was."""

import pytest

from bot.issues.records import LabelRecord
from bot.store import label_renames, labels
from tests.dashboard.test_labels import exported
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_ORIGINAL, SOLVED_CRASH

pytestmark = on_github
OLD, NEW = "area:cache", "缓存 [store]"


@pytest.fixture
def rename(bot, forge):
    def run(old, new, *, by_webhook):
        bot.people.rename_labels({old: new})
        if by_webhook:
            bot.deliver(forge.webhook("label", "edited", MAINTAINER, label=forge.label_json(new)))
            bot.work()
        else:
            bot.sync()

    return run


@pytest.mark.parametrize("by_webhook", [True, False], ids=["webhook", "sync"])
def test_a_renamed_label_keeps_its_figures_switch_and_feedback(rename, bot, visitor, by_webhook):
    accepted, waiting = bot.file(SOLVED_CRASH), bot.file(SOLVED_CRASH)
    bot.people.label(accepted, OLD)
    bot.work()
    visitor.do("/labels/switch", name=OLD, mode="apply")
    before = exported(visitor)[OLD]

    rename(OLD, NEW, by_webhook=by_webhook)

    assert OLD not in exported(visitor)
    assert exported(visitor)[NEW] == before | {"label": NEW}
    assert "Accepted by people 1 0 rejected, 0 missed" in visitor.text("/label", name=NEW)
    assert NEW in visitor.card(waiting.number)
    assert NEW in bot.stored(ITS_ORIGINAL).labels
    assert bot.file(SOLVED_CRASH).labels == [NEW]


@on_sqlite
def test_the_config_follows_a_label_through_two_renamings_and_a_restart(rename, bot):
    settings = {"labels": {"apply": [OLD], "deny": ["bug"]}}
    bot.start(settings)
    rename(OLD, "storage", by_webhook=True)
    rename("storage", NEW, by_webhook=False)
    rename("bug", "defect", by_webhook=False)

    issue = bot.start(settings).file(SOLVED_CRASH)

    assert issue.labels == [NEW]
    assert "defect" not in bot.said(issue)


@on_sqlite
@pytest.mark.parametrize(
    ("listed", "renames"),
    [
        ({"b": "1", "c": "2"}, [("b", "c"), ("a", "b")]),
        ({"c": "1", "d": "1"}, []),
        ({"c": None, "b": "2"}, []),
    ],
    ids=["a freed name is taken", "ids that are not unique", "no id"],
)
def test_a_sync_takes_only_sure_renames(bot, listed, renames):
    with bot.start(trained=False).database.writing() as db:
        labels.replace_all(db, bot.repo, [LabelRecord(name="a", id="1"), LabelRecord(name="b", id="2")])
        label_renames.detect(db, bot.repo, [LabelRecord(name=name, id=id_) for name, id_ in listed.items()])

    with bot.database.reading() as db:
        assert label_renames.since(db, bot.repo, 0) == renames


@on_sqlite
def test_a_renaming_that_no_webhook_tells_of_loses_no_label_and_is_no_feedback(bot, visitor):
    earlier = bot.start({"labels": {"apply": [OLD]}}).file(SOLVED_CRASH)

    bot.people.rename_labels({OLD: NEW})
    bot.people.edit(earlier, title="Reworded")
    later = bot.file(SOLVED_CRASH)

    assert earlier.labels == later.labels == [NEW]
    assert "No feedback yet" in visitor.text("/activity", view="feedback")


@on_sqlite
def test_labels_that_swap_names_keep_their_own_figures_and_switches(bot, visitor):
    visitor.do("/labels/switch", name=OLD, mode="apply")
    before = exported(visitor)

    bot.people.rename_labels({OLD: "question", "question": OLD})
    issue = bot.file(SOLVED_CRASH)

    after = exported(visitor)
    assert (after["question"], after[OLD]) == (before[OLD] | {"label": "question"}, before["question"] | {"label": OLD})
    assert issue.labels == ["question"]


@on_sqlite
def test_a_label_that_is_deleted_or_changed_unannounced_is_not_blamed_on_whoever_edits_next(bot, forge, visitor):
    issue = bot.start({"labels": {"apply": [OLD]}}).file(SOLVED_CRASH)
    forge.tracker.labels.remove(OLD)

    bot.people.edit(issue, title="Reworded", labels=["question"])
    bot.work()

    listed = visitor.text("/activity", view="feedback")
    assert "Someone chose question" in listed
    assert OLD not in listed
