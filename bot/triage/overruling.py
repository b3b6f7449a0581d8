"""People win: what maintainers said of an issue overrules what the model finds."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from bot.config.schema import LabelMode
from bot.store.feedback import Feedback, issue_subject
from classifier.answers import Match
from classifier.fixes import known_fixes, standing
from classifier.issues import Issue
from classifier.triage import Source, Triage


def overrule_labels(
    found: Triage, verdicts: Feedback, had: Collection[str], switches: Mapping[str, LabelMode]
) -> Triage:
    """`had` holds every label that the issue has or once had."""
    open_to_question = (x for x in found.labels if x.name not in had and verdicts.get(("label", x.name)) != "rejected")
    return replace(
        found, labels=tuple(replace(x, shown=x.shown and switches.get(x.name) != "off") for x in open_to_question)
    )


def overrule_matches(issue: Issue, found: Triage, verdicts: Feedback, home: Source) -> tuple[Triage, bool]:
    """Also says whether the first match is now one that a maintainer confirmed."""
    if not any(kind in ("duplicate", "fix") for kind, _ in verdicts):
        return found, False

    def verdict_on(match: Match) -> str | None:
        return verdicts.get(("duplicate", issue_subject(match.repo, match.issue.number)))

    matches = [match for match in found.duplicates if verdict_on(match) != "rejected"]
    named = home.fetch([issue.duplicate_of] if issue.duplicate_of else []).values()
    candidates = [*matches, *(Match(home.repo, original, 1.0) for original in named)]
    confirmed = next((match for match in candidates if verdict_on(match) in ("accepted", "missed")), None)
    if confirmed:
        others = [replace(match, verdict=None) for match in matches if match is not confirmed]
        matches = [replace(confirmed, confidence=1.0, verdict="duplicate"), *others]
    rejected = {subject for (kind, subject), verdict in verdicts.items() if verdict == "rejected" and kind != "label"}
    fixes = [f for f in known_fixes(issue, matches) if issue_subject(f.repo, f.thread.number) not in rejected]
    first = standing(issue, matches[0]) if matches and matches[0].verdict else None
    return replace(found, duplicates=tuple(matches), fixes=tuple(fixes), standing=first), confirmed is not None
