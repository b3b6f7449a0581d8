"""Sets the demo up in a folder of its own, and files the sample's new issues."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.resources import as_file, files
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from bot.clock import Clock
from bot.demo.github import StandInGitHub
from bot.demo.tracker import Tracker
from bot.environment import Environment
from bot.errors import UserError
from bot.history.files import read_issues
from bot.history.sync import Sync
from bot.learning.training import retrain
from bot.records import MARKER, IssueRecord
from bot.service.context import Context
from bot.serving import running_service
from bot.store import suggestions
from bot.workspace import Workspace

PATH = "example/tidepool"
REPO = f"demo:{PATH}"
TOKEN_VARIABLE, SECRET_VARIABLE = "DEJABUG_DEMO_TOKEN", "DEJABUG_DEMO_SECRET"
PATIENCE_SECONDS = 60


def sample(name: str) -> list[IssueRecord]:
    with as_file(files("dejabug_data") / f"sample-{name}.jsonl") as path:
        return read_issues(str(path))


@dataclass(frozen=True)
class Stage:
    forge: StandInGitHub
    context: Context
    url: str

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


@contextmanager
def staged(port: int) -> Iterator[Stage]:
    """The user's own config, database and tokens are never touched."""
    tracker = Tracker(PATH, Clock())
    tracker.load(sample("tracker"))
    forge = StandInGitHub(tracker, token=secrets.token_hex(), secret=secrets.token_hex())
    os.environ.update({TOKEN_VARIABLE: forge.token, SECRET_VARIABLE: forge.secret, "no_proxy": "127.0.0.1"})
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory(prefix="dejabug-demo-", ignore_cleanup_errors=True)))
        stack.enter_context(forge.running())
        workspace = _workspace(home, forge.api_url)
        stack.callback(workspace.database.close)
        _learn(workspace)
        context, server = stack.enter_context(running_service(workspace, "127.0.0.1", port))
        forge.on_change = lambda delivery: delivery.send(f"{server.url}/webhooks/demo")
        yield Stage(forge, context, server.url)


def _workspace(home: Path, api_url: str) -> Workspace:
    forge = {"kind": "github", "api_url": api_url, "token_env": TOKEN_VARIABLE, "secret_env": SECRET_VARIABLE}
    config_path = home / "config.yaml"
    config_path.write_text(yaml.safe_dump({"forges": {"demo": forge}, "repos": {REPO: {"mode": "comment"}}}))
    return Workspace(Environment(home, config_path), needs_config=True)


def _learn(workspace: Workspace) -> None:
    clock, repo = Clock(), workspace.repo(REPO)
    Sync(workspace.database, workspace.forge("demo", clock), repo, clock).run()
    retrain(workspace.database, repo, workspace.config.repo(REPO), clock)
