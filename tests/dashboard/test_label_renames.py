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
def rename(bot, forge, monkeypatch):
    """Renames on the forge, whose labels keep their ids. As on a real one, no issue counts as updated."""
    ids, plain = {name: number for number, name in enumerate(sorted(forge.tracker.labels), 1)}, forge.label_json
    monkeypatch.setattr(forge, "label_json", lambda name: plain(name) | {"id": ids.get(name)})

    def run(old, new, *, by_webhook):
        ids[new] = ids.pop(old)
        forge.tracker.labels ^= {old, new}
        for issue in forge.tracker.issues.values():
            issue.labels = [new if name == old else name for name in issue.labels]
        if by_webhook:
            changes = {"name": {"from": old}}
            bot.deliver(forge.webhook("label", "edited", MAINTAINER, label=forge.label_json(new), changes=changes))
            bot.work()
        else:
            bot.sync()

    return run


@pytest.mark.parametrize("by_webhook", [True, False], ids=["webhook", "sync"])
def test_a_renamed_label_keeps_its_figures_switch_and_feedback(rename, bot, visitor, by_webhook):
    accepted, waiting = bot.file(SOLVED_CRASH), bot.file(SOLVED_CRASH)
    bot.people.label(accepted, OLD)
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
        ({"a": "2", "b": "1"}, []),
        ({"c": "1", "d": "1"}, []),
        ({"c": None, "b": "2"}, []),
    ],
    ids=["a freed name is taken", "swapped", "ids that are not unique", "no id"],
)
def test_a_sync_takes_only_sure_renames(bot, listed, renames):
    with bot.start(trained=False).database.writing() as db:
        labels.replace_all(db, bot.repo, [LabelRecord(name="a", id="1"), LabelRecord(name="b", id="2")])
        label_renames.detect(db, bot.repo, [LabelRecord(name=name, id=id_) for name, id_ in listed.items()])

    with bot.database.reading() as db:
        assert label_renames.since(db, bot.repo, 0) == renames
