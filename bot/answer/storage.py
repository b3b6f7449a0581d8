"""An answer as it is stored. It holds no text of other issues, which may be deleted later."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from bot.answer.model import Answer
from classifier.answers import Evidence, Match
from classifier.fixes.sources import SOURCES
from classifier.issues import Issue

# By repository and number.
Cited = Mapping[tuple[str, int], Issue]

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
_STORED = _fields(
    "labels",
    "standing",
    "is_pinned",
    "is_confirmed",
    "had_labels",
    reading={"fingerprint"},
    duplicates={"__all__": _MATCH},
    fixes={"__all__": _FIX},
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
    if fix := answer.fix:
        yield fix.repo, fix.thread.number


def with_current_text(answer: Answer, cited: Cited) -> Answer:
    """Fill in the likely matches and the fix as they stand now, and leave out those that are gone."""
    matches = tuple(_current_match(m, cited) for m in answer.likely_matches if (m.repo, m.issue.number) in cited)
    fix = answer.fix
    thread = fix and cited.get((fix.repo, fix.thread.number))
    source = SOURCES[fix.source.kind].reread(fix.source, thread) if fix and thread else None
    fixes = (replace(fix, thread=thread, source=source),) if fix and thread and source else ()
    return replace(answer, duplicates=matches, fixes=fixes)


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
