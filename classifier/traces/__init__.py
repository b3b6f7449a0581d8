"""Read pasted stack traces, and recognise the same crash from another machine.

The stages are `repair`, `formats`, `main_crash` and `fingerprint`; `read` runs them in turn.
"""

from collections.abc import Sequence

from classifier.settings import FrameRules
from classifier.traces import repair
from classifier.traces.bare_errors import bare_errors
from classifier.traces.fingerprint import FINGERPRINT_VERSION, describe, fingerprint_of
from classifier.traces.formats import find_traces, formats_in
from classifier.traces.main_crash import main_incident
from classifier.traces.masking import mask
from classifier.traces.model import BareError, Crash, Frame, Part, Reading, Trace

__all__ = ["FINGERPRINT_VERSION", "BareError", "Crash", "Frame", "Part", "Reading", "Trace", "mask", "read"]

LONGEST_TITLE = 1000
_NO_ADDED_RULES = FrameRules()


def read(text: str, rules: FrameRules = _NO_ADDED_RULES, title: str = "") -> Reading:
    """Read an issue's body, or a comment. The title gives bare errors, and may name the main crash."""
    text = repair.unescape(repair.cut(text))
    title = title[:LONGEST_TITLE]
    in_title = bare_errors(title)
    formats = formats_in(text)
    restored = repair.restore_lines(text) if formats else text
    found = find_traces(restored, formats if restored == text else formats_in(restored))
    if not found:
        return Reading(bare_errors=tuple(dict.fromkeys(in_title + bare_errors(text))), prose=text)
    traces = tuple(each.trace for each in found)
    incident = main_incident(traces, rules, title)
    start = next(each.start for each in found if each.trace is incident.final or each.trace is incident.root_cause)
    crash = describe(incident, rules, restored, start)
    in_prose = bare_errors(_without(restored, [(each.start, each.end) for each in found]))
    return Reading(
        traces=traces,
        crash=crash,
        fingerprint=fingerprint_of(crash),
        bare_errors=tuple(dict.fromkeys(in_title + in_prose)),
        prose=_without(restored, [(each.frames_start, each.frames_end) for each in found]),
    )


def _without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in sorted(spans):
        if start < end:
            kept.append(text[position:start])
            position = max(position, end)
    return "\n".join([*kept, text[position:]])
