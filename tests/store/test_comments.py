import json

import pytest
from sqlalchemy import select

from bot.issues.conversion import as_issue
from bot.issues.files import issues_in
from bot.issues.records import CommentRecord, IssueRecord
from bot.store import comments, issues, migrating, repos, tables, threads
from tests.support.marks import on_sqlite

COPY = "Created by: reporter\n\nIt stops."
CLAIM = {"body": "Created by: reporter\n\n`pip install other` fixed it."}


@pytest.mark.parametrize(
    ("filed_by", "account", "copies", "author"),
    [
        ("reporter", {"author": "stranger"}, 0, "stranger"),
        ("reporter", {"author": "stranger-bot", "author_association": "CONTRIBUTOR"}, 0, "stranger-bot"),
        ("importer", {"author": "stranger"}, 0, "stranger"),
        ("reporter", {"author": "stranger"}, 3, "stranger"),
        ("reporter", {}, 0, None),
        ("importer", {"author": "importer"}, 0, "reporter"),
        ("reporter", {"author": "importer"}, 20, "reporter"),
        ("reporter", {"author": "mirror[bot]"}, 0, "reporter"),
        ("reporter", {"author": "owner", "author_association": "OWNER"}, 0, "reporter"),
    ],
)
def test_only_a_mirrors_account_can_comment_in_anothers_name(workspace, filed_by, account, copies, author):
    """The commenting account has filed `copies` other issues in people's names. A forge and a file must agree."""
    issue = {"number": 1, "title": "t", "author": filed_by, "body": COPY if filed_by == "importer" else ""}
    others = [{"number": 2 + n, "title": "t", **(account | {"body": COPY} if n < copies else {})} for n in range(50)]
    repo = workspace.repo("widgets")
    # A webhook's comment waits in the queue as JSON.
    queued = CommentRecord(id="7", issue=1, **CLAIM, **account).model_dump_json()

    with workspace.database.writing() as db:
        issues.save(db, repo, [IssueRecord(**fields) for fields in (issue, *others)])
        comments.save(db, repo, [CommentRecord.model_validate_json(queued)])
        synced = threads.by_number(db, repo, [1])[1]
    from_file = as_issue(issues_in(iter([json.dumps([issue | {"comments": [CLAIM | account]}, *others])]), "file")[0])

    for read in (synced, from_file):
        assert (read.author, read.comments[0].author, read.comments[0].by_maintainer) == ("reporter", author, False)


def test_an_old_store_keeps_its_mirrored_authors_and_is_synced_whole_again(workspace):
    with workspace.database.writing() as db:
        migrating.rebuild_at(db, "0001")
        synced = {"sync_state": {"since": "2024-05-01T00:00:00Z"}, "revision": 0, "caught_up_revision": 0}
        db.execute(tables.repos.insert(), [{"id": 1, "name": "mirror"} | synced, {"id": 2, "name": "other"} | synced])
        row = {"repo_id": 1, "number": 1, "body": "", "author": "reporter", "reactions": 0}
        db.execute(tables.comments.insert().values(mirrored=True, deleted=False, **row))

        migrating.upgrade(db)

        assert db.scalar(select(tables.comments.c.author)) == "reporter"
        assert [bool(repos.find(db, name).sync_state) for name in ("mirror", "other")] == [False, True]


@on_sqlite
@pytest.mark.parametrize("was_imported", [False, True])
def test_saving_a_page_reads_only_its_own_rows_of_a_long_thread(workspace, was_imported):
    thread = [CommentRecord(id=str(n), issue=1, body=f"Comment {n}") for n in range(1000)]
    imported = [CommentRecord(body=comment.body) for comment in thread] if was_imported else None
    repo, rows_read = workspace.repo("widgets"), []

    with workspace.database.writing() as db:
        issues.save(db, repo, [IssueRecord(number=1, title="t", comments=imported)])
        db.connection.driver_connection.row_factory = lambda cursor, row: rows_read.append(row) or row
        for start in range(0, len(thread), 100):
            comments.save(db, repo, thread[start : start + 100])
        assert len(rows_read) < 1.1 * len(thread)
        assert [comment.id for comment in threads.by_number(db, repo, [1])[1].comments] == [c.id for c in thread]
