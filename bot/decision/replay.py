"""The one replay: what the bot would have decided on past issues, knowing only what was known then."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from bot.comment import Composer
from bot.config.schema import LabelMode
from bot.decision.decide import Decision, History, decide
from classifier import replay as stepping
from classifier.answer import Known, answer
from classifier.batches import Map
from classifier.issues import Issue
from classifier.settings import Encoder, Progress, no_progress


@dataclass(frozen=True)
class Past(stepping.Past):
    """A tracker to replay. `issues` are in filing order."""

    filed_by_bots: Collection[int] = ()
    # Issues whose duplicate link was made after they were closed. A replay would date it to the closing.
    linked_late: Collection[int] = ()
    existing_labels: Collection[str] | None = None
    label_switches: Mapping[str, LabelMode] = field(default_factory=dict)


def replay(
    past: Past,
    first: int,
    composer: Composer,
    encoder: Encoder | None = None,
    progress: Progress = no_progress,
    cores: Map = map,
) -> Iterator[tuple[Issue, Decision]]:
    """Yield each issue as it was filed, from number `first` on, with the decision on it."""
    settings = composer.config.classifier_settings(encoder)
    issues = [replace(i, duplicate_of=None) if i.number in past.linked_late else i for i in past.issues]
    for issue, tracker in stepping.as_each_was_filed(replace(past, issues=issues), first, settings, progress, cores):
        history = History(Known(past.existing_labels), past.label_switches, issue.number in past.filed_by_bots)
        yield issue, decide(issue, answer(issue, [tracker], settings, history.known_with(composer)), composer, history)
