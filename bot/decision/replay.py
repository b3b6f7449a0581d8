"""The one replay: what the bot would have decided on past issues, knowing only what was known then."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bot.comment import Composer
from bot.config.schema import LabelMode
from bot.decision.decide import Decision, decide
from bot.decision.history import History
from classifier.changes import with_changes, with_marked_reports
from classifier.changes.replay import PastChanges
from classifier.issues import Issue
from classifier.project import Change, Release
from classifier.replay import as_each_was_filed
from classifier.settings import Progress, Settings, no_progress
from classifier.triage import triage


@dataclass(frozen=True)
class Past:
    """A tracker to replay. `issues` are in filing order."""

    issues: Sequence[Issue]
    filed_by_bots: Collection[int] = ()
    # Issues whose duplicate link was made after they were closed. A replay would date it to the closing.
    linked_late: Collection[int] = ()
    existing_labels: Collection[str] | None = None
    label_switches: Mapping[str, LabelMode] = field(default_factory=dict)
    changes: Sequence[Change] = ()
    releases: Sequence[Release] = ()


def replay(
    past: Past, first: int, composer: Composer, settings: Settings, progress: Progress = no_progress
) -> Iterator[tuple[Issue, Decision]]:
    """Yield each issue as it was filed, from number `first` on, with the decision on it."""
    issues = [replace(i, duplicate_of=None) if i.number in past.linked_late else i for i in past.issues]
    changes = PastChanges(composer.repo, issues, past.changes, past.releases)
    for issue, source in as_each_was_filed(issues, first, composer.repo, settings, progress):
        found = triage(issue, source, settings=settings, existing_labels=past.existing_labels)
        log = with_marked_reports(changes.when_filed(issue), source.model, issue, found, foreign=False)
        found = with_changes(issue, found, log)
        history = History(past.label_switches, filed_by_bot=issue.number in past.filed_by_bots)
        yield issue, decide(issue, found, composer, history)
