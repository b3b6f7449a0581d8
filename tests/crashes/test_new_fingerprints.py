"""Pins and merges outlast a change in how fingerprints are made."""

import gzip
import io
import json
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import text

from bot.crashes import index
from bot.crashes.pins import reply_for
from bot.store import crashes, migrating, pins, repos
from classifier.issues import Issue
from classifier.settings import FrameRules
from classifier.traces import read
from tests.support.samples import LOOK_ALIKE, NEW_CRASH

RELEASED = Path(__file__).parents[1] / "store" / "released" / "0001.jsonl.gz"
# The backup's one pin was made on the first of these reports.
PINNED, REPORTS = "a060151241b55e7e", (541, 558, 560)
DELETED = {"title": "", "body": "", "withheld": "deleted"}


@pytest.fixture
def restore(workspace, dejabug, tmp_path):
    """Restores the released backup with changes to its issues, under a fingerprint that no trace has today."""

    def run(changes):
        lines = gzip.decompress(RELEASED.read_bytes()).decode().replace(PINNED, "outdated").splitlines()
        entries = list(map(json.loads, lines))
        for entry in entries:
            change = changes.get(entry.get("row", {}).get("number"), {})
            if entry.get("table") == "issues":
                entry["row"] |= change
            elif entry.get("table") == "suggestions" and change is DELETED:
                entry["row"]["answer"] = None
        (tmp_path / "backup.jsonl").write_text("\n".join(map(json.dumps, entries)))
        dejabug("import", tmp_path / "backup.jsonl")
        return workspace.stored_repo("example/tidepool")

    return run


def answered(workspace, repo):
    with workspace.database.reading() as db:
        return [bool(reply_for(db, [repo], read(record.body).fingerprint)) for record in (NEW_CRASH, LOOK_ALIKE)]


def test_training_carries_the_released_pin_over(restore, workspace, dejabug):
    repo = restore({})
    assert answered(workspace, repo) == [False, False]

    dejabug("train")

    assert answered(workspace, repo) == [True, False]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({REPORTS[0]: DELETED}, [True, False]),
        ({REPORTS[2]: {"body": LOOK_ALIKE.body}}, [True, True]),
        (dict.fromkeys(REPORTS, DELETED), [False, False]),
    ],
    ids=["its report deleted", "split in two", "every report deleted"],
)
def test_the_released_pin_follows_the_reports_that_are_left(restore, workspace, changes, expected):
    repo = restore(changes)

    index.catch_up(workspace.database, repo, FrameRules())

    assert answered(workspace, repo) == expected
    with workspace.database.reading() as db:
        assert {pin.actor for pin in pins.active(db, [repo])} == {"maintainer-1"}


def test_a_database_tells_of_closed_reports_through_its_old_model(workspace):
    model, when = io.BytesIO(), "'2026-01-01 00:00:00'"
    np.savez(model, **{"index/table/number": [7, 8, 9], "index/table/fingerprint": np.array([b"old", b"", b"old"])})
    with workspace.database.writing() as db:
        migrating.rebuild_at(db, "0001")
        for statement in (
            "repos (id, name, sync_state, revision, caught_up_revision) VALUES (1, 'one', '{}', 0, 0)",
            f"pins VALUES (1, 1, 'old', 7, '', 'Pinned.', 'someone', {when})",
            f"models VALUES (4, 1, '', 0, 0, {when}, true, '', '{{}}', '{{}}', 'key')",
            f"model_parts VALUES ('key', 0, {when}, :data)",
        ):
            db.execute(text(f"INSERT INTO {statement}"), {"data": model.getvalue()})

        migrating.upgrade(db)

        assert crashes.entries(db, repos.find(db, "one")) == {7: ("old", None), 9: ("old", None)}


def test_pins_and_merges_follow_fingerprints_that_split_and_join(workspace, clock):
    repo = workspace.repo("one")

    def fingerprint_as(db, letters):
        fingerprints = dict(enumerate(letters, 1))
        index.record(
            db, repo, FrameRules(tool=(letters,)), [Issue(number, "") for number in fingerprints], fingerprints
        )

    with workspace.database.writing() as db:
        fingerprint_as(db, "aabcdef")
        crashes.place(db, repo, [["a", "b"], ["c", "d"]])
        for old in "ef":
            made = {"number": 0, "model_format": "", "actor": "someone", "pinned_at": clock.now()}
            pins.add(db, repo, fingerprint=old, reply=f"Pinned to {old}.", **made)

        fingerprint_as(db, "PQRRSTT")

        assert crashes.group_of(db, repo, "P") == list("PQRS")
        assert reply_for(db, [repo], "T") == "Pinned to f."
        assert [pin.fingerprint for pin in pins.active(db, [repo])] == ["T", "T"]
