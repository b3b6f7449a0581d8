"""What each release stored still opens.

A file in `released/` is that release's `dejabug export` of the demo's made-up day, and is never changed. Restoring one
builds the tables as they were then and migrates them, so it stands for a database of that release too.
"""

import gzip
import json
from collections import defaultdict
from pathlib import Path

import pytest

from bot.store import backup, migrating, tables
from bot.store.migrations.versions.v0010_one_state_of_the_forge import REWORDED_SILENCES
from tests.dashboard.visitor import PAGES, Visitor, new_token
from tests.support.bot import REPO
from tests.support.marks import on_github
from tests.support.samples import PATH

RELEASED = sorted(Path(__file__).with_name("released").glob("*.jsonl.gz"))
DEMO_REPO = f"demo:{PATH}"
# What each migration that rewrites rows makes of one, by table. None is for a row that it deletes.
REWRITES = {
    "0010": {
        "comments": lambda row: {column: value for column, value in row.items() if column != "mirrored"},
        "issue_labels": lambda row: None if row["state"] == "planned" else row,
        "suggestions": lambda row: (
            row | {"silence": REWORDED_SILENCES.get(row["silence"], row["silence"]), "undo": None}
        ),
    },
}


def rows_of(path):
    rows = defaultdict(list)
    for entry in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
        if "table" in entry:
            rows[entry["table"]].append(entry["row"])
    return rows


def test_the_current_tables_have_a_released_sample_with_rows_in_each(workspace):
    with workspace.database.reading() as db:
        assert RELEASED[-1].name == f"{migrating.current_revision(db)}.jsonl.gz"
    assert rows_of(RELEASED[-1]).keys() == tables.metadata.tables.keys() - backup.LEFT_OUT


@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.name)
def test_every_released_value_is_kept_or_rewritten_as_intended(environment, dejabug, tmp_path, released):
    dejabug("import", released)
    dejabug("export", tmp_path / "again.jsonl.gz")

    again = rows_of(tmp_path / "again.jsonl.gz")
    for table, rows in rows_of(released).items():
        for rewrites in (rewrites for revision, rewrites in REWRITES.items() if revision > released.name[:4]):
            rows = list(filter(None, map(rewrites.get(table, dict), rows)))
        kept = [{column: row[column] for column in rows[0]} for row in again[table]]
        assert sorted(kept, key=repr) == sorted(rows, key=repr), table


@on_github
@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.name)
def test_the_dashboard_shows_a_released_store(bot, dejabug, tmp_path, released):
    renamed = tmp_path / "renamed.jsonl"
    renamed.write_bytes(gzip.decompress(released.read_bytes()).replace(DEMO_REPO.encode(), REPO.encode()))
    dejabug("import", renamed)
    dejabug("train")
    visitor = Visitor(bot.start(trained=False))
    visitor.sign_in(new_token(bot))

    pages = {path: visitor.text(path) for path in PAGES}

    assert "Duplicate" in visitor.text("/", kind="duplicates")
    assert "Answer pinned" in pages["/crashes"]
    assert "maintainer-1 accepted" in pages["/activity?view=feedback"]
