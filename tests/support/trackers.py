"""Small made-up trackers in memory, for testing the classifier without a store."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot.issues.conversion import as_issue
from classifier.issues import Issue
from classifier.model import DEFAULTS, Model, train
from classifier.triage import Source, triage
from tests.support import samples

SAMPLE = [as_issue(record) for record in samples.TRACKER]
_FIRST_DAY = max(issue.created_at for issue in SAMPLE).astimezone(UTC) + timedelta(days=1)


def day(count: float) -> datetime:
    """Day 0 follows the sample tracker's last issue."""
    return _FIRST_DAY + timedelta(days=count)


def report(number, title, body="", **fields):
    """Issue 1000 is filed on day 0, and one more each day, each by another person."""
    return Issue(number, title, body, **{"author": f"user-{number}", "created_at": day(number - 1000)} | fields)


def traceback(error, *functions, home="/home/user-1/.venv", line=10):
    frames = [
        f'  File "{home}/lib/python3.11/site-packages/kiln/{function}.py", line {line}, in {function}\n    step()'
        for function in functions
    ]
    return "\n".join(["```", "Traceback (most recent call last):", *frames, error, "```"])


class Tracker:
    def __init__(self, issues=(), name="home", settings=DEFAULTS, model=None):
        self.issues = {issue.number: issue for issue in issues}
        self.name, self.settings = name, settings
        self.model = train(list(issues), settings) if model is None else model

    @classmethod
    def sample(cls, *added):
        """The sample tracker's trained model, with some issues that arrived after the training."""
        tracker = cls(SAMPLE, model=Model.from_bytes(samples.trained_model()))
        for issue in added:
            tracker.add(issue)
        return tracker

    def add(self, issue):
        self.issues[issue.number] = issue
        self.model.add(issue, self.settings)

    @property
    def source(self):
        def fetch(numbers):
            return {number: self.issues[number] for number in numbers if number in self.issues}

        def outline(numbers):
            return {number: replace(issue, comments=(), labels=()) for number, issue in fetch(numbers).items()}

        return Source(self.name, self.model, fetch, outline)

    def triage(self, issue, *upstream):
        return triage(issue, self.source, [tracker.source for tracker in upstream], self.settings)

    def best(self, issue):
        return self.triage(issue).duplicates[0]

    def numbers(self, issue):
        return [match.issue.number for match in self.triage(issue).duplicates]

    def verdicts(self, issue):
        return {match.issue.number: match.verdict for match in self.triage(issue).duplicates if match.verdict}
