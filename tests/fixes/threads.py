"""Builders for the made-up threads in these tests."""

from datetime import UTC, datetime

from classifier.fixes.threads.standing import ReadThread
from classifier.issues import Comment, Issue
from classifier.text.references import Project

REPO = "github:octo/widgets"
CLOSED_AT = datetime(2024, 5, 3, tzinfo=UTC)


def reporter(body):
    return Comment(body, "reporter", "NONE")


def maintainer(body):
    return Comment(body, "maintainer", "MEMBER")


def user(body, name="user", reactions=0):
    return Comment(body, name, "NONE", reactions=reactions)


def thread(*comments, **fields):
    defaults = {"number": 7, "title": "Export crashes", "author": "reporter", "state": "closed", "closed_at": CLOSED_AT}
    return Issue(**(defaults | fields), comments=comments)


def solution_of(issue):
    return ReadThread(issue, Project(REPO)).solution


def claimed_in(issue):
    return [claim.fixed_in for claim in ReadThread(issue, Project(REPO)).claims]
