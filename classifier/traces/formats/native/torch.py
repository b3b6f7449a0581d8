"""PyTorch's C++ stacks, alone or inside a Python message."""

import re
from collections.abc import Iterator

from classifier.traces.formats.native.symbols import function_name
from classifier.traces.formats.native.uncaught import uncaught_exception
from classifier.traces.formats.scanning import Format, Found, Printed, clues, rest_of_line, stacks, with_limits
from classifier.traces.model import Frame, Trace

# frame #2: c10::TensorImpl::release_resources() + 0x175 (0x7fd200304295 in /lib/libc10.so)
# An address straight after the number is lldb's style.
_FRAME = re.compile(r"frame\s#(?P<number>\d{1,4}):\s(?!0x)")
_BINARY = re.compile(r"\(0x[0-9a-f]+ in ([^()]+)\)")
# python() [0x4f1a2b]
_BINARY_ONLY = re.compile(r"(\S+?)(?:\(\))? \[0x[0-9a-f]+\]")
_RAISED_FROM = re.compile(r"Exception raised from ")


def _find(text: str) -> Iterator[Found]:
    printed = []
    for match, limit in with_limits(_FRAME.finditer(text), text):
        symbol = rest_of_line(text, match.end(), limit)
        if unnamed := _BINARY_ONLY.match(symbol):
            frame = Frame(None, None, None, unnamed[1])
        else:
            binary = _BINARY.search(symbol)
            frame = Frame(None, None, function_name(symbol), binary[1] if binary else None)
        printed.append(Printed(match.start(), match.end() + len(symbol), frame, int(match["number"])))
    for stack in stacks(text, printed):
        heading, name, message = uncaught_exception(stack.lead)
        if heading or len(stack.printed) > 1 or stack.frames[0].binary:
            yield stack.found(Trace("native", name, message, stack.frames), heading or _RAISED_FROM.search(stack.lead))


FORMAT = Format(clues(r"frame\s#\d"), _find)
