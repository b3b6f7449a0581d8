"""Signing in as a GitHub App, on an Enterprise Server."""

import pytest

from bot.forges.errors import BadTokenError
from tests.support.bot import write_config
from tests.support.forges import MAINTAINER, SECRET_VARIABLE
from tests.support.github_app import FakeAppGitHub, Installation, app_settings, private_key
from tests.support.marks import on_forges, on_sqlite
from tests.support.samples import ITS_ORIGINAL, NEW_CRASH, OPEN_CRASH, OPEN_ORIGINAL, SOLVED_CRASH, TRACKER

pytestmark = [on_sqlite, on_forges(FakeAppGitHub)]
MINT = "POST .*/access_tokens"


@pytest.fixture
def as_app(forge, monkeypatch):
    return {"forge": app_settings(forge.api_url, monkeypatch) | {"secret_env": SECRET_VARIABLE}}


def said(forge, issue):
    (comment,) = forge.tracker.thread(issue.number)
    assert comment.author == forge.login
    return comment.body


def test_an_app_syncs_comments_and_labels_with_one_token(bot, forge, as_app):
    issue = bot.start({"labels": {"apply": True}}, forges=as_app).file(SOLVED_CRASH)

    assert f"#{ITS_ORIGINAL}" in said(forge, issue)
    assert "bug" in issue.labels
    assert bot.stored(issue.number).comments == ()
    assert forge.faults.count(MINT) == 1
    assert not bot.stores("ghs_")


def test_enterprise_servers_graphql_is_found(bot, forge, as_app):
    unlinked = next(record for record in TRACKER if record.state == "closed" and not record.duplicate_of)
    forge.tracker.issues[unlinked.number].duplicate_of = ITS_ORIGINAL

    assert bot.start(forges=as_app).stored(unlinked.number).duplicate_of == ITS_ORIGINAL


def test_the_token_is_renewed_before_it_expires(bot, forge, clock, as_app):
    bot.start(forges=as_app)
    clock.advance(minutes=58)

    assert f"#{ITS_ORIGINAL}" in said(forge, bot.file(SOLVED_CRASH))
    assert (forge.faults.count(MINT), forge.faults.count("POST .*/comments")) == (2, 1)


def test_an_app_that_was_installed_anew_carries_on(bot, forge, as_app):
    bot.start(forges=as_app)
    forge.installations = [Installation(2)]

    assert f"#{ITS_ORIGINAL}" in said(forge, bot.file(SOLVED_CRASH))


def test_a_right_that_was_granted_since_the_token_was_made_is_used(bot, forge, as_app):
    forge.installations[0].issues = "read"
    bot.start(forges=as_app)
    forge.installations[0].issues = "write"

    assert f"#{ITS_ORIGINAL}" in said(forge, bot.file(SOLVED_CRASH))


def test_a_repository_that_moved_to_another_installation_keeps_its_comment(bot, forge, as_app):
    forge.tracker.private = True
    issue = bot.start(forges=as_app).file(SOLVED_CRASH)
    forge.installations[0].covers_repo = False
    forge.installations.append(Installation(2))

    bot.people.move_repo("new-owner/tidepool")
    bot.people.edit(issue, title=OPEN_CRASH.title, body=OPEN_CRASH.body)
    bot.work()

    assert f"#{OPEN_ORIGINAL}" in said(forge, issue)


def test_a_comment_waits_while_the_app_is_not_installed(bot, forge, as_app):
    bot.start(forges=as_app)
    forge.installations = []
    issue = bot.people.open(SOLVED_CRASH)
    bot.work(wait=False)
    assert "not installed" in bot.actions(issue)[0].reason

    forge.installations = [Installation(2)]
    bot.work()

    assert f"#{ITS_ORIGINAL}" in said(forge, issue)


@pytest.mark.parametrize("event", ["installation", "installation_repositories"])
def test_an_installation_event_starts_a_sync(bot, forge, as_app, event):
    bot.start(forges=as_app)
    unannounced = forge.tracker.add_issue(NEW_CRASH)

    bot.deliver(forge.webhook(event, "created", MAINTAINER, repository=None, installation={"id": 1}))
    bot.work()

    assert bot.stored(unannounced.number)


def test_a_public_repository_is_read_without_an_installation_but_not_written(bot, forge, as_app):
    forge.installations[0].covers_repo = False
    client = bot.start(forges=as_app).context.forge(bot.repo)

    assert bot.stored(ITS_ORIGINAL)
    with pytest.raises(BadTokenError, match="not installed"):
        client.post_comment(forge.tracker.path, ITS_ORIGINAL, "Hello")


@pytest.mark.parametrize(
    ("key", "covers_repo", "status", "finding"),
    [
        (lambda: private_key().replace("\n", "\\n"), True, 0, "belongs to made-up-app[bot]"),
        (private_key, False, 1, "Install it there"),
        (lambda: private_key("another app's"), True, 1, "Put a new one in GITHUB_APP_PRIVATE_KEY"),
        (lambda: "app.pem", True, 1, "the text of its .pem file"),
        (lambda: "", True, 1, "GITHUB_APP_PRIVATE_KEY is not set"),
    ],
)
def test_doctor_knows_an_app(dejabug, environment, forge, as_app, monkeypatch, key, covers_repo, status, finding):
    write_config(environment, forge, forges=as_app)
    monkeypatch.setenv("GITHUB_APP_PRIVATE_KEY", key())
    forge.installations[0].covers_repo = covers_repo

    assert finding in dejabug("doctor", status=status).stdout
