"""Everything that is found out about one new issue."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from classifier.answers import Fix, LabelSuggestion, Match, Standing
from classifier.fixes import known_fixes, standing
from classifier.issues import Issue
from classifier.model import Model
from classifier.settings import Settings
from classifier.traces import Reading, read


@dataclass(frozen=True, slots=True)
class Source:
    """A repository to search. `fetch` leaves out deleted and confidential issues."""

    repo: str
    model: Model
    fetch: Callable[[Collection[int]], Mapping[int, Issue]]


@dataclass(frozen=True, slots=True)
class Triage:
    reading: Reading
    labels: tuple[LabelSuggestion, ...]
    duplicates: tuple[Match, ...]
    fixes: tuple[Fix, ...]
    standing: Standing | None


def triage(
    issue: Issue,
    home: Source,
    upstream: Sequence[Source] = (),
    settings: Settings = Settings(),  # noqa: B008
    existing_labels: Collection[str] | None = None,
) -> Triage:
    near = home.model.neighbours(issue)
    found = home.fetch([n.number for n in near[:10]])
    matches = tuple(
        Match(home.repo, found[n.number], n.similarity, "duplicate" if n.similarity > 0.4 and not place else None)
        for place, n in enumerate(n for n in near[:10] if n.number in found)
    )
    return Triage(
        read(issue.body, settings.frames, issue.title),
        home.model.labels.suggest(issue, [n for n in near if n.labels], settings.labels, existing_labels),
        matches,
        known_fixes(issue, matches),
        standing(issue, matches[0]) if matches and matches[0].verdict else None,
    )
