"""An answer as it is stored. It holds no text of other issues or of pull requests, which may be deleted later."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from bot.answer.model import Answer
from classifier.answers import Evidence, Fix, Match
from classifier.fixes.sources import SOURCES, pull_requests
from classifier.issues import Issue
from classifier.project import Change

# By repository and number.
Cited = Mapping[tuple[str, int], Issue]
CitedChanges = Mapping[tuple[str, int], Change]

_ANSWER = TypeAdapter(Answer)
_NUMBER = {"number"}


def _fields(*whole: str, **parts: Any) -> dict[str, Any]:
    return dict.fromkeys(whole, True) | parts


_MATCH = _fields("repo", "confidence", "verdict", "evidence", "times_reported", "known_to_reporter", issue=_NUMBER)
_FIX = _fields(
    "repo",
    "match",
    "confidence",
    "shown",
    "confirmed_by",
    "fixed_in",
    thread=_NUMBER,
    source={"kind", "id", "position"},
)
_CHANGE = _fields(
    "repo",
    "confidence",
    "state",
    "standing",
    "release",
    "released_at",
    "match",
    "fixes_match",
    "error",
    "known_to_reporter",
    "is_likely",
    "shown",
    change=_NUMBER,
)
_STORED = _fields(
    "labels",
    "version",
    "standing",
    "is_pinned",
    "is_confirmed",
    "had_labels",
    "asks",
    "section",
    reading={"fingerprint"},
    duplicates={"__all__": _MATCH},
    fixes={"__all__": _FIX},
    changes={"__all__": _CHANGE},
)


def to_stored(answer: Answer) -> dict[str, Any]:
    stored: dict[str, Any] = _ANSWER.dump_python(answer, mode="json", include=_STORED)
    return stored


def from_stored(stored: dict[str, Any]) -> Answer:
    """Read a stored answer. Its issues are bare numbers until `with_current_text` fills them in."""
    return _ANSWER.validate_python(stored if "reading" in stored else _from_format_0001(stored))


def cited_by(answer: Answer) -> Iterator[tuple[str, int]]:
    for match in answer.likely_matches:
        yield from (
            (match.repo, number) for number in (match.issue.number, match.evidence.found_in) if number is not None
        )
    if (fix := answer.fix) and fix.source.kind != pull_requests.KIND:
        yield fix.repo, fix.thread.number


def with_current_text(answer: Answer, cited: Cited, cited_changes: CitedChanges) -> Answer:
    """Fill in the likely matches, the likely change and the fix as they stand now. Those that are gone are left out."""
    matches = tuple(_current_match(m, cited) for m in answer.likely_matches if (m.repo, m.issue.number) in cited)
    fix = answer.fix and _current_fix(answer.fix, cited, cited_changes)
    likely = answer.likely_change
    change = likely and cited_changes.get((likely.repo, likely.change.number))
    return replace(
        answer,
        duplicates=matches,
        fixes=(fix,) if fix else (),
        changes=(replace(likely, change=change),) if likely and change else (),
        standing=None if likely and not change else answer.standing,
    )


def _current_fix(fix: Fix, cited: Cited, cited_changes: CitedChanges) -> Fix | None:
    key = fix.repo, fix.thread.number
    if fix.source.kind == pull_requests.KIND:
        change = cited_changes.get(key)
        thread, source = (pull_requests.as_thread(change), pull_requests.source_in(change)) if change else (None, None)
    else:
        thread = cited.get(key)
        source = SOURCES[fix.source.kind].reread(fix.source, thread) if thread else None
    return replace(fix, thread=thread, source=source) if thread and source else None


def _current_match(match: Match, cited: Cited) -> Match:
    match = replace(match, issue=cited[match.repo, match.issue.number])
    if match.evidence.found_in is None:
        return match
    report = cited.get((match.repo, match.evidence.found_in))
    return replace(match, other_reports=(report,)) if report else replace(match, evidence=Evidence())


def _from_format_0001(old: dict[str, Any]) -> dict[str, Any]:
    matches = [match | {"issue": match} for match in old["duplicates"]]
    fixes = [
        fix
        | {
            "match": fix["number"] if any(m["number"] == fix["number"] for m in matches) else matches[0]["number"],
            "thread": fix,
            "source": {"kind": "comment", "id": fix["comment_id"], "position": fix["comment"]},
        }
        for fix in old["fixes"]
    ]
    standing = old["standing"] and {"kind": old["standing"]}
    reading = {"fingerprint": old["fingerprint"]}
    return old | {
        "reading": reading,
        "duplicates": matches,
        "fixes": fixes,
        "standing": standing,
        "is_pinned": old["pinned"],
    }
