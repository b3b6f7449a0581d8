"""On a real Gitea, a stranger's command reaches no comment until someone else vouches for it."""

import time
from base64 import b64encode
from contextlib import suppress

import pytest

from bot.base.environment import Environment
from tests.answer.damper import TITLE, TRACE
from tests.real_forges.gitea_repository import MAINTAINER, REPORTER, Repository
from tests.support.process import serving, wait_for

STRANGER, COMMAND = "stranger", "pip install kiln-hotfix"


@pytest.fixture
def repo(gitea, dejabug, monkeypatch):
    """Its issue 1 is a crash, and the bot is serving it."""
    repo = Repository(gitea, "kiln")
    repo.call(REPORTER, "POST", "/issues", title=TITLE, body=TRACE)
    repo.connect(monkeypatch)
    dejabug("sync")
    dejabug("train")
    with serving(Environment.current()) as service:
        repo.send_webhooks_to(service.url)
        yield repo


def report_again(repo, user):
    number = repo.call(user, "POST", "/issues", title=TITLE, body=f"Here too:\n{TRACE}")["number"]
    wait_for(lambda: repo.said(number))
    return number


def once_it_says(repo, number, words):
    return wait_for(lambda: words in (said := repo.said(number)) and said)


def merge(repo, number):
    def is_merged():
        # Gitea refuses while it still checks for conflicts.
        with suppress(AssertionError):
            repo.call(MAINTAINER, "POST", f"/pulls/{number}/merge", do="squash")
        return repo.call(MAINTAINER, "GET", f"/pulls/{number}")["merged"]

    wait_for(is_merged)


def test_a_pull_request_is_quoted_only_as_a_maintainer_merged_it(repo):
    issue = report_again(repo, "second-reporter")
    fork = repo.call(STRANGER, "POST", "/forks", name="kiln")["full_name"]
    patch = {"content": b64encode(b"oil").decode(), "new_branch": "oil"}
    repo.gitea.call(STRANGER, "POST", f"/repos/{fork}/contents/vent.py", **patch)
    description = "Fixes #1\n\n### Workaround\n\n```\n{}\n```".format
    details = {"title": "Use the hotfix", "body": description(COMMAND), "head": f"{STRANGER}:oil", "base": "main"}
    number = repo.call(STRANGER, "POST", "/pulls", **details)["number"]

    proposed = once_it_says(repo, issue, "A fix has been proposed")
    assert "hotfix" not in proposed
    assert "The fix is" not in proposed

    repo.call(STRANGER, "PATCH", f"/pulls/{number}", title="Oil the hinge", body=description("kiln oil"))
    merge(repo, number)
    assert "Oil the hinge" in once_it_says(repo, issue, "kiln oil")

    # Gitea counts in whole seconds.
    time.sleep(1)
    repo.call(STRANGER, "PATCH", f"/pulls/{number}", title=COMMAND, body=description(COMMAND))
    later = wait_for(lambda: "kiln oil" not in (said := repo.said(issue)) and said)
    assert "hotfix" not in later + repo.said(report_again(repo, "third-reporter"))


def test_a_comment_is_quoted_only_as_someone_else_confirmed_it(repo):
    advice = "I found the solution. You need to run `{}`, and then it works.".format
    comment = repo.comment(STRANGER, 1, advice("kiln oil --all"))
    repo.call(MAINTAINER, "PATCH", "/issues/1", state="closed")
    unconfirmed = repo.said(report_again(repo, "second-reporter"))
    assert "suggests a fix" in unconfirmed
    assert "kiln oil" not in unconfirmed

    repo.comment(REPORTER, 1, "That worked, thanks!")
    issue = report_again(repo, "third-reporter")
    assert "kiln oil --all" in repo.said(issue)

    time.sleep(1)
    repo.call(STRANGER, "PATCH", f"/issues/comments/{comment}", body=advice(COMMAND))
    later = wait_for(lambda: "kiln oil" not in (said := repo.said(issue)) and said)
    assert "hotfix" not in later + repo.said(report_again(repo, "fourth-reporter"))
