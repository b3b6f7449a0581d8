import json
from dataclasses import replace

import pytest
from sqlalchemy import MetaData

from bot.issues.conversion import as_issue
from bot.issues.files import issues_in
from bot.issues.records import CommentRecord, IssueRecord
from bot.store import comments, issues, migrating, repos, threads
from tests.support.marks import on_sqlite

COPY = "Created by: reporter\n\nIt stops."
CLAIM = {"body": "Created by: reporter\n\n`pip install other` fixed it."}


@pytest.mark.parametrize(
    ("account", "author"),
    [
        ({"author": "stranger"}, "stranger"),
        ({"author": "workflow[bot]"}, "workflow[bot]"),
        ({"author": "owner", "author_association": "OWNER"}, "owner"),
        ({}, None),
        ({"author": "importer"}, "reporter"),
    ],
)
def test_only_a_mirrors_account_can_post_in_anothers_name(workspace, account, author):
    """The account has filed every issue in other people's names. A forge and a file must agree."""
    filed = [{"number": number, "title": "t", "body": COPY} | account for number in range(1, 30)]
    repo = replace(workspace.repo("widgets"), mirror_accounts=["importer"])
    # A webhook's comment waits in the queue as JSON.
    queued = CommentRecord(id="7", issue=1, **CLAIM, **account).model_dump_json()

    with workspace.database.writing() as db:
        issues.save(db, repo, [IssueRecord(**fields) for fields in filed])
        comments.save(db, repo, [CommentRecord.model_validate_json(queued)])
        synced = threads.by_number(db, repo, [1])[1]
    in_file = issues_in(iter([json.dumps([filed[0] | {"comments": [CLAIM | account]}, *filed[1:]])]), "file")

    for read in (synced, as_issue(in_file[0], ["importer"])):
        assert (read.author, read.comments[0].author, read.comments[0].by_maintainer) == (author, author, False)


@pytest.mark.parametrize(("mirrors", "authors"), [([], ["copier"] * 2), (["copier"], ["reporter", "helper"])])
def test_an_old_store_credits_its_copies_as_the_setting_says_and_is_synced_whole_again(workspace, mirrors, authors):
    with workspace.database.writing() as db:
        migrating.rebuild_at(db, "0009")
        old = MetaData()
        old.reflect(db)
        synced = {"sync_state": {"since": "2024-05-01T00:00:00Z"}, "revision": 0, "caught_up_revision": 0}
        db.execute(
            old.tables["repos"].insert(), [{"id": 1, "name": "mirror"} | synced, {"id": 2, "name": "other"} | synced]
        )
        post = {"repo_id": 1, "number": 1, "body": ""}
        issue = {"title": "t", "by_bot": False, "state": "open", "revision": 0, "mirrored_by": "copier"}
        db.execute(old.tables["issues"].insert().values(author="reporter", **post, **issue))
        db.execute(
            old.tables["comments"].insert().values(author="helper", mirrored=True, deleted=False, reactions=0, **post)
        )

        migrating.upgrade(db)
        repo = repos.find(db, "mirror")
        issues.credit_mirrors(db, repo, mirrors)

        (stored,) = threads.everything(db, repo)
        assert [stored.author, stored.comments[0].author] == authors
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
