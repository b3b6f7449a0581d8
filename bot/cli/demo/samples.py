"""Reads the made-up project in `data/`."""

from datetime import datetime, timedelta
from importlib.resources import as_file, files

from bot.base.clock import Clock
from bot.cli.demo.tracker import Tracker
from bot.issues.files import read_issues
from bot.issues.project_records import ChangeRecord, ReleaseRecord
from bot.issues.records import IssueRecord, Record

PATH = "example/tidepool"
DATA = files("dejabug_data")
CODEOWNERS = "/src/tidepool/audio/ @maintainer-2\n/src/tidepool/cache/ @maintainer-1\n"


def sample(name: str) -> list[IssueRecord]:
    with as_file(DATA / f"sample-{name}.jsonl") as path:
        return read_issues(str(path))


def add_project(tracker: Tracker) -> None:
    """Give the tracker the sample's pull requests, releases, FAQ and CODEOWNERS."""
    changes, releases = ((DATA / f"sample-{name}.jsonl").read_bytes().splitlines() for name in ("changes", "releases"))
    tracker.changes = {change.number: change for change in map(ChangeRecord.model_validate_json, changes)}
    tracker.releases = list(map(ReleaseRecord.model_validate_json, releases))
    tracker.files = {"docs/faq.md": (DATA / "sample-faq.md").read_text("utf-8"), ".github/CODEOWNERS": CODEOWNERS}


def sample_tracker(clock: Clock) -> Tracker:
    """Hold the whole sample, with every date moved so that the last thing happened two days ago."""
    tracker, history = Tracker(PATH, clock), sample("tracker")
    add_project(tracker)
    records: list[Record] = [post for issue in history for post in (issue, *(issue.comments or ()))]
    records += [*tracker.changes.values(), *tracker.releases]
    dates = [(record, name, date) for record in records for name, date in record if isinstance(date, datetime)]
    span = tracker.now() - timedelta(days=2) - max(date for _, _, date in dates)
    for record, name, date in dates:
        setattr(record, name, date + span)
    tracker.load(history)
    return tracker
