"""Backtraces from gdb and lldb, and those that the sanitizers and Python's faulthandler print much like them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from classifier.traces.formats.native.reasons import Reason, failure_reason
from classifier.traces.formats.scanning import (
    ADDRESS,
    FENCE,
    LONGEST_FRAME,
    NUMBERED_FRAME,
    Format,
    FoundTrace,
    PrintedFrame,
    Stack,
    clues,
    function_name,
    last_match,
    number,
    stacks,
    with_next_start,
)
from classifier.traces.model import Frame, Trace

# #1  0x0000555555555158 in summarize (m=...) at mesh.cpp:10   |   #0  summarize (m=...) at mesh.cpp:10
# frame #8: 0x00000001038d69d7 libmesh.dylib`summarize(m=...) + 55 at mesh.cpp:10
_FRAME = re.compile(
    r"""\#(?<![^\s`]\#)(?P<number>\d{1,6})
    (?: :\ (?P<lldb>0x[0-9a-f]+)(?:\ (?P<binary>[^\s`]{1,200})`)?
      | \s++(?P<address>0x[0-9a-f]+)(?:\sin\b)?
      | \s++(?=<signal\ handler|(?:\(anonymous|[A-Za-z_<])[^\n\#]{0,300}?\s\((?:\w+(?:@entry)?=|\))) )""",
    re.VERBOSE,
)
# ) at mesh.cpp:10   |   ) from /lib/libc.so.6   |   /src/mesh.cpp:10:3 (sanitizers)
_PLACE = re.compile(
    r"\sat\s+(?P<file>(?:[A-Z]:)?[^\s:]{1,300}+):(?P<line>\d{1,9})|\)\s+from\s+(?P<binary>\S+)"
    r"| (?P<source>[^\s:\"=]{1,300}+):(?P<source_line>\d{1,9})(?::\d+)?(?!\S)"
)
_END_OF_FRAME = re.compile(rf"\n\n|\n\S*\(gdb\)|{FENCE}|Thread \d+ \(|\n(?! |at |from |\w+=|\()")
# Thread 2 "app" received signal SIGSEGV, Segmentation fault.   |   stop reason = EXC_BAD_ACCESS (code=1)
_SIGNAL = re.compile(
    r"(?:(?:Thread (?P<thread>\d+)(?:\.\d+)?(?: \"[^\"\n]{0,80}\"| \S+)?|Program) received|terminated with) signal "
    r"(?P<message>(?P<type>\w+),\s[\w /-]+\.?)"
    r"|stop reason = (?:signal )?(?P<reason>[^\n*]+?)(?= frame| \*|$)|ERROR: (?P<sanitizer>\w+Sanitizer: [\w-]+)",
    re.MULTILINE,
)
_THREAD = re.compile(r"Thread (?P<number>\d+) \((?:Thread|LWP|process)")

# Binary file "/lib/libprobe.so", at probe_read+0x1c [0x7f31c501011c]
_FAULTHANDLER_FRAME = re.compile(
    r'Binary\sfile\s"(?P<binary>[^"\n]{1,400})"(?:,\sat\s(?P<function>[\w.]{1,400})?[+-]0x\w+)?\s\[0x[0-9a-f]+\]'
)


def _find(text: str) -> Iterator[FoundTrace]:
    signal: re.Match[str] | None = None
    reason: Reason | None = None
    in_dump = False
    runs = list(stacks(text, _printed_frames(text)))
    for stack, following in zip(runs, [*runs[1:], None], strict=False):
        own_signal = last_match(_SIGNAL, stack.lead)
        signal = own_signal or signal
        reason = failure_reason(stack.lead) or reason
        thread = last_match(_THREAD, stack.lead)
        is_repeated = following is not None and stack.frames == following.frames[-1:] and not thread
        if is_repeated or not _is_backtrace(stack, text, bool(own_signal or thread)):
            continue
        crashed = not thread or thread["number"] == ((signal and signal["thread"]) or "1")
        trace = Trace("native", None, None, stack.frames, "thread" if thread and in_dump else None, not crashed)
        if signal and crashed:
            message = signal["message"] or signal["reason"] or signal["sanitizer"]
            trace, signal = replace(trace, type=signal["type"], message=message), None
        if crashed:
            trace, reason = _with_reason(trace, reason), None
        in_dump = bool(thread)
        yield stack.found(trace, own_signal)


def _with_reason(trace: Trace, reason: Reason | None) -> Trace:
    """Put the program's own reason before the signal, which is the same for every abort."""
    if reason is None:
        return trace
    message = "\n\n".join(filter(None, (reason.message, trace.message))) or None
    return replace(trace, type=trace.type or reason.type, message=message)


def _is_backtrace(stack: Stack, text: str, has_heading: bool) -> bool:
    """Whether this is a backtrace. One frame alone is where a debugger stopped, or the number of an issue."""
    if len(stack.printed) > 1:
        return "0x" in text[stack.start : stack.end] or any(frame.file for frame in stack.frames)
    return has_heading and stack.printed[0].number == 0 and not text.endswith("frame ", 0, stack.start)


def _printed_frames(text: str) -> Iterator[PrintedFrame]:
    for match, limit in with_next_start(_FRAME.finditer(text), text):
        body = text[match.end() : min(limit, match.end() + LONGEST_FRAME)]
        if ending := _END_OF_FRAME.search(body, 1):
            body = body[: ending.start()]
        file, line, binary = None, None, match["binary"]
        if place := _PLACE.search(body):
            file, line = place["file"] or place["source"], number(place["line"] or place["source_line"])
            binary, body = binary or place["binary"], body[: place.end()]
        is_named = not match["lldb"] or match["binary"]
        frame = Frame(file, line, function_name(" ".join(body.split())) if is_named else None, binary)
        yield PrintedFrame(match.start(), match.end() + len(body), frame, int(match["number"]))


FORMAT = Format(clues(r"#\d+:?\s+0x", r"#0\s+\S+ \("), _find, NUMBERED_FRAME)


def _find_faulthandler(text: str) -> Iterator[FoundTrace]:
    for stack in stacks(text, map(_faulthandler_frame, _FAULTHANDLER_FRAME.finditer(text))):
        yield stack.found(Trace("native", None, None, stack.frames))


def _faulthandler_frame(match: re.Match[str]) -> PrintedFrame:
    return PrintedFrame(match.start(), match.end(), Frame(None, None, match["function"], match["binary"]))


FAULTHANDLER_FORMAT = Format(clues(r"Binary\sfile\s\""), _find_faulthandler, ADDRESS)
