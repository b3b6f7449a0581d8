"""PyTorch's C++ stacks, alone or inside a Python message."""

import re
from collections.abc import Iterator

from classifier.traces.formats.native.reasons import Reason, failure_reason, uncaught_exception
from classifier.traces.formats.scanning import (
    NUMBERED_FRAME,
    Format,
    FoundTrace,
    PrintedFrame,
    clues,
    count_lines,
    function_name,
    last_match,
    message_at,
    rest_of_line,
    stacks,
    with_next_start,
)
from classifier.traces.model import Frame, Trace

MOST_MESSAGE_LINES = 8

# For the Python parser, which meets this inside an exception's message
STACK_START = "Exception raised from |frame #0"

# frame #2: c10::TensorImpl::release_resources() + 0x175 (0x7fd200304295 in /lib/libc10.so)
# An address straight after the number is lldb's style.
_FRAME = re.compile(r"frame\s#(?P<number>\d{1,4}):\s(?!0x)")
_BINARY = re.compile(r"\(0x[0-9a-f]+ in ([^()]+)\)")
# python() [0x4f1a2b]
_BINARY_ONLY = re.compile(r"(\S+?)(?:\(\))? \[0x[0-9a-f]+\]")
_RAISED_FROM = re.compile(r"Exception raised from ")
# [E302 09:14:05.118 ProcessGroupNCCL.cpp:1515] [PG 0 Rank 1] message
_LOG_ENTRY = re.compile(r"\[[EFW]\d{0,8} [^\[\]\n]{0,100}\.(?:cpp|cc|h|hpp):\d+\](?: \[[^\[\]\n]{1,80}\])*+")
_PYTHON_ERROR = re.compile(r'File "|^[\w.]+Error: ', re.MULTILINE)


def _find(text: str) -> Iterator[FoundTrace]:
    printed = []
    for match, limit in with_next_start(_FRAME.finditer(text), text):
        symbol = rest_of_line(text, match.end(), limit)
        if unnamed := _BINARY_ONLY.match(symbol):
            frame = Frame(None, None, None, unnamed[1])
        else:
            binary = _BINARY.search(symbol)
            frame = Frame(None, None, function_name(symbol), binary[1] if binary else None)
        printed.append(PrintedFrame(match.start(), match.end() + len(symbol), frame, int(match["number"])))
    for stack in stacks(text, printed):
        if reason := uncaught_exception(stack.lead) or _logged_error(stack.lead):
            yield stack.found(Trace("native", reason.type, reason.message, stack.frames), reason.heading)
        elif len(stack.printed) > 1 or stack.frames[0].binary:
            yield stack.found(Trace("native", None, None, stack.frames), _RAISED_FROM.search(stack.lead))


def _logged_error(lead: str) -> Reason | None:
    """The error that a background thread, such as the watchdog of a process group, logged with its stack."""
    title = last_match(_RAISED_FROM, lead)
    above = lead[: title.start() if title else None]
    entry = last_match(_LOG_ENTRY, above)
    if (
        entry
        and count_lines(above[entry.end() :]) <= MOST_MESSAGE_LINES
        and not _PYTHON_ERROR.search(above, entry.end())
    ):
        return Reason(entry, None, message_at(above, entry.end()))
    if title is None or _PYTHON_ERROR.search(above):
        return None
    line = above.rstrip().rpartition("\n")[2]
    return failure_reason(above) or Reason(title, None, message_at(line, 0))


FORMAT = Format(clues(r"frame\s#\d"), _find, NUMBERED_FRAME)
