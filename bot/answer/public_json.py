"""The JSON of `--json`. Scripts rely on it: add keys freely, but rename or remove none."""

from typing import Any

from bot.answer.model import Answer
from classifier.answers import Evidence, Fix, FixingChange, Match, Solution
from classifier.traces import Reading, Trace

Json = dict[str, Any]
DIGITS = 4


def reading_json(reading: Reading) -> Json:
    return {"traces": [_trace(trace) for trace in reading.traces], "fingerprint": reading.fingerprint}


def solution_json(solution: Solution | None, position: int | None) -> Json:
    confidence = solution.confidence if solution else 0.0
    return {"comment": position, "confidence": _rounded(confidence), "shown": bool(solution and solution.shown)}


def answer_json(answer: Answer, comment: str | None, silence: str | None) -> Json:
    return reading_json(answer.reading) | {
        "labels": [{"name": x.name, "confidence": _rounded(x.confidence), "shown": x.shown} for x in answer.labels],
        "duplicates": [_match(match) for match in answer.duplicates],
        "changes": [_change(change) for change in answer.changes],
        "version": answer.version,
        "standing": answer.standing and answer.standing.kind,
        "fixes": [_fix(fix) for fix in answer.fixes],
        "docs": [{"path": x.path, "heading": x.heading, "url": x.url} for x in filter(None, [answer.section])],
        "asks": list(answer.asks),
        "comment": comment,
        "silence": silence,
    }


def _rounded(confidence: float) -> float:
    return float(f"{confidence:.{DIGITS}g}")


def _trace(trace: Trace) -> Json:
    frames = [{"file": frame.file, "line": frame.line, "function": frame.function} for frame in trace.frames]
    return {"language": trace.language, "type": trace.type, "message": trace.message, "frames": frames}


def _match(match: Match) -> Json:
    place = {"repo": match.repo, "number": match.issue.number, "url": match.issue.url}
    pieces = quoted_evidence(match.evidence) if match.verdict else []
    found_in = match.issue.number if match.evidence.found_in is None else match.evidence.found_in
    evidence = {"evidence": pieces, "evidence_in": found_in if pieces else None}
    return place | {"confidence": _rounded(match.confidence), "verdict": match.verdict} | evidence


def quoted_evidence(shared: Evidence) -> list[str]:
    """List the evidence that the built-in templates give: the most telling kind alone."""
    if shared.function:
        return list(filter(None, (shared.exception, shared.function, shared.file)))
    return [shared.error_line] if shared.error_line else list(filter(None, (shared.exception, *shared.words)))


def _change(fixing: FixingChange) -> Json:
    place = {"repo": fixing.repo, "number": fixing.change.number, "url": fixing.change.url}
    likelihood = {"confidence": _rounded(fixing.confidence), "shown": fixing.shown}
    return place | likelihood | {"state": fixing.state, "release": fixing.release}


def _fix(fix: Fix) -> Json:
    place = {"repo": fix.repo, "number": fix.thread.number, "url": fix.thread.url}
    return place | {"comment": fix.source.position, "confidence": _rounded(fix.confidence), "shown": fix.shown}
