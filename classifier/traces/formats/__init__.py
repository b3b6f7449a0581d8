"""One module for each way that traces are printed. A new format is a new module and a line in `FORMATS`."""

from collections.abc import Sequence
from dataclasses import replace

from classifier.traces.formats import dart, dotnet, go, java, javascript, php, ruby, rust
from classifier.traces.formats.native import android, apple, debuggers, glog, paddle, torch
from classifier.traces.formats.python import error_above, pytest_report, tracebacks
from classifier.traces.formats.scanning import FENCE, Format, FoundTrace, count_lines

__all__ = ["Format", "FoundTrace", "find_traces", "formats_in"]

FORMATS = (
    tracebacks.FORMAT,
    pytest_report.FORMAT,
    error_above.PYBIND_FORMAT,
    paddle.FORMAT,
    torch.FORMAT,
    glog.FORMAT,
    debuggers.FORMAT,
    debuggers.FAULTHANDLER_FORMAT,
    android.FORMAT,
    apple.FORMAT,
    java.FORMAT,
    javascript.FORMAT,
    go.FORMAT,
    rust.FORMAT,
    dotnet.FORMAT,
    ruby.FORMAT,
    php.FORMAT,
    dart.FORMAT,
)
_CLUES_BY_NEED = {
    need: [(clue, place) for place, each in enumerate(FORMATS) if each.needs is need for clue in each.clues]
    for need in {each.needs for each in FORMATS}
}

MOST_LINES_BEFORE_INNER_STACK = 3


def formats_in(text: str) -> list[Format]:
    """The formats that the text may hold. For most texts there are none."""
    possible = [clues for need, clues in _CLUES_BY_NEED.items() if need is None or need.search(text)]
    return [
        FORMATS[place] for place in sorted({place for clues in possible for clue, place in clues if clue.search(text)})
    ]


def find_traces(text: str, formats: Sequence[Format]) -> list[FoundTrace]:
    """All the traces of these formats, in order of appearance."""
    found = sorted((each for candidate in formats for each in candidate.find(text)), key=lambda each: each.start)
    for place in range(1, len(found)):
        outer, inner = found[place - 1], found[place]
        if _is_inside(text, outer, inner):
            found[place] = replace(inner, trace=replace(inner.trace, link="detail"))
            if outer.trace.type and not outer.trace.message:
                found[place - 1] = replace(outer, trace=replace(outer.trace, message=inner.trace.message))
    return found


def _is_inside(text: str, outer: FoundTrace, inner: FoundTrace) -> bool:
    """Whether another runtime's stack was printed as part of a Python exception's message."""
    if outer.trace.language != "python" or inner.trace.language == "python" or inner.trace.link:
        return False
    between = text[outer.end : inner.start]
    return FENCE not in between and count_lines(between) <= MOST_LINES_BEFORE_INNER_STACK
