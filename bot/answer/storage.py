"""An answer as it is stored. It holds no text of other issues or of pull requests, which may be deleted later."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from typing import Any

from pydantic import TypeAdapter

from classifier.answer import Answer, Known, Match
from classifier.answer.model import Key
from classifier.fixes.model import Fix
from classifier.fixes.sources import with_text
from classifier.issues import Change, Issue
from classifier.matching.evidence import Evidence

_ANSWER = TypeAdapter(Answer)
_NUMBER_ONLY = {field.name for field in fields(Issue)} - {"number"}
_TEXT_OF_FIX = {"title", "url", "author", "text", "change"}
_LEFT_OUT: dict[str, Any] = {
    "reading": {"traces", "crash", "errors", "prose"},
    "matches": {"__all__": {"issue": _NUMBER_ONLY, "evidence_in": _NUMBER_ONLY}},
    "shortlist": {"__all__": {"title"}},
    "change": _TEXT_OF_FIX,
    "changes": True,
    "fixes": True,
}


def to_stored(answer: Answer) -> dict[str, Any]:
    """A passage of the docs is kept, as it cannot be found again by a number. It is purged with its page."""
    left_out = _LEFT_OUT if answer.section else _LEFT_OUT | {"advice": _TEXT_OF_FIX}
    stored: dict[str, Any] = _ANSWER.dump_python(answer, mode="json", exclude=left_out)
    return stored


def from_stored(stored: dict[str, Any]) -> Answer:
    """Read a stored answer. Its issues are bare numbers until `with_current_text` fills them in."""
    return _ANSWER.validate_python(stored)


def cited_by(answer: Answer) -> Iterator[Key]:
    """The issues that the comment names or quotes."""
    for match in answer.named_matches:
        yield from ((match.repo, issue.number) for issue in (match.issue, match.evidence_in) if issue)
    if (fix := answer.fix) and fix.source == "thread" and fix.number is not None:
        yield fix.repo, fix.number


def with_current_text(answer: Answer, issues: Mapping[Key, Issue], changes: Mapping[Key, Change]) -> Answer:
    """Fill in what the comment names, as it stands now. What is gone is left out, with all that rested on it."""

    def current(fix: Fix | None) -> Fix | None:
        key = (fix.repo, fix.number or 0) if fix else ("", 0)
        return fix and with_text(fix, issues.get(key), changes.get(key))

    gone = [match.key for match in answer.named_matches if match.key not in issues]
    answer = without_rejected(answer, Known(rejected_matches=gone))
    change = current(answer.change)
    return replace(
        answer,
        matches=tuple(_current_match(match, issues) for match in answer.named_matches),
        change=change,
        advice=current(answer.advice),
        standing=None if answer.change and not change else answer.standing,
    )


def without_rejected(answer: Answer, known: Known) -> Answer:
    """Take out of a stored answer what people have rejected since. Answering anew could add what nobody has seen."""
    is_wrong = known.rejected_by and not (answer.duplicate and answer.duplicate.is_confirmed)
    lost = [match for match in answer.named_matches if is_wrong or match.key in known.rejected_matches]
    lost_lead = bool(is_wrong or (lost and lost[0] is answer.named_matches[0]))
    rejected, change, advice = known.rejected, answer.change, answer.advice
    through = {(change.repo, change.number), answer.duplicate and answer.duplicate.key} if change else set()
    if lost_lead or not through.isdisjoint(rejected):
        change = None
    if advice and advice.number is not None:
        is_lost = lost_lead or (advice.repo, advice.number) in rejected or (advice.source == "change" and not change)
        advice = None if is_lost else advice
    return replace(
        answer,
        labels=tuple(label for label in answer.labels if label.name not in known.decided_labels),
        named_labels=tuple(name for name in answer.named_labels if name not in known.decided_labels and not is_wrong),
        matches=tuple(match for match in answer.matches if match not in lost),
        shortlist=tuple(it for it in answer.shortlist if (it.repo, it.number) not in rejected),
        standing=None if lost_lead or change is not answer.change else answer.standing,
        change=change,
        advice=None if is_wrong else advice,
        asks=() if is_wrong or change is not answer.change else answer.asks,
    )


def _current_match(match: Match, issues: Mapping[Key, Issue]) -> Match:
    other = match.evidence_in and issues.get((match.repo, match.evidence_in.number))
    evidence = Evidence() if match.evidence_in and not other else match.evidence
    return replace(match, issue=issues[match.key], evidence_in=other, evidence=evidence)
