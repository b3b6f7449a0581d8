"""A file changes only what it holds, and undoes nothing newer."""

import json
from datetime import UTC, datetime

import pytest

from bot.issues.records import CommentRecord, IssueRecord
from bot.store import comments, issues, repos, threads

NAME = "example/widgets"
MAY, JUNE, JULY = (f"2024-{month}-01T00:00:00Z" for month in ("05", "06", "07"))
STORED = {"number": 1, "title": "It stops", "body": "On start.", "labels": ["bug"], "duplicate_of": 9}
STORED |= {"state": "closed", "state_reason": "duplicate", "closed_at": JUNE}
EXPORT = {"number": 1, "title": "Private name", "body": "Private text", "state": "open", "labels": []}
EXPORT |= {"comments": [{"body": "Deleted since", "created_at": MAY}, {"body": "New", "created_at": JULY}]}


@pytest.fixture
def load(dejabug, workspace):
    def import_and_read(content):
        result = dejabug(
            "import", "-", "--repo", NAME, input=content if isinstance(content, str) else json.dumps(content)
        )
        repo = workspace.repo(NAME)
        with workspace.database.reading() as db:
            return threads.by_number(db, repo, [1]).get(1), result.stderr

    return import_and_read


@pytest.fixture
def synced(workspace):
    repo = workspace.repo(NAME)
    with workspace.database.writing() as db:
        issues.save(db, repo, [IssueRecord(**STORED | {"labels": ["bug", "question"]}, updated_at=MAY)])
        issues.save(db, repo, [IssueRecord(**STORED, updated_at=JUNE)])
        comments.save(db, repo, [CommentRecord(id="5", issue=1, body="Thanks", created_at=MAY)])
        repos.change(db, repo, synced_at=datetime(2024, 6, 2, tzinfo=UTC))
    return repo


def facts(issue):
    return issue.title, issue.body, issue.state, issue.duplicate_of, [comment.body for comment in issue.comments]


def test_a_file_changes_only_its_own_columns(load):
    load(STORED | {"comments": [{"body": "Thanks"}]})

    issue, _ = load("number,title,labels\n1,It stops at once,crash\n")

    assert facts(issue) == ("It stops at once", "On start.", "closed", 9, ["Thanks"])
    assert (issue.labels, issue.state_reason, issue.closed_at.month) == (("crash",), "duplicate", 6)


def test_a_file_can_empty_the_body_and_reopen_an_imported_issue(load):
    load(STORED)

    issue, _ = load("number,title,body,state\n1,It stops,,open\n")

    assert (*facts(issue), issue.closed_at, issue.labels) == ("It stops", "", "open", None, [], None, ("bug",))


def test_two_records_of_one_issue_add_up(load):
    issue, _ = load([STORED, {"number": 1, "title": "Renamed"}])

    assert facts(issue) == ("Renamed", "On start.", "closed", 9, [])


def test_an_undated_sheet_only_adds_labels_that_a_synced_issue_never_had(load, synced):
    issue, _ = load('number,title,labels\n1,Old title,"crash, question"\n')

    assert (facts(issue), issue.labels) == (("It stops", "On start.", "closed", 9, ["Thanks"]), ("bug", "crash"))


@pytest.mark.parametrize("updated_at", [None, MAY, JUNE])
def test_an_export_that_may_be_older_brings_nothing_back(load, synced, updated_at):
    issue, message = load(EXPORT | {"updated_at": updated_at})

    assert (facts(issue), issue.labels) == (("It stops", "On start.", "closed", 9, ["Thanks"]), ("bug",))
    assert "of 1 issue were kept" in message


def test_a_newer_export_updates_a_synced_issue_and_adds_the_later_comments(load, synced):
    issue, message = load(EXPORT | {"updated_at": JULY})

    assert facts(issue) == ("Private name", "Private text", "open", None, ["Thanks", "New"])
    assert "were kept" not in message


@pytest.mark.parametrize("why", ["deleted", "missing"])
def test_no_file_brings_back_an_issue_that_left_the_forge(load, synced, workspace, why):
    with workspace.database.writing() as db:
        issues.withhold(db, synced, 1, why, updated_at=None)

    assert load(EXPORT | {"updated_at": JULY})[0] is None


def test_a_file_that_mixes_repositories_is_refused(dejabug):
    mixed = [{"number": 1, "title": "t", "url": f"https://example.org/{name}/issues/1"} for name in "ab"]

    assert "share the number 1" in dejabug("import", "-", "--repo", NAME, input=json.dumps(mixed), status=1).stderr
