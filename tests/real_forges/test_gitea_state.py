"""The store, the pages and a real Gitea agree: through late webhooks, quick decisions, renamed labels and closes."""

import json
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from flask import Flask, request

from bot.base.environment import Environment
from bot.cli.demo.standin import Delivery
from bot.cli.workspace import Workspace
from bot.store import actions, events, feedback, issue_labels, suggestions
from bot.web.server import Server
from tests.dashboard.visitor import Visitor
from tests.real_forges.gitea_repository import MAINTAINER, REPORTER, Repository
from tests.support.process import serving, wait_for
from tests.support.samples import (
    ITS_ORIGINAL,
    NEW_CRASH,
    OPEN_CRASH,
    OPEN_ORIGINAL,
    SCREENSHOT,
    SOLVED_CRASH,
    TRACKER,
)


@pytest.fixture(scope="module")
def filled(gitea):
    repo = Repository(gitea)
    repo.numbers = repo.fill(TRACKER)
    return repo


class Running:
    """The service, with someone at its dashboard."""

    def __init__(self, url, repo, token):
        self.url, self.repo, self.workspace = url, repo, Workspace()
        self.visitor = Visitor(SimpleNamespace(url=url))
        self.visitor.sign_in(token)

    def read(self, query, *arguments):
        stored = self.workspace.repo(f"gitea:{self.repo.path}")
        with self.workspace.database.reading() as db:
            return query(db, stored, *arguments)

    def settle(self):
        """Waits until there has been no work for a second, as Gitea sends its webhooks from a queue."""
        work = (events.unhandled, suggestions.next_waiting, actions.next_pending)
        quiet = []

        def is_settled():
            quiet[:] = [] if any(map(self.read, work)) else [*quiet, True]
            return len(quiet) >= 20

        wait_for(is_settled)

    def send(self, path, number, verb, **fields):
        seen = self.visitor.as_shown(SimpleNamespace(number=number), **fields)
        return self.visitor.post(path, back="/", do=verb, issue=json.dumps(seen), **fields)


@pytest.fixture
def start(dejabug, monkeypatch):
    @contextmanager
    def run(repo, **settings):
        repo.connect(monkeypatch, **settings)
        dejabug("sync")
        dejabug("train")
        token = dejabug("tokens", "add", "teammate").stdout.strip()
        with serving(Environment.current()) as service:
            hook = repo.send_webhooks_to(service.url)
            yield Running(service.url, repo, token)
            repo.call(MAINTAINER, "DELETE", f"/hooks/{hook}")

    return run


def test_a_replayed_webhook_makes_no_private_repository_public(gitea, start):
    app = Repository(gitea, "app")
    core, lost = Repository(gitea, "core", app.owner), []
    original = next(record for record in TRACKER if record.number == ITS_ORIGINAL)
    failing = Flask(__name__)
    failing.post("/webhooks/gitea")(lambda: (lost.append(Delivery(dict(request.headers), request.data)), ("", 503))[1])
    core.fill([original.model_copy(update={"title": "The public title"})])

    with start(app, upstream=f"gitea:{core.path}") as bot, (server := Server(failing, "127.0.0.1", 0)).running():
        core.send_webhooks_to(server.url)
        earlier = app.file(SOLVED_CRASH)
        assert "The public title" in wait_for(lambda: app.said(earlier))
        core.comment(REPORTER, 1, "Any news?")
        (old, *_) = wait_for(lambda: lost)

        core.send_webhooks_to(bot.url)
        core.call(MAINTAINER, "PATCH", private=True)
        core.file(NEW_CRASH.model_copy(update={"title": "The private title"}), MAINTAINER)
        wait_for(lambda: core.path not in app.said(earlier))
        assert old.send(f"{bot.url}/webhooks/gitea").status_code == 202
        later = app.file(NEW_CRASH, "second-reporter")
        wait_for(lambda: bot.read(suggestions.find, later))
        bot.settle()

        assert bot.workspace.repo(f"gitea:{core.path}").private
        assert core.path not in app.said(later)


def test_accept_undo_accept_and_then_renamed_labels(filled, start):
    repo = filled
    with start(repo) as bot:
        number = repo.file(SOLVED_CRASH)
        wait_for(lambda: repo.said(number))
        for _ in range(6):
            bot.send("/inbox", number, "accept", q=f"#{number}")
            wait_for(lambda: len(repo.labels_on(number)) == 2)
            bot.send("/inbox", number, "undo", q=f"#{number}", view="done")
            wait_for(lambda: not repo.labels_on(number))
        bot.send("/inbox", number, "accept", q=f"#{number}")
        bot.settle()
        given = bot.read(feedback.on_issue, number)
        assert repo.labels_on(number) == bot.read(issue_labels.on_forge, number) == {"bug", "area:cache"}
        assert "rejected" not in given.values()

        bot.visitor.post("/labels/switch", back="/", name="area:cache", mode="apply")
        ids = {label["name"]: label["id"] for label in repo.call(MAINTAINER, "GET", "/labels")}
        for name, new in [("area:cache", "spare"), ("area:cli", "area:cache"), ("area:cache", "area:cli")]:
            repo.call(MAINTAINER, "PATCH", f"/labels/{ids[name]}", name=new)
        repo.call(REPORTER, "PATCH", f"/issues/{number}", title="Reworded")
        later = repo.file(SOLVED_CRASH, "second-reporter")
        assert wait_for(lambda: repo.labels_on(later)) == {"area:cli"}
        bot.settle()
        given["label", "area:cli"] = given.pop(("label", "area:cache"))
        assert bot.read(feedback.on_issue, number) == given


@pytest.mark.parametrize("mode", ["approve", "comment"])
def test_closing_tells_the_reporter_in_a_new_comment(filled, start, mode):
    repo = filled

    def state(number):
        return repo.call(MAINTAINER, "GET", f"/issues/{number}")["state"]

    with start(repo, mode=mode) as bot:
        duplicate, vague = repo.file(OPEN_CRASH, f"{mode}-reporter"), repo.file(SCREENSHOT)
        wait_for(lambda: bot.read(actions.comments_on, vague))
        bot.settle()
        before = repo.own_comments(duplicate)

        bot.send("/inbox/backlog", duplicate, "close", view="clusters")
        repo.comment(MAINTAINER, vague, "/dejabug close")
        wait_for(lambda: state(duplicate) == state(vague) == "closed")
        bot.settle()

        *standing, closing = repo.own_comments(duplicate)
        assert (standing, len(standing)) == (before, mode == "comment")
        assert f"Closing this as a duplicate of [#{repo.numbers[OPEN_ORIGINAL]}]" in closing
        assert "Closing this as fixed" in repo.said(vague)
    # The next test has a new store, and would take this one for the original.
    repo.call(MAINTAINER, "DELETE", f"/issues/{duplicate}")


def test_a_deleted_pull_request_leaves_the_comment(gitea, start):
    repo = Repository(gitea)
    original = repo.file(NEW_CRASH, "first-reporter")
    with start(repo) as bot:
        fix = repo.merge("A title to forget", f"Fixes #{original}", "tidepool/mixing.py")
        bot.settle()
        number = repo.file(NEW_CRASH.model_copy(update={"title": "Mixing two clips fails"}))
        wait_for(lambda: "to forget" in repo.said(number))

        repo.call(MAINTAINER, "DELETE", f"/issues/{fix}")

        wait_for(lambda: "to forget" not in repo.said(number))
