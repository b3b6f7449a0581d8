"""The Python stack that pybind11 adds to an exception which passes through C++. Its innermost frame is first."""

import re
from collections.abc import Iterator

from classifier.traces.formats.python.error_above import ErrorAbove, error_above
from classifier.traces.formats.scanning import Format, Found, Printed, clues, path_start, stacks
from classifier.traces.model import Frame, Trace

# /srv/kiln/steps.py(31): next_step   |   <frozen importlib._bootstrap>(219): _call_with_frames_removed
_FRAME = re.compile(
    r"(?P<ending>\.py[xw]?|<[\w .-]{1,60}>)\((?P<line>\d{1,9})\):(?:\s(?P<function><\w+>|\w++(?![/\\.:])))?"
)
_TITLE = re.compile(r"(?<!\S)At:\s*$")


def _find(text: str) -> Iterator[Found]:
    for stack in stacks(text, (_printed(match, text) for match in _FRAME.finditer(text)), _TITLE):
        if _TITLE.search(stack.lead):
            error = error_above(stack.lead, has_heading=False) or ErrorAbove(None, None, 0)
            trace = Trace("python", error.type, error.message, stack.frames)
            yield Found(trace, stack.start - error.distance, stack.end, stack.start, stack.end)


def _printed(match: re.Match[str], text: str) -> Printed:
    start = path_start(text, match.start()) if match["ending"].startswith(".") else match.start()
    return Printed(start, match.end(), Frame(text[start : match.end("ending")], int(match["line"]), match["function"]))


FORMAT = Format(clues(r"At:\s"), _find)
