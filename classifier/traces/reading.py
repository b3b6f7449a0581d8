"""Read a text once: repair it, parse its traces, pick the main crash, and list its errors."""

from collections.abc import Sequence
from dataclasses import dataclass

from classifier.settings import FrameRules
from classifier.traces import repair
from classifier.traces.diagnostic_crash import diagnostic_crash
from classifier.traces.error_lines import may_hold_error, named_errors
from classifier.traces.errors import Error, list_errors
from classifier.traces.fingerprint import describe_crash, fingerprint_of
from classifier.traces.formats import FoundTrace, find_traces, formats_in
from classifier.traces.main_crash import main_incident
from classifier.traces.model import Crash, Trace

LONGEST_TITLE = 1000
# In lines. In a longer text, what stands last matters most.
SHORTEST_LOG = 1000
LAST_LINES_OF_LOG = 300
_NO_ADDED_RULES = FrameRules()


@dataclass(frozen=True, slots=True)
class Reading:
    traces: tuple[Trace, ...] = ()
    crash: Crash | None = None
    fingerprint: str | None = None
    # The repaired text without the traces' frames.
    prose: str = ""
    # Every error of the title and the text, the one that identifies the problem first.
    errors: tuple[Error, ...] = ()

    @property
    def named_errors(self) -> list[Error]:
        """The exceptions that are mentioned without frames."""
        return [error for error in self.errors if error.source == "named"]


def read(text: str, rules: FrameRules = _NO_ADDED_RULES, title: str = "") -> Reading:
    """Read an issue's body, a comment or a log. The title may hold an error, or name the main crash."""
    title, written = title[:LONGEST_TITLE], text
    text = repair.unescape(repair.shorten(repair.as_text_report(text)))
    formats = formats_in(text)
    if not (formats or may_hold_error(f"{title}\n{text}")):
        return Reading(prose=text)
    restored = repair.restore_lines(text) if formats else text
    found = find_traces(restored, formats if restored == text else formats_in(restored))
    traces = tuple(each.trace for each in found)
    prose = _without(restored, [(each.frames_start, each.frames_end) for each in found]) if found else text
    outside = _without(restored, [(each.start, each.end) for each in found]) if found else text

    crash = _main_crash(found, restored, outside, rules, title)
    if _end_of_log(text):
        outside = "\n".join(reversed(outside.split("\n")))
    named = tuple(dict.fromkeys(named_errors(title) + named_errors(outside)))
    errors = list_errors(crash, traces, named, f"{outside}\n{title}", f"{title}\n{written}")
    return Reading(traces, crash, fingerprint_of(crash) if crash else None, prose, errors)


def _main_crash(found: Sequence[FoundTrace], text: str, outside: str, rules: FrameRules, title: str) -> Crash | None:
    """The crash that the traces show, or else one that a tool printed in the text `outside` them."""
    if not found:
        return diagnostic_crash(outside, rules, _end_of_log(outside))
    end_of_log = _end_of_log(text)
    at_end = [each.trace for each in found if each.end >= end_of_log]
    incident = main_incident([each.trace for each in found], rules, title, at_end)
    start = next(each.start for each in found if each.trace is incident.final or each.trace is incident.root_cause)
    crash = describe_crash(incident, rules, text, start)
    if at_end and not crash.in_reporters_code:
        return crash
    # The trace is the reporter's own, or the program outlived it. A tool's failure with its causes then says more.
    printed = diagnostic_crash(outside if at_end else outside[_end_of_log(outside) :], rules, 0)
    return printed if printed and printed.root_cause else crash


def _end_of_log(text: str) -> int:
    """Where the last lines of a long log start. 0 for any other text."""
    is_log = text.count("\n") > SHORTEST_LOG
    return len(text.rsplit("\n", LAST_LINES_OF_LOG)[0]) if is_log else 0


def _without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in sorted(spans):
        if start < end:
            kept.append(text[position:start])
            position = max(position, end)
    return "\n".join([*kept, text[position:]])
