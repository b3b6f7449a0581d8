"""What each release stored still opens.

A file in `released/` is that release's `dejabug export` of the demo's made-up day, and is never changed. The last
stands for the current tables, and `scripts/export_sample.py` writes it. Restoring one builds the tables as they were
then and migrates them, so it stands for a database of that release too.
"""

import gzip
import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

from bot.store import backup, migrating, repos, suggestions, tables
from bot.store.migrations.versions.v0010_one_state_of_the_forge import REWORDED_SILENCES
from bot.store.migrations.versions.v0011_pointers_and_embeddings import REWORDED_SILENCE
from bot.triage.stored_answers import with_text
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
    "0011": {
        "change_keys": lambda row: None,
        "changes": lambda row: {column: value for column, value in row.items() if column != "keys_format"},
        # A test below compares what the answers say.
        "suggestions": lambda row: (
            {column: value for column, value in row.items() if column != "answer"}
            | {"silence": REWORDED_SILENCE["new"] if row["silence"] == REWORDED_SILENCE["old"] else row["silence"]}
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


@pytest.mark.parametrize("released", RELEASED[:2], ids=lambda path: path.name)
def test_a_released_answer_names_the_same_issues_labels_and_fix(workspace, dejabug, tmp_path, released):
    # With no maintainers, each fix rests on its confirmation.
    text = re.sub(rb'"(MEMBER|OWNER|COLLABORATOR)"', b"null", gzip.decompress(released.read_bytes()))
    (tmp_path / "backup.jsonl").write_bytes(text)
    dejabug("import", tmp_path / "backup.jsonl")
    old = {row["number"]: row["answer"] for row in rows_of(released)["suggestions"] if row["answer"]}
    with workspace.database.reading() as db:
        repo = repos.find(db, DEMO_REPO)
        new = with_text(db, {number: suggestions.find(db, repo, number).answer for number in old})

    for number, was in old.items():
        answer, fix = new[number], next((it for it in was["fixes"] if it["shown"]), None)
        named = [(it.get("issue", it)["number"], it["verdict"]) for it in was["duplicates"] if it["verdict"]]
        assert [(it.issue.number, it.verdict) for it in answer.matches] == named
        assert answer.shown_labels == [it["name"] for it in was["labels"] if it["shown"]]
        assert bool(answer.reply) == bool(was.get("pinned") or was.get("is_pinned"))
        assert (answer.section and answer.section.text) == (was.get("section") or {}).get("text")
        assert [it.number for it in [answer.change] if it] == [
            it["change"]["number"] for it in was.get("changes", ()) if it["shown"]
        ]
        if fix and not (answer.reply or answer.section):
            assert (answer.fix.number, answer.fix.confirmed_by) == (
                fix.get("thread", fix)["number"],
                fix["confirmed_by"],
            )
    assert any(it.fix and it.fix.confirmed_by and it.fix.text for it in new.values())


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
