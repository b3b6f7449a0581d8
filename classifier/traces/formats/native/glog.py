"""The stacks that glog and Abseil print for a failed check or a signal."""

import re
from collections.abc import Iterator

from classifier.traces.formats.native.reasons import failure_reason, uncaught_exception
from classifier.traces.formats.scanning import (
    ADDRESS,
    Format,
    FoundTrace,
    PrintedFrame,
    Stack,
    clues,
    function_name,
    last_match,
    rest_of_line,
    stacks,
    with_next_start,
)
from classifier.traces.model import Frame, Trace

# @     0x7f52c079c9fd  google::LogMessage::Fail()   |   @ 0x7f52c079c9fd  160  main   (with the frame's size)
_FRAME = re.compile(
    r"@(?<![^\s]@)(?<!PC: @)\s++(?:0x[0-9a-f]{1,16}\b|\(nil\))(?: +(?:\d+|\(unknown\))(?= +(?!Abort|Segm)[A-Za-z_(]))?"
)
# F0412 09:15:02.358620  2210 blob.cpp:115] Check failed: data_
_FATAL = re.compile(
    r"(?:\bF\d{4,8} [\d:.]+ +\d+ \S+\] |: F \S+\] |(?=Check failed: ))(?P<message>.+?)(?= \*\*\* |$)", re.M
)
# *** SIGSEGV (@0x0) received by PID 4120 (TID 0x7f00) from PID 0; stack trace: ***
_SIGNAL = re.compile(r"\*{0,3} ?(?P<message>SIG[A-Z]+ (?:\(@\w+\) )?received[^;*\n]*)")
_TITLE = re.compile(r"stack trace:|Aborted at|SIG[A-Z]+ ")


def _find(text: str) -> Iterator[FoundTrace]:
    printed = []
    for match, limit in with_next_start(_FRAME.finditer(text), text):
        symbol = rest_of_line(text, match.end(), limit).partition("***")[0]
        printed.append(PrintedFrame(match.start(), match.end() + len(symbol), Frame(None, None, function_name(symbol))))
    for stack in stacks(text, printed, _TITLE):
        if len(stack.printed) > 1 or _TITLE.search(stack.lead):
            yield _with_reason(stack)


def _with_reason(stack: Stack) -> FoundTrace:
    logged = last_match(_FATAL, stack.lead)
    if reason := uncaught_exception(stack.lead) if logged else failure_reason(stack.lead):
        return stack.found(Trace("native", reason.type, reason.message, stack.frames), reason.heading)
    heading = logged or last_match(_SIGNAL, stack.lead)
    return stack.found(Trace("native", None, heading["message"].strip() if heading else None, stack.frames), heading)


FORMAT = Format(clues(r"@\s+0x"), _find, ADDRESS)
