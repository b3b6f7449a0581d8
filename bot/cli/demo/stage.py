"""Sets the demo up in a folder of its own, and files the sample's new issues."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from flask import Flask, Response, request
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from bot.base.clock import Clock
from bot.base.environment import Environment
from bot.base.errors import UserError
from bot.chat.message import BREAK
from bot.cli.demo.github import StandInGitHub
from bot.cli.demo.samples import PATH, sample_tracker
from bot.cli.demo.tracker import TrackerIssue
from bot.cli.service import running_service
from bot.cli.workspace import Workspace
from bot.issues.records import MARKER, IssueRecord
from bot.models.retrain import retrain
from bot.store import suggestions
from bot.sync.changes_and_docs import ProjectSync
from bot.sync.history import Sync
from bot.web.server import Server
from bot.worker.context import Context

REPO = f"demo:{PATH}"
TOKEN_VARIABLE, SECRET_VARIABLE = "DEJABUG_DEMO_TOKEN", "DEJABUG_DEMO_SECRET"
CHAT_VARIABLE = "DEJABUG_DEMO_CHAT"
PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Stage:
    forge: StandInGitHub
    context: Context
    url: str
    # What the stand-in chat channel was sent.
    alerts: list[str]

    def file_issue(self, record: IssueRecord) -> str | None:
        """Opens the issue on the stand-in, sends its signed webhook, and returns the comment that it then gets."""
        issue = self.forge.tracker.add_issue(record)
        self.forge.on_change(self.forge.issue_webhook("opened", issue, issue.author))
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if thread := self.forge.tracker.thread(issue.number):
                return thread[0].body.removeprefix(MARKER).strip()
            with self.context.database.reading() as db:
                answered = suggestions.find(db, self.context.repo(REPO), issue.number)
            if answered and answered.silence:
                return None
            time.sleep(0.05)
        raise UserError(f"The service did not answer issue {issue.number} within {PATIENCE_SECONDS} seconds.")

    def upload(self, name: str, text: str) -> str:
        """Serves a file as GitHub serves attachments, with no token, and returns the Markdown that links it."""
        app, path = self.forge.app, f"/user-attachments/files/1/{name}"
        app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {path: Response(text, mimetype="text/plain")})  # type: ignore[method-assign]
        return f"[{name}]({self.forge.url}{path})"

    def first_alert(self) -> str | None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.alerts and time.monotonic() < deadline:
            time.sleep(0.05)
        return self.alerts[0].replace(BREAK, "") if self.alerts else None

    def add_label(self, number: int, name: str, actor: str) -> None:
        issue = self._touch(number)
        issue.labels.append(name)
        self.forge.on_change(self.forge.issue_webhook("labeled", issue, actor, name))

    def close_as_duplicate(self, number: int, original: int, actor: str) -> None:
        issue = self._touch(number)
        issue.duplicate_of, issue.closed_at = original, issue.updated_at
        self.forge.on_change(self.forge.issue_webhook("closed", issue, actor))

    def comment(self, number: int, author: str, body: str) -> None:
        self.forge.on_change(
            self.forge.comment_webhook("created", self.forge.tracker.add_comment(number, author, body))
        )

    def _touch(self, number: int) -> TrackerIssue:
        """Changes within one second cannot be put in order, and no person is that quick."""
        issue = self.forge.tracker.issues[number]
        while self.forge.tracker.now() <= issue.updated_at:
            time.sleep(0.05)
        issue.updated_at = self.forge.tracker.now()
        return issue


@contextmanager
def staged(port: int) -> Iterator[Stage]:
    """The user's own config, database and tokens are never touched."""
    tracker = sample_tracker(Clock())
    forge = StandInGitHub(tracker, token=secrets.token_hex(), secret=secrets.token_hex())
    os.environ.update({TOKEN_VARIABLE: forge.token, SECRET_VARIABLE: forge.secret, "no_proxy": "127.0.0.1"})
    alerts: list[str] = []
    with ExitStack() as stack:
        os.environ[CHAT_VARIABLE] = stack.enter_context(stand_in_channel(alerts))
        home = Path(stack.enter_context(TemporaryDirectory(prefix="dejabug-demo-", ignore_cleanup_errors=True)))
        stack.enter_context(forge.running())
        workspace = _workspace(home, forge.api_url)
        stack.callback(workspace.database.close)
        _learn(workspace)
        context, server = stack.enter_context(running_service(workspace, "127.0.0.1", port))
        forge.send_webhooks_to(f"{server.url}/webhooks/demo")
        yield Stage(forge, context, server.url, alerts)


def _workspace(home: Path, api_url: str) -> Workspace:
    forge = {"kind": "github", "api_url": api_url, "token_env": TOKEN_VARIABLE, "secret_env": SECRET_VARIABLE}
    config_path = home / "config.yaml"
    chat = {"team": {"kind": "json", "url_env": CHAT_VARIABLE, "alerts": ["surge"]}}
    repos = {REPO: {"public_search": True}}
    config_path.write_text(yaml.safe_dump({"forges": {"demo": forge}, "repos": repos, "chat": chat}))
    return Workspace(Environment(home, config_path), needs_config=True)


def _learn(workspace: Workspace) -> None:
    clock, repo = Clock(), workspace.repo(REPO)
    forge = workspace.forge("demo", clock)
    Sync(workspace.database, forge, repo, clock).run()
    ProjectSync(workspace.database, forge.project, repo, clock).run(workspace.config.repo(REPO).all_docs)
    retrain(workspace.database, repo, workspace.config.repo(REPO), clock)


@contextmanager
def stand_in_channel(received: list[str]) -> Iterator[str]:
    """A chat channel that takes alerts as JSON. Gives its address, and adds the text of each message to the list."""
    app = Flask(__name__)

    @app.post("/")
    def take() -> str:
        received.append(request.get_json()["text"])
        return "ok"

    server = Server(app, "127.0.0.1", 0)
    with server.running():
        yield server.url
