"""Against a real Gitea, as an account with write access and the narrowest token that the docs name."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.base.environment import Environment
from bot.forges.errors import BadTokenError, NotFoundError
from bot.forges.interface import Votes
from tests.real_forges.gitea_repository import BOT, MAINTAINER, REPORTER, Repository
from tests.real_forges.settings import every_page
from tests.support.process import serving, wait_for
from tests.support.samples import ITS_ORIGINAL, OPEN_CRASH, OPEN_ORIGINAL, SOLVED_CRASH, TRACKER


@pytest.fixture
def repo(gitea):
    return Repository(gitea)


def test_from_a_first_sync_to_a_comment_a_label_an_edit_a_command_and_a_renaming(repo, dejabug, monkeypatch):
    numbers = repo.fill(TRACKER)
    original = f"[#{numbers[ITS_ORIGINAL]}]"
    repo.add_label("needs-info")
    repo.connect(monkeypatch, labels={"apply": True})
    comment_count = sum(len(record.comments or ()) for record in TRACKER)
    assert f"read {len(TRACKER)} issues and {comment_count} comments" in dejabug("sync").stdout
    dejabug("train")
    assert "may set labels" in dejabug("doctor").stdout

    with serving(Environment.current()) as service:
        repo.send_webhooks_to(service.url)

        number = repo.file(SOLVED_CRASH)
        assert original in wait_for(lambda: repo.said(number))
        wait_for(lambda: "bug" in repo.labels_on(number))

        repo.call(REPORTER, "PATCH", f"/issues/{number}", title=OPEN_CRASH.title, body=OPEN_CRASH.body)
        wait_for(lambda: f"#{numbers[OPEN_ORIGINAL]}" in repo.said(number) and original not in repo.said(number))

        repo.comment(REPORTER, number, "/dejabug label question")
        repo.comment(MAINTAINER, number, "/dejabug label needs-info")
        wait_for(lambda: "needs-info" in repo.labels_on(number))
        assert "question" not in repo.labels_on(number)

        repo.path = repo.call(MAINTAINER, "PATCH", name="rockpool")["full_name"]
        later = repo.file(SOLVED_CRASH, "second-reporter")
        assert original in wait_for(lambda: repo.said(later))
    assert not any(repo.said(old) for old in numbers.values())


def test_comments_votes_and_labels(repo, monkeypatch):
    client, number = repo.connect(monkeypatch), repo.file(SOLVED_CRASH)
    repo.add_label("kind/需要 info")
    repo.gitea.call(MAINTAINER, "POST", f"/orgs/{repo.owner}/labels", name="of-the-organisation", color="#0075ca")

    comment_id = client.post_comment(repo.path, number, "First")
    client.edit_comment(repo.path, number, comment_id, "Second")
    assert [(c.id, c.author, c.body) for c in client.thread(repo.path, number)] == [(comment_id, BOT, "Second")]
    assert client.votes(repo.path, number, comment_id) == Votes()
    repo.call(REPORTER, "POST", f"/issues/comments/{comment_id}/reactions", content="-1")
    assert client.votes(repo.path, number, comment_id) == Votes(down=1, down_by=frozenset({REPORTER}))
    repo.call(MAINTAINER, "DELETE", f"/issues/comments/{comment_id}")
    with pytest.raises(NotFoundError):
        client.edit_comment(repo.path, number, comment_id, "Third")

    names = {label.name for label in client.labels(repo.path)}
    for name in names:
        client.add_label(repo.path, number, name)
    assert repo.labels_on(number) == names == {"kind/需要 info", "of-the-organisation"}
    for name in [*names, "never there"]:
        client.remove_label(repo.path, number, name)
    assert repo.labels_on(number) == set()


def test_only_what_changed_is_listed(repo, monkeypatch):
    client, number = repo.connect(monkeypatch), repo.file(SOLVED_CRASH)
    repo.comment(REPORTER, number, "Same here")
    now, minute = datetime.now(UTC), timedelta(minutes=1)

    for read in (client.issue_page, client.comment_page):
        assert [len(every_page(read, repo.path, since)) for since in (now - 5 * minute, now + minute)] == [1, 0]


@pytest.mark.parametrize("bots_role", ["write", "admin"])
def test_who_may_triage(repo, monkeypatch, bots_role):
    repo.file(SOLVED_CRASH)
    repo.call(MAINTAINER, "PUT", f"/collaborators/{BOT}", permission=bots_role)
    repo.call(MAINTAINER, "PUT", f"/collaborators/{REPORTER}", permission="read")
    client = repo.connect(monkeypatch)

    assert [client.may_triage(repo.path, login) for login in (MAINTAINER, REPORTER, "no-one")] == [True, False, False]


@pytest.mark.parametrize(("bots_role", "may_triage"), [("write", True), ("admin", False)])
def test_only_an_administrator_can_tell_a_read_only_team_from_one_that_writes(repo, monkeypatch, bots_role, may_triage):
    repo.file(SOLVED_CRASH)
    readers = {"permission": "read", "units": ["repo.issues", "repo.pulls"], "includes_all_repositories": True}
    team = repo.gitea.call(MAINTAINER, "POST", f"/orgs/{repo.owner}/teams", name="readers", **readers)
    repo.gitea.call(MAINTAINER, "PUT", f"/teams/{team['id']}/members/{REPORTER}")
    repo.call(MAINTAINER, "PUT", f"/collaborators/{BOT}", permission=bots_role)

    assert repo.connect(monkeypatch).may_triage(repo.path, REPORTER) is may_triage


def test_a_transferred_repository_is_found_from_its_old_path(repo, monkeypatch):
    client = repo.connect(monkeypatch)
    before = client.access(repo.path)

    repo.call(MAINTAINER, "POST", "/transfer", new_owner=MAINTAINER)
    after = client.access(repo.path)

    assert (after.forge_id, after.path, after.private) == (before.forge_id, f"{MAINTAINER}/tidepool", False)


def test_a_wrong_token_is_called_so(repo, monkeypatch):
    repo.token = "0" * 40

    with pytest.raises(BadTokenError):
        repo.connect(monkeypatch).login()
