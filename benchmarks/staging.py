"""What the service benchmarks share: a real tracker on a fake forge, and the real commands beside it."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.base.clock import Clock
from bot.base.environment import Environment
from bot.cli.demo.standin import Delivery, StandIn
from bot.cli.demo.tracker import Tracker
from bot.cli.workspace import Workspace
from bot.issues.records import IssueRecord
from tests.support.bot import SECRET_VARIABLE, TOKEN_VARIABLE, write_config
from tests.support.forges import FAKES
from tests.support.samples import PATH


@dataclass
class Staging:
    forge: StandIn
    workspace: Workspace

    def run(self, *arguments: str) -> float:
        """Runs a command, and returns its seconds."""
        started = time.perf_counter()
        environment = os.environ | self.workspace.environment.variables()
        subprocess.run([sys.executable, "-m", "bot", *arguments], env=environment, check=True, stdout=sys.stderr)
        return time.perf_counter() - started

    def opening(self, record: IssueRecord, number: int | None = None) -> Delivery:
        """Files the issue as its reporter wrote it: open, and with no labels."""
        fields = record.model_dump(include={"number", "title", "body", "author", "created_at"})
        issue = self.forge.tracker.add_issue(IssueRecord(**fields | {"number": number or record.number}))
        return self.forge.issue_webhook("opened", issue, issue.author)


@contextmanager
def staging(kind: str, history: list[IssueRecord], settings: dict[str, object]) -> Iterator[Staging]:
    """Uses DATABASE_URL if it is set, which should then name an empty database."""
    tracker = Tracker(PATH, Clock())
    tracker.load(history)
    forge = FAKES[kind](tracker, token="made-up-token", secret="made-up-secret")
    os.environ.update({TOKEN_VARIABLE: forge.token, SECRET_VARIABLE: forge.secret, "no_proxy": "127.0.0.1"})
    with TemporaryDirectory() as folder, forge.running():
        environment = Environment(Path(folder), Path(folder, "config.yaml"), os.environ.get("DATABASE_URL"))
        write_config(environment, forge, settings)
        yield Staging(forge, Workspace(environment))
