"""The ways that Python and its tools print a frame."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from classifier.traces.formats.scanning import LONGEST_FRAME, number, path_start, with_next_start
from classifier.traces.model import Frame

# plain: followed by a line of source. listing: by numbered lines of source. dump: by nothing, innermost first.
Style = Literal["plain", "listing", "dump"]

_NAME = r"(?:<[\w :]{1,40}>|[^\W\d]\w*+|\?)(?:\.(?:<\w+>|\w++)?)*+"

# File "app.py", line 4, in main   |   File "app.py", line 4 in main   |   File "app.py" in main  34. (older Django)
_PLAIN = re.compile(
    r"""File\s{1,8}["']{1,2}(?P<file>[^"\n]{0,400}?)["']{1,2}
    (?: ,\s{0,8}line\s{0,8}(?P<line>\d{1,9}+|\?\?\?|None|-1)(?!,\s(?:characters?|column)\s\d)(?P<comma>,)?
      | (?=\sin\s?\S{1,100}\s{1,30}(?P<django_line>\d{1,9})\.\ ) )
    (?P<in>\s{0,8}in(?:\ {1,2}|\b|(?=\w)))?""",
    re.VERBOSE,
)
# Where Markdown ate "<module>" from a flattened line, what follows "in" is source: main(), x = 1, import os.
_FUNCTION = re.compile(rf"\\?(?P<name>{_NAME})(?![(\[,:]| [-+*|]?= )")

# File ~/lib/x.py:44, in fit(pts)   |   File <string>:3
_IPYTHON_FILE = re.compile(
    r"File\s(?P<file><[^<>\n]{1,80}>|(?:[A-Za-z]:)?[^\s:\"][^:\"\n]{0,300}?\.(?:py[xw]?|px[di]|ipynb)):(?P<line>\d{1,9})"
    rf"(?:,?\sin\s(?P<function>{_NAME}))?"
)
# Cell In[4], line 2, in label(n)   |   Input In [3], in <cell line: 1>()   |   nb.ipynb Cell 5 in f(x)
_IPYTHON_CELL = re.compile(
    r"(?P<file>(?:Cell|Input)\sIn\s?\[\d{0,6}\]|\.ipynb Cell \d{1,4}'?)(?=,?\s(?:line|in)\b)"
    rf"(?:,?\sline\s(?P<line>\d{{1,9}}))?(?:,?\sin\s(?P<function>{_NAME}))?"
)
# ~/lib/x.py in fit(pts)   |   <ipython-input-3-9a53> in <module>   |   /srv/todo.py:40 in main (rich)
_PATH_FIRST = re.compile(
    r"(?P<ending>\.(?:py[xcw]?|px[di]|so|pyd)|<(?:ipython-|decorator-|command-|timed |frozen |string|stdin|__array)"
    r"[^<>\n]{0,60}>)(?::(?P<line>\d{1,9}),?)?(?:(?<=\d)\s?in|\sin\b)"
    rf"(?:\s?(?=\()|(?:\n(?={_NAME}\()|\ ?)(?P<function>{_NAME})?(?P<call>\()?)"
)
# What is left of "<ipython-input-3-9a53> in <module>" or "... in mean(xs)" once Markdown has eaten the tags
_EATEN_CELL = re.compile(rf"\n ?in(?: (?P<function>{_NAME})?(?:\([^\n]*)?)?(?=\n *(?:\d+ |-*> ?\d))")
# in _gcd_import:1050, as rich prints a frame that has no file
_NO_FILE = re.compile(r"\nin (?P<function>\w{1,100}|<module>):(?P<line>\d{1,9})(?=\n)")
# ----> 2 print(x)
_ARROW = re.compile(r"(?:->|❱) {0,4}(\d{1,9})(?!\S)")
_NUMBERED_SOURCE = re.compile(r"\s+(?:-*>|❱)? *\d+\s")


@dataclass(frozen=True, slots=True)
class PythonFrame:
    start: int
    end: int
    frame: Frame
    style: Style
    # False where a sentence could read the same: "see utils.py in load()".
    certain: bool = True


def python_frames(text: str) -> list[PythonFrame]:
    return [*_plain_frames(text), *_listing_frames(text)]


def _plain_frames(text: str) -> Iterator[PythonFrame]:
    for match in _PLAIN.finditer(text):
        named = _FUNCTION.match(text, match.end()) if match["in"] else None
        function = named["name"] if named and not keyword.iskeyword(named["name"]) else None
        line = match["line"] or match["django_line"]
        frame = Frame(match["file"] or None, int(line) if line.isdecimal() else None, function)
        is_dump = match["in"] and match["line"] and not match["comma"]
        end = named.end() if named and function else match.end()
        yield PythonFrame(match.start(), end, frame, "dump" if is_dump else "plain")


def _listing_frames(text: str) -> Iterator[PythonFrame]:
    patterns = (_IPYTHON_FILE, _IPYTHON_CELL, _PATH_FIRST, _EATEN_CELL, _NO_FILE)
    matches = sorted((match for pattern in patterns for match in pattern.finditer(text)), key=re.Match.start)
    end = 0
    for match, limit in with_next_start(_without_overlaps(matches), text):
        parts = match.groupdict()
        arrow = _ARROW.search(text, match.end(), min(limit, match.end() + 2 * LONGEST_FRAME))
        start, file = _file_of(match, text)
        if match.re is _PATH_FIRST and not _looks_like_frame(match, text, start):
            continue
        # VS Code cuts the line number in a cell's heading to its first digit.
        trusts_arrow = arrow and (not parts.get("line") or ".ipynb Cell" in match[0])
        line = number(arrow[1] if arrow and trusts_arrow else parts.get("line"))
        start, end = max(start, end), match.end()
        certain = bool(arrow) or match.re in (_IPYTHON_CELL, _IPYTHON_FILE)
        yield PythonFrame(start, end, Frame(file, line, parts["function"]), "listing", certain)


def _without_overlaps(matches: list[re.Match[str]]) -> Iterator[re.Match[str]]:
    end = 0
    for match in matches:
        if match.start() >= end:
            end = match.end()
            yield match


def _file_of(match: re.Match[str], text: str) -> tuple[int, str | None]:
    if match.re in (_EATEN_CELL, _NO_FILE):
        return match.start(), None
    group = "ending" if match.re is _PATH_FIRST else "file"
    if not match[group].startswith("."):
        return match.start(), match[group]
    start = path_start(text, match.start())
    return start, text[start : match.end(group)]


def _looks_like_frame(match: re.Match[str], text: str, start: int) -> bool:
    function = match["function"] or ""
    if match["call"] or function.startswith("<") or _NUMBERED_SOURCE.match(text, match.end(), match.end() + 80):
        return True
    starts_line = not text[max(0, start - 30) : start].rpartition("\n")[2].strip()
    return (starts_line and text[match.end() : match.end() + 1] in "\n(") or bool(match["line"] and function)
