"""The JSON of `--json`. Scripts rely on it: add keys freely, but rename or remove none."""

from typing import Any

from classifier.answer import Answer, Listed, Match
from classifier.answer.nearest import Found
from classifier.fixes.model import Fix
from classifier.issues import Issue
from classifier.traces import Reading, Trace

Json = dict[str, Any]

DIGITS = 4
# A whole thread may be more than an agent can read.
LONGEST_TEXT, MOST_COMMENTS = 4000, 20


def reading_json(reading: Reading) -> Json:
    return {"traces": [_trace(trace) for trace in reading.traces], "fingerprint": reading.fingerprint}


def answer_json(answer: Answer, comment: str | None, silence: str | None) -> Json:
    """A verdict promises a mention in the comment, so without one there is none."""
    change, fix, section = (answer.change, answer.fix, answer.section) if comment else (None, None, None)
    return reading_json(answer.reading) | {
        "labels": [{"name": x.name, "confidence": rounded(x.confidence), "shown": x.shown} for x in answer.labels],
        "duplicates": [_match(match, is_named=bool(comment and match.verdict)) for match in answer.matches],
        "changes": [_change(it, is_shown=bool(change) and place == 0) for place, it in enumerate(answer.changes)],
        "version": answer.version,
        "standing": answer.standing and answer.standing.kind,
        "fixes": [_fix(it, is_shown=bool(fix) and place == 0) for place, it in enumerate(answer.fixes)],
        "docs": [{"path": it.key, "heading": it.title, "url": it.url} for it in filter(None, [section])],
        "shortlist": list(map(listed_json, answer.shortlist)),
        "asks": list(answer.asks if comment else ()),
        "unsure_asks": list(answer.unsure_asks),
        "attachment": answer.attachment,
        "comment": comment,
        "silence": silence,
    }


def listed_json(listed: Listed) -> Json:
    place = {"kind": listed.kind, "repo": listed.repo, "number": listed.number, "url": listed.url}
    return place | {"title": listed.title, "section": listed.section, "confidence": rounded(listed.confidence)}


def found_json(found: Found) -> Json:
    resolution = found.resolution
    change, advice = resolution.change, resolution.advice
    return listed_json(found.listed) | {
        "weak": found.is_weak,
        "state": found.state,
        "labels": list(found.labels),
        "excerpt": found.excerpt or None,
        "standing": resolution.standing and resolution.standing.kind,
        "release": found.release,
        "change": change and {"number": change.number, "url": change.url, "title": change.title},
        "fix": advice
        and {"number": advice.number, "url": advice.url, "text": advice.text, "confirmed_by": advice.confirmed_by},
    }


def thread_json(thread: Issue) -> Json:
    comments = [
        {"author": it.author, "by_maintainer": it.by_maintainer, "body": it.body[:LONGEST_TEXT]}
        for it in thread.comments[:MOST_COMMENTS]
    ]
    return {"body": thread.body[:LONGEST_TEXT], "comments": comments, "comment_count": len(thread.comments)}


def rounded(confidence: float) -> float:
    return float(f"{confidence:.{DIGITS}g}")


def _trace(trace: Trace) -> Json:
    frames = [{"file": frame.file, "line": frame.line, "function": frame.function} for frame in trace.frames]
    return {"language": trace.language, "type": trace.type, "message": trace.message, "frames": frames}


def _match(match: Match, *, is_named: bool) -> Json:
    pieces = match.evidence.quoted if is_named else []
    return {
        "repo": match.repo,
        "number": match.issue.number,
        "url": match.issue.url,
        "confidence": rounded(match.confidence),
        "verdict": match.verdict if is_named else None,
        "evidence": pieces,
        "evidence_in": (match.evidence_in or match.issue).number if pieces else None,
    }


def _change(fix: Fix, *, is_shown: bool) -> Json:
    state = "merged" if fix.is_merged else "open"
    return _place(fix, is_shown=is_shown) | {"state": state, "release": fix.release}


def _fix(fix: Fix, *, is_shown: bool) -> Json:
    return _place(fix, is_shown=is_shown) | {"comment": fix.position}


def _place(fix: Fix, *, is_shown: bool) -> Json:
    url = fix.url and fix.url.partition("#")[0]
    return {
        "repo": fix.repo,
        "number": fix.number,
        "url": url,
        "confidence": rounded(fix.confidence),
        "shown": is_shown,
    }
