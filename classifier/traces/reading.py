"""Read a text once: repair it, parse its traces, pick the main crash, and list its errors."""

from collections.abc import Sequence
from dataclasses import dataclass

from classifier.settings import FrameRules
from classifier.traces import repair
from classifier.traces.error_lines import named_errors
from classifier.traces.errors import Error, list_errors
from classifier.traces.fingerprint import describe_crash, fingerprint_of
from classifier.traces.formats import find_traces, formats_in
from classifier.traces.main_crash import main_incident
from classifier.traces.model import BareError, Crash, Trace

LONGEST_TITLE = 1000
_NO_ADDED_RULES = FrameRules()


@dataclass(frozen=True, slots=True)
class Reading:
    traces: tuple[Trace, ...] = ()
    crash: Crash | None = None
    fingerprint: str | None = None
    bare_errors: tuple[BareError, ...] = ()
    # The repaired text without the traces' frames.
    prose: str = ""
    # Every error of the title and the text, the one that identifies the problem first.
    errors: tuple[Error, ...] = ()


def read(text: str, rules: FrameRules = _NO_ADDED_RULES, title: str = "") -> Reading:
    """Read an issue's body, or a comment. The title may hold an error, or name the main crash."""
    title, written = title[:LONGEST_TITLE], repair.cut(text)
    text = repair.unescape(written)
    formats = formats_in(text)
    restored = repair.restore_lines(text) if formats else text
    found = find_traces(restored, formats if restored == text else formats_in(restored))
    traces, crash, prose, outside = tuple(each.trace for each in found), None, text, text
    if found:
        incident = main_incident(traces, rules, title)
        start = next(each.start for each in found if each.trace is incident.final or each.trace is incident.root_cause)
        crash = describe_crash(incident, rules, restored, start)
        prose = _without(restored, [(each.frames_start, each.frames_end) for each in found])
        outside = _without(restored, [(each.start, each.end) for each in found])
    named = tuple(dict.fromkeys(named_errors(title) + named_errors(outside)))
    errors = list_errors(crash, traces, named, f"{outside}\n{title}", f"{title}\n{written}")
    return Reading(traces, crash, fingerprint_of(crash) if crash else None, named, prose, errors)


def _without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in sorted(spans):
        if start < end:
            kept.append(text[position:start])
            position = max(position, end)
    return "\n".join([*kept, text[position:]])
