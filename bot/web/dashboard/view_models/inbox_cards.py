"""An inbox card: a stored answer, set against the issues, labels and feedback as they are now."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, Row

from bot.actions.assignment import Assign
from bot.answer.storage import from_stored, without_rejected
from bot.decision import Skip
from bot.store import actions, feedback, issue_labels, labels
from bot.store.actions import Progress
from bot.store.issue_labels import IssueLabel
from bot.store.listings import inbox, overview
from bot.store.listings.overview import Headline
from bot.triage.history import confirmed_originals, known_from
from bot.triage.owners import Owners
from bot.triage.stored_answers import with_text
from bot.web.access.viewer import Viewer
from bot.web.dashboard.visits import Visit
from classifier.answer import Answer, Match
from classifier.issues import Issue
from classifier.labels import LabelSuggestion, is_sure
from classifier.owners import Owner

MOST_LONG_SHOTS, MOST_NEAREST = 2, 5
WEAKEST_LONG_SHOT = 0.25


@dataclass(frozen=True)
class Card:
    issue: Row[Any]
    answer: Answer | None
    # These three are what the forge has, with what the action log still owes it.
    carried: Mapping[str, IssueLabel]
    assignees: list[str]
    is_closing: bool
    suggested: Sequence[LabelSuggestion]
    # Not sure enough to suggest, but likelier than the rest.
    long_shots: Sequence[LabelSuggestion]
    examples: Mapping[int, Headline]
    confirmed: Collection[tuple[str, int]]
    feedback_digest: str
    progress: Progress | None
    # Whether confirming an original posts a comment, or edits one, with no further approval.
    confirming_comments: bool
    owner: Owner | None
    # The originals that the reporter says are not their problem.
    disputed: Collection[tuple[str, int]]
    # The repository's own issues that are most like it, however weakly.
    nearest: Sequence[int]

    @property
    def as_issue(self) -> Issue:
        return Issue(self.issue.number, self.issue.title, self.issue.body)

    def is_of(self, viewer: Viewer) -> bool:
        """Once it is assigned, the likely owner no longer counts."""
        names = self.assignees or (self.owner.names if self.owner else ())
        return not set(map(str.casefold, names)).isdisjoint(map(str.casefold, (viewer.name, *viewer.teams)))

    @property
    def matches(self) -> list[Match]:
        return self.answer.named_matches if self.answer else []

    @property
    def duplicate(self) -> Match | None:
        """The original that awaits a maintainer's decision."""
        return self.answer.duplicate if self.answer and not self.confirmed else None


def at_current_target(answer: Answer, visit: Visit) -> Answer:
    """An answer may be from before the precision target was raised, or one of its labels deleted."""
    if not answer.labels or (thresholds := visit.label_thresholds) is None:
        return answer
    existing = (label for label in answer.labels if label.name in thresholds)
    current = (replace(it, shown=it.shown and is_sure(it.confidence, thresholds[it.name])) for it in existing)
    return replace(answer, labels=tuple(current))


def cards_of(db: Connection, visit: Visit, numbers: Sequence[int]) -> list[Card]:
    repo, config, owners = visit.repo, visit.config, Owners(db, visit.context.config, visit.repo)
    entries, labels_on = inbox.entries(db, repo, numbers), issue_labels.with_owed(db, repo, numbers)
    feedback_on, switches = inbox.feedback_on(db, repo, numbers), labels.switches(db, repo)
    stored = {
        number: at_current_target(from_stored(entry.answer), visit) for number, entry in entries.items() if entry.answer
    }
    answers = with_text(db, stored, visit.hidden)
    examples = overview.headlines(db, repo, {n for a in answers.values() for label in a.labels for n in label.seen_on})
    progress, existing = actions.progress(db, repo, numbers), labels.existing(db, repo)
    closing, assigning = actions.being_closed(db, repo), actions.owed(db, repo, [Assign.kind], numbers)
    posts_when_sure = config.mode == "comment" or (config.mode == "approve" and config.hold == "unsure")

    def is_offered(label: LabelSuggestion) -> bool:
        return switches.get(label.name) != "off" and (existing is None or label.name in existing)

    def card(number: int) -> Card:
        entry, given, answer = entries[number], feedback_on[number], answers.get(number)
        carried = [label for label in labels_on[number].values() if label.state != "removing"]
        # The bot's own labels are still only suggestions, until someone decides on them.
        undecided = [label.name for label in carried if label.by_bot and ("label", label.name) not in given]
        settled = {label.name for label in carried}
        issue = Issue(number, entry.title, entry.body)
        if answer:
            answer = without_rejected(answer, known_from(given, settled.difference(undecided)))
        found = {name: LabelSuggestion(name, 0, shown=True) for name in undecided}
        found |= {label.name: label for label in (answer.labels if answer else ())}
        offered = list(filter(is_offered, found.values()))
        suggested = [label for label in offered if label.shown or label.name in undecided]
        weak = [label for label in offered if label not in suggested and label.confidence >= WEAKEST_LONG_SHOT]
        return Card(
            entry,
            answer,
            labels_on[number],
            list(dict.fromkeys([*(entry.assignees or ()), *(it.content for it in assigning if it.number == number)])),
            number in closing,
            suggested,
            weak[:MOST_LONG_SHOTS],
            examples,
            confirmed_originals(given),
            feedback.digest(given),
            progress.get(number),
            posts_when_sure and not entry.discarded and entry.silence != Skip.DELETED,
            owners.of(issue, answer, settled),
            feedback.disputed(given),
            [it.issue.number for it in stored[number].matches if it.repo == repo.name][:MOST_NEAREST] if answer else [],
        )

    return [card(number) for number in numbers if number in entries]
