"""The JSON of `--json`. Scripts rely on it: add keys freely, but rename or remove none."""

from typing import TYPE_CHECKING, Any

from classifier.answers import Fix, Match, Solution
from classifier.traces import Reading, Trace

if TYPE_CHECKING:
    from classifier.triage import Triage

Json = dict[str, Any]
DIGITS = 4


def reading_json(reading: Reading) -> Json:
    return {"traces": [_trace(trace) for trace in reading.traces], "fingerprint": reading.fingerprint}


def solution_json(solution: Solution | None, position: int | None) -> Json:
    confidence = solution.confidence if solution else 0.0
    return {"comment": position, "confidence": _rounded(confidence), "shown": bool(solution and solution.shown)}


def findings_json(triage: "Triage") -> Json:
    """This part holds no issue text, so it can be stored for good."""
    return {
        "fingerprint": triage.reading.fingerprint,
        "labels": [
            {"name": label.name, "confidence": _rounded(label.confidence), "shown": bool(label.shown)}
            for label in triage.labels
        ],
        "duplicates": [_match(match) for match in triage.duplicates],
        "fixes": [_fix(fix) for fix in triage.fixes],
    }


def triage_json(triage: "Triage", comment: str | None) -> Json:
    return reading_json(triage.reading) | findings_json(triage) | {"comment": comment}


def _rounded(confidence: float) -> float:
    return float(f"{confidence:.{DIGITS}g}")


def _trace(trace: Trace) -> Json:
    frames = [{"file": frame.file, "line": frame.line, "function": frame.function} for frame in trace.frames]
    return {"language": trace.language, "type": trace.type, "message": trace.message, "frames": frames}


def _match(match: Match) -> Json:
    place = {"repo": match.repo, "number": match.issue.number, "url": match.issue.url}
    return place | {"confidence": _rounded(match.confidence), "verdict": match.verdict}


def _fix(fix: Fix) -> Json:
    place = {"repo": fix.repo, "number": fix.thread.number, "url": fix.thread.url}
    return place | {"comment": fix.source.position, "confidence": _rounded(fix.confidence), "shown": bool(fix.shown)}
