"""Apple's crash reports as text, and the stacks that macOS and iOS programs print in the same style."""

import re
from collections.abc import Iterator

from classifier.traces.formats.native.reasons import failure_reason
from classifier.traces.formats.scanning import (
    ADDRESS,
    Format,
    FoundTrace,
    PrintedFrame,
    Stack,
    clues,
    function_name,
    last_match,
    number,
    rest_of_line,
    stacks,
    with_next_start,
)
from classifier.traces.model import Frame, Trace

# 0   Kiln Studio    0x1023a41c8 fire + 56 (kiln.c:71)   |   1   Kiln    0x00000001023a3f10 0x102390000 + 81680
_FRAME = re.compile(
    r"(?<!\S)(?P<number>\d{1,3}) ++(?P<binary>(?:[^\W\d]|\?)[\w.+?-]*+(?: (?!0x)[\w(][\w.()-]*+){0,3})"
    r"\s++0x[0-9a-f]{3,16}\s++(?=\S)"
)
_SYMBOL = re.compile(
    r"(?P<name>.+?)(?:\s\+\s(?P<offset>0x[0-9a-f]+|\d{1,20})\b|(?=\s\([^\s():]+:\d+\)))"
    r"(?:\s\((?P<file>[^():]+):(?P<line>\d{1,9})\))?"
)
# What Swift says about a function, before its name
_SWIFT_QUALIFIER = re.compile(r"^(?:specialized |static |@objc |partial apply for |(?:implicit )?closure #\d+ in )+")
# Thread 0 Crashed::  Dispatch queue: main   |   Thread 3:   |   Last Exception Backtrace:
_THREAD = re.compile(
    r"Thread\s\d+(?P<crashed>\sCrashed)?:|(?P<thrown>(?:Last\sException|Application\sSpecific)\sBacktrace|First\sthrow\scall)"
)
# Exception Type:  EXC_BAD_ACCESS (SIGSEGV)
_EXCEPTION_TYPE = re.compile(
    r"(?:Exception\s[Tt]ype:\s+|(?m:^)(?=EXC_))(?P<message>(?P<type>(?:EXC_|SIG)\w+)(?:\s\([A-Z ]+\))?)"
)
_REASON_FIELD = re.compile(r"Exception\sReason:\s++(?P<message>[^\n]{1,1000})")
# *** Terminating app due to uncaught exception 'NSRangeException', reason: 'index 3 beyond bounds'
_THROWN = re.compile(
    r"uncaught\sexception\s'(?P<type>\w+)',\sreason:\s'(?P<message>[^\n]{1,1000}?)(?:'\s\*{3}|'?$)", re.M
)


def _find(text: str) -> Iterator[FoundTrace]:
    runs = [stack for stack in stacks(text, _printed_frames(text), _THREAD) if _is_stack(stack)]
    report: list[Stack] = []
    for stack in runs:
        if report and (not _THREAD.search(stack.lead) or _EXCEPTION_TYPE.search(stack.lead)):
            yield from _threads(report)
            report = []
        report.append(stack)
    if report:
        yield from _threads(report)


def _threads(report: list[Stack]) -> Iterator[FoundTrace]:
    """The stacks of one report. The error belongs to the stack that threw it, or else to the thread that crashed."""
    titles = [last_match(_THREAD, stack.lead) for stack in report]
    marked = (place for place, title in enumerate(titles) if title and (title["thrown"] or title["crashed"]))
    crashed = next(marked, 0)
    name, message = _error(report[0].lead)
    for place, (stack, title) in enumerate(zip(report, titles, strict=True)):
        error = (name, message) if place == crashed else (None, None)
        yield stack.found(Trace("native", *error, stack.frames, "thread" if place else None, place != crashed), title)


def _error(lead: str) -> tuple[str | None, str | None]:
    if thrown := last_match(_THROWN, lead):
        return thrown["type"], thrown["message"]
    reason, signal = failure_reason(lead), last_match(_EXCEPTION_TYPE, lead)
    field = last_match(_REASON_FIELD, lead)
    said = field["message"] if field else reason.message if reason else None
    message = "\n\n".join(filter(None, (said, signal and signal["message"]))) or None
    return (reason.type if reason else None) or (signal["type"] if signal else None), message


def _is_stack(stack: Stack) -> bool:
    return len(stack.printed) > 1 or bool(_THREAD.search(stack.lead))


def _printed_frames(text: str) -> Iterator[PrintedFrame]:
    for match, limit in with_next_start(_FRAME.finditer(text), text):
        if symbol := _SYMBOL.match(rest_of_line(text, match.end(), limit)):
            name, binary = symbol["name"], match["binary"]
            is_stripped = name.startswith(("0x", "_mh_execute_header", "__mh_execute_header")) or name == binary
            function = None if is_stripped else _function(name)
            offset = (
                int(symbol["offset"], 16 if "x" in symbol["offset"] else 10)
                if is_stripped and symbol["offset"]
                else None
            )
            frame = Frame(symbol["file"], number(symbol["line"]), function, binary, offset)
            yield PrintedFrame(match.start(), match.end() + symbol.end(), frame, int(match["number"]))


def _function(symbol: str) -> str | None:
    """Objective-C's `-[Kiln fire:]` is a name as it stands."""
    return symbol if symbol.endswith("]") or "[" in symbol[:8] else function_name(_SWIFT_QUALIFIER.sub("", symbol))


FORMAT = Format(clues(r"0x[0-9a-f]{3,16} (?!in |- )[^\n]{1,300}? \+ \d", r"Thread \d+ Crashed"), _find, ADDRESS)
