"""The C stack that faulthandler adds to its dump since Python 3.14."""

import re
from collections.abc import Iterator

from classifier.traces.formats.scanning import Format, Found, Printed, clues, stacks
from classifier.traces.model import Frame, Trace

# Binary file "/lib/libprobe.so", at probe_read+0x1c [0x7f31c501011c]
_FRAME = re.compile(
    r'Binary\sfile\s"(?P<binary>[^"\n]{1,400})"(?:,\sat\s(?P<function>[\w.]{1,400})?[+-]0x\w+)?\s\[0x[0-9a-f]+\]'
)


def _find(text: str) -> Iterator[Found]:
    for stack in stacks(text, map(_printed, _FRAME.finditer(text))):
        yield stack.found(Trace("native", None, None, stack.frames))


def _printed(match: re.Match[str]) -> Printed:
    return Printed(match.start(), match.end(), Frame(None, None, match["function"], match["binary"]))


FORMAT = Format(clues(r"Binary\sfile\s\""), _find)
