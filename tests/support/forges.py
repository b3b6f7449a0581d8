"""The fakes that the contract suite runs on, and people's actions on them."""

from contextlib import contextmanager

from bot.cli.demo.tracker import Tracker
from bot.issues.project_records import ChangeRecord, ReleaseRecord
from bot.issues.records import IssueRecord
from tests.support import samples
from tests.support.faults import Faults
from tests.support.gitcode import FakeGitCode
from tests.support.gitea import FakeGitea
from tests.support.github import FakeGitHub
from tests.support.gitlab import FakeGitLab
from tests.support.organisation import Organisation

TOKEN_VARIABLE, SECRET_VARIABLE = "TEST_FORGE_TOKEN", "TEST_FORGE_SECRET"
# Every test with a forge runs on the first two. The contract suite, in tests/forges, runs on all.
FAKES = {"github": FakeGitHub, "gitcode": FakeGitCode}
ALL_FAKES = FAKES | {"gitlab": FakeGitLab, "gitea": FakeGitea}
MAINTAINER = "maintainer-1"
# GitCode follows the opening of an issue with updates that change nothing.
UPDATES_AFTER_OPENING = {"gitcode": 3}


@contextmanager
def running_fake(fake_class, clock, monkeypatch):
    """It holds the sample tracker, and its token and secret are in the environment."""
    tracker = Tracker(samples.PATH, clock)
    tracker.load(samples.TRACKER)
    fake = fake_class(tracker, token="made-up-token", secret="made-up-secret-for-tests")
    fake.faults, fake.organisation = Faults(fake), Organisation(fake)
    monkeypatch.setenv(TOKEN_VARIABLE, fake.token)
    monkeypatch.setenv(SECRET_VARIABLE, fake.secret)
    with fake.running():
        yield fake


class People:
    """Each method changes the forge as a person would, and sends the webhooks that the forge then sends."""

    def __init__(self, forge, clock=None):
        self.forge, self.tracker, self._clock = forge, forge.tracker, clock

    def open(self, record, **changes):
        self._tick()
        number = changes.pop("number", max(self.tracker.issues, default=0) + 1)
        confidential = changes.pop("confidential", False)
        issue = self.tracker.add_issue(IssueRecord.model_validate(record.model_dump() | {"number": number} | changes))
        issue.confidential = confidential
        self._announce("opened", issue, issue.author)
        for _ in range(UPDATES_AFTER_OPENING.get(self.forge.kind, 0)):
            self._announce("edited", issue, issue.author)
        return issue

    def edit(self, issue, **changes):
        self._change("edited", issue, issue.author, **changes)

    def close(self, issue, **changes):
        self._change("closed", issue, MAINTAINER, closed_at=self.tracker.now(), **changes)

    def reopen(self, issue):
        self._change("reopened", issue, MAINTAINER, closed_at=None, duplicate_of=None, state_reason="reopened")

    def label(self, issue, name):
        self._change("labeled", issue, MAINTAINER, label=name, labels=[*issue.labels, name])

    def unlabel(self, issue, name):
        self._change("unlabeled", issue, MAINTAINER, label=name, labels=[x for x in issue.labels if x != name])

    def delete(self, issue):
        self._announce("deleted", issue, MAINTAINER)
        for comment in self.tracker.thread(issue.number):
            del self.tracker.comments[comment.id]
        del self.tracker.issues[issue.number]

    def comment(self, issue, author, body):
        self._tick()
        comment = self.tracker.add_comment(issue.number, author, body)
        self._send(self.forge.comment_webhook("created", comment))
        return comment

    def delete_comment(self, comment):
        del self.tracker.comments[comment.id]
        self._send(self.forge.comment_webhook("deleted", comment))

    def propose(self, number, title, body, author=MAINTAINER, **details):
        self._tick()
        change = ChangeRecord(
            number=number, title=title, body=body, author=author, created_at=self.tracker.now(), **details
        )
        self.tracker.changes[number] = change
        self._send(self.forge.change_webhook(change))
        return change

    def merge(self, change):
        self._tick()
        change.merged_at = change.closed_at = self.tracker.now()
        self._send(self.forge.change_webhook(change))

    def release(self, name, *changes, notes=""):
        self._tick()
        numbers = [change.number for change in changes]
        self.tracker.releases.append(
            ReleaseRecord(name=name, published_at=self.tracker.now(), changes=numbers, notes=notes)
        )
        self._send(self.forge.release_webhook())

    def rename_labels(self, names):
        """Renames them all at once. No issue counts as updated, and no webhook is sent."""
        self._tick()
        ids = {new: self.tracker.label_ids[old] for old, new in names.items()}
        for old in names:
            del self.tracker.label_ids[old]
        self.tracker.label_ids.update(ids)
        self.tracker.labels = {names.get(name, name) for name in self.tracker.labels}
        for issue in self.tracker.issues.values():
            issue.labels = [names.get(name, name) for name in issue.labels]

    def move_repo(self, path):
        is_transfer = path.partition("/")[0] != self.tracker.path.partition("/")[0]
        self.tracker.rename(path)
        self._send(self.forge.repo_webhook("transferred" if is_transfer else "renamed", MAINTAINER))

    def _change(self, action, issue, actor, label=None, **changes):
        self._tick()
        vars(issue).update(changes, updated_at=self.tracker.now())
        self._announce(action, issue, actor, label)

    def _announce(self, action, issue, actor, label=None):
        self._send(self.forge.issue_webhook(action, issue, actor, label))

    def _send(self, delivery):
        if delivery:
            self.forge.on_change(delivery)

    def _tick(self):
        if self._clock:
            self._clock.advance(seconds=1)
