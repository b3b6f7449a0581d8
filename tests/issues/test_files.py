import gzip
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.base.errors import UserError
from bot.issues.conversion import as_issue
from bot.issues.files import read_issues
from bot.issues.records import IssueRecord

PLAIN = {
    "number": 7,
    "title": "崩溃 on start",
    "body": "line one\nline two",
    "labels": ["bug"],
    "author": "u1",
    "state": "closed",
    "state_reason": "not_planned",
    "created_at": "2024-05-01T10:00:00Z",
    "closed_at": "2024-05-03T17:00:00+08:00",
}
REST = PLAIN | {"author": None, "user": {"login": "u1"}, "labels": [{"name": "bug", "color": "fff"}], "comments": 4}
GH = {key: PLAIN[key] for key in ("number", "title", "body")} | {
    "author": {"login": "u1", "name": "Shown Name"},
    "labels": [{"name": "bug"}],
    "state": "CLOSED",
    "stateReason": "NOT_PLANNED",
    "createdAt": PLAIN["created_at"],
    "closedAt": PLAIN["closed_at"],
}
OTHER = {"number": 8, "title": "", "body": None, "labels": None, "comments": None, "unknown": 1}
PULL = {"number": 9, "title": "A change", "pull_request": {"url": "x"}}


@pytest.fixture
def read(tmp_path):
    def read_content(content, name="issues.json", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [as_issue(record) for record in read_issues(str(tmp_path / name), **options)]

    return read_content


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@pytest.mark.parametrize(
    "content",
    [
        lines(PLAIN, OTHER),
        "\ufeff\r\n" + lines(PLAIN, OTHER).replace("\n", "\r\n\r\n"),
        gzip.compress(lines(PLAIN, OTHER).encode(), mtime=0),
        json.dumps([REST, PULL, OTHER], indent=2),
        json.dumps([REST]) + json.dumps([OTHER]),
        json.dumps([[REST], [OTHER]]),
        json.dumps([GH, OTHER | {"closedAt": "0001-01-01T00:00:00Z", "stateReason": ""}]),
        json.dumps(GH, indent=2) + "\n" + json.dumps(OTHER, indent=2),
    ],
    ids=["lines", "windows", "gzip", "rest", "paginate", "slurp", "gh", "jq"],
)
@pytest.mark.parametrize("name", ["issues.json", "saved"])
def test_every_form_gives_the_same_issues(read, content, name):
    first, second = read(content, name, text_too=True)

    assert (first.number, first.title, first.body) == (7, "崩溃 on start", "line one\nline two")
    assert (first.author, first.labels, first.state, first.state_reason) == ("u1", ("bug",), "closed", "not_planned")
    assert first.closed_at == datetime(2024, 5, 3, 9, tzinfo=UTC)
    assert (second.number, second.body, second.state, second.closed_at) == (8, "", "open", None)


def test_ghs_comments(read):
    comment = {
        "id": "IC_kwDO",
        "url": "https://example.org/o/r/issues/7#issuecomment-55",
        "author": {"login": "u2"},
        "authorAssociation": "MEMBER",
        "body": "Duplicate of #3",
        "reactionGroups": [
            {"content": "THUMBS_UP", "users": {"totalCount": 2}},
            {"content": "CONFUSED", "users": {"totalCount": 5}},
        ],
    }

    (issue,) = read(json.dumps([GH | {"comments": [comment]}]))

    assert (issue.comments[0].id, issue.comments[0].reactions, issue.duplicate_of) == ("55", 2, 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines(PLAIN) + "\n" + '{"number": 8, "title": "cut', "line 3, column 24: not valid JSON"),
        (lines(PLAIN, {"number": 8}), "line 2: 'title' is missing"),
        (lines({"number": "x", "title": "t"}), "line 1: 'number' is 'x'"),
        (lines({"number": 10**12, "title": "t"}), "line 1: 'number'"),
        (lines(PLAIN | {"created_at": "someday"}), "line 1: 'created_at' is 'someday'"),
        (lines(PLAIN, "text"), "line 2: this should be a JSON object"),
        (json.dumps([OTHER, {"title": "t"}], indent=1), "line 10: 'number' is missing"),
        (json.dumps([PLAIN])[:-1], "array is not closed"),
        (gzip.compress(lines(PLAIN).encode(), mtime=0)[:-9], "damaged gzip"),
        ('{"a":' * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if len(value) < 45 else "",
)
def test_a_bad_file_is_refused_with_its_line(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_any_bytes_are_read_or_refused_in_words(read):
    valid = lines(PLAIN, GH).encode()

    @given(
        st.integers(0, len(valid)),
        st.integers(0, 30),
        st.binary(max_size=8) | st.sampled_from([b"[", b"null", b"{}", b'"']),
    )
    def check(start, length, junk):
        try:
            issues = read(valid[:start] + junk + valid[start + length :])
        except UserError as error:
            assert "issues.json" in str(error)
        else:
            assert 1 <= len(issues) <= 2

    check()


TRACE = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nKeyError: 1'
PARAGRAPH = "I ran it today. It stopped at once. Nothing was printed."


@pytest.mark.parametrize(
    ("text", "title", "author", "body"),
    [
        ("[Bug] It stops\r\n\r\nOn start.\r\n", "[Bug] It stops", None, "On start."),
        ("KeyError: 'id'\nIt happens daily", "KeyError: 'id'", None, "It happens daily"),
        ("\ufeffCreated by: user-3\n\nIt stops.", "", "user-3", "It stops."),
        ("该分支不存在\nIt stops\n*Created by: user-3*\nOn start.", "It stops", "user-3", "On start."),
        (TRACE, "", None, TRACE),
        ("java.lang.Error: no\n\tat a.B.c(B.java:1)", "", None, "java.lang.Error: no\n\tat a.B.c(B.java:1)"),
        (f"{PARAGRAPH}\nHelp", "", None, f"{PARAGRAPH}\nHelp"),
    ],
)
def test_a_text_file_is_one_issue(read, text, title, author, body):
    (issue,) = read(text, "report.txt", text_too=True)

    assert (issue.title, issue.author, issue.body) == (title, author, body)


def test_a_comment_that_gh_lists_as_hidden_spam_loses_its_text():
    thread = [{"body": "Download my fix", "minimizedReason": reason} for reason in ("SPAM", "abuse", "OUTDATED", "")]

    record = IssueRecord.model_validate({"number": 1, "title": "t", "comments": thread})

    assert [bool(comment.body) for comment in record.comments] == [False, False, True, True]
