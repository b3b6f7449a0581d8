"""Android's native crash reports: tombstones, as logcat and the Play Console show them."""

import re
from collections.abc import Iterator

from classifier.traces.formats.scanning import (
    NUMBERED_FRAME,
    Format,
    FoundTrace,
    PrintedFrame,
    clues,
    function_name,
    last_match,
    stacks,
    with_next_start,
)
from classifier.traces.model import Frame, Trace

LONGEST_FRAME = 1000

# #00 pc 000000000003b1c4  /data/app/base.apk!libkiln.so (offset 0x4000) (kiln::fire(int)+132) (BuildId: 9f2c)
_FRAME = re.compile(
    r"#(?P<number>\d{2,3})\s+pc\s(?:0x)?(?P<offset>[0-9a-f]{4,16})\b(?:\s+(?P<binary>[/<\[]\S++|\S+?\.so\b))?"
    r"(?:\s\((?:deleted|offset\s\w+)\))*+"
)
_SYMBOL = re.compile(r"\s\((?!BuildId)(?P<symbol>[^\n]+?)(?:\+\d+)?\)(?=\s\(BuildId|\s*$|\s[a-z]+:|\n)")
# signal 11 (SIGSEGV), code 1 (SEGV_MAPERR)
_SIGNAL = re.compile(r"signal\s\d+\s\((?P<type>SIG[A-Z]+)\)(?:,\scode\s-?\d+(?:\s\([A-Z_]+\))?)?")
_ABORT_MESSAGE = re.compile(
    r"Abort\smessage:\s'(?P<message>[^\n]{1,1000}?)(?:'(?=\s+(?:[xr]0|[er]ax|backtrace:)\s)|'?$)", re.M
)


def _find(text: str) -> Iterator[FoundTrace]:
    for place, stack in enumerate(stacks(text, _printed_frames(text))):
        signal, abort = last_match(_SIGNAL, stack.lead), last_match(_ABORT_MESSAGE, stack.lead)
        if signal or abort or len(stack.printed) > 1:
            message = "\n\n".join(filter(None, (abort and abort["message"], signal and signal[0]))) or None
            # A tombstone lists the thread that crashed first, and then the others.
            is_idle = place > 0 and message is None
            name = signal["type"] if signal else None
            trace = Trace("native", name, message, stack.frames, "thread" if is_idle else None, is_idle)
            yield stack.found(trace, signal or abort)


def _printed_frames(text: str) -> Iterator[PrintedFrame]:
    for match, limit in with_next_start(_FRAME.finditer(text), text):
        named = _SYMBOL.match(text, match.end(), min(limit, match.end() + LONGEST_FRAME))
        function = function_name(named["symbol"]) if named else None
        frame = Frame(None, None, function, match["binary"], None if function else int(match["offset"], 16))
        yield PrintedFrame(match.start(), (named or match).end(), frame, int(match["number"]))


FORMAT = Format(clues(r"#\d\d\s+pc\s"), _find, NUMBERED_FRAME)
