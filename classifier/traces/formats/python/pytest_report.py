"""pytest's long and short tracebacks. In the long style a frame's place comes after its source and its exception."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from classifier.traces.formats.python.exceptions import exception_line
from classifier.traces.formats.scanning import (
    NUMBER_AT_COLON,
    Format,
    FoundTrace,
    clues,
    last_match,
    message_at,
    path_start,
    with_next_start,
)
from classifier.traces.model import Frame, Link, Trace

_MARK = re.compile(
    r"""
    # cart.py:3: in total   |   cart.py:3:   |   cart.py:3: KeyError
      (?P<ending>\.(?:pyx?|px[di])|<frozen\ [\w.]+>|<string>):(?P<line>\d{1,9}):
        (?: \sin(?:(?:\ |\n(?=\w++\n))(?P<function><\w+>|[\w.]++(?![(\[]))|\b)
          | (?P<outer>\ *(?=\n|$|_\ _))
          | \ (?P<type>[A-Z]\w*+)(?=\ *(?:\n|$|[-=_]{3}|`|During|The\ above)) )
    | (?<!\S)(?P<error>E)(?:\ {3,}+|\ (?=assert\ |File\ "|[\w.]+(?:Error|Exception|Warning)\b|[\w.]*[A-Z]\w+:\ ))(?=\S)
    | (?P<chain>During\ handling\ of\ the\ above|The\ above\ exception\ was)
    | (?P<section>(?<!_)_{3,}+\ (?=\S)|(?<!=)={5,}+\ (?=\w))
    """,
    re.VERBOSE,
)
_DEFINITION = re.compile(r"\bdef (\w+)\(")
_ERROR_MARGIN = re.compile(r"(?<!\S)E(?: +|$)", re.MULTILINE)
# File "bad.py", line 3
_SYNTAX_ERROR_PLACE = re.compile(r'File "(?P<file>[^"\n]+)", line (?P<line>\d{1,9})(?![,\d])')


@dataclass(slots=True)
class _Failure:
    link: Link | None = None
    frames: list[Frame] = field(default_factory=list)
    # The lines marked "E"
    error: list[str] = field(default_factory=list)
    type: str | None = None
    start: int = 0
    end: int = 0
    error_start: int | None = None


def _find(text: str) -> Iterator[FoundTrace]:
    failure = _Failure()
    source_start = 0
    for mark, limit in with_next_start(_MARK.finditer(text), text):
        if mark["error"]:
            failure.error.append(_error_line(text, mark.end(), limit))
            failure.error_start = failure.error_start or mark.start()
            failure.end = mark.end() + len(failure.error[-1])
            continue
        if not mark["ending"] or (failure.error and not mark["type"]):
            yield from _finished(failure)
            failure = _Failure(link="effect" if mark["chain"] else None)
        if mark["ending"]:
            _add_frame(failure, text, mark, source_start)
        if mark["type"]:
            yield from _finished(failure)
            failure = _Failure()
        source_start = mark.end()
    yield from _finished(failure)


def _error_line(text: str, start: int, limit: int) -> str:
    """One line marked "E", without the next frame's path, which it runs into in a flattened report."""
    line, line_break, _ = text[start:limit].partition("\n")
    return line.rpartition(" ")[0] if not line_break and text.startswith(".", limit) else line


def _add_frame(failure: _Failure, text: str, mark: re.Match[str], source_start: int) -> None:
    start = path_start(text, mark.start()) if mark["ending"].startswith(".") else mark.start()
    function = mark["function"]
    if mark["outer"] is not None or mark["type"]:
        definition = last_match(_DEFINITION, text[source_start : failure.error_start or start])
        function = definition[1] if definition else None
    failure.start = failure.start if failure.frames else min(start, failure.error_start or start)
    failure.frames.append(Frame(text[start : mark.end("ending")], int(mark["line"]), function))
    failure.type, failure.end = mark["type"], mark.end()


def _finished(failure: _Failure) -> Iterator[FoundTrace]:
    is_cut_short = len(failure.frames) > 1 and all(frame.function for frame in failure.frames)
    if not failure.frames or not (failure.error or is_cut_short):
        return
    frames, lines = failure.frames, failure.error
    if lines and (place := _SYNTAX_ERROR_PLACE.match(lines[0])):
        frames = [*frames, Frame(place["file"], int(place["line"]), None)]
        lines = lines[-1:]
    error = _ERROR_MARGIN.sub("", "\n".join(lines))
    if raised := exception_line(error):
        name, message = raised.type, raised.message
    else:
        name = failure.type or ("AssertionError" if error.startswith("assert") else None)
        message = message_at(error, 0)
    if not name and not any(frame.function for frame in frames):
        return
    trace = Trace("python", name, message, tuple(frames), failure.link)
    yield FoundTrace(
        trace, failure.start, failure.end, failure.start, max(failure.start, failure.error_start or failure.end)
    )


FORMAT = Format(clues(r"\.py:\d+:(?:\s+in\b| *\n| *$| _| [A-Z]\w+(?![\w:]))"), _find, NUMBER_AT_COLON)
