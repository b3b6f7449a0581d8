"""Mend frames that were split across lines, where later damage has hidden the width they were wrapped at."""

import re

MOST_PIECES = 6
LONGEST_PIECE = 260

_PYTHON_FUNCTION = r"(?!(?:pass|raise|return|yield)$)(?:[\w.]++|<[\w ]++>)"
_START = re.compile(r'\s*+(?:File "|at [\w$.<>/]{3}|(?:/|[A-Za-z]:\\)\S{25})')
_WHOLE = re.compile(
    rf"""
      File\ "[^"]++",\ ?line\ ?\d++,?\ ?in\ ?{_PYTHON_FUNCTION}                # File "app.py", line 4, in main
    | at\ [^\s()]++(?:\ \[as\ \w+\])?\ ?\([^()]*+\)(?:\ ~?\[.*|\ in\ .*:(?:line\ )?\d+)?   # at a.App.main(App.java:12)
    | at\ [^\s(]+:\d+:\d+                                                      # at /srv/app.js:3:13
    | (?:[A-Za-z]:)?[/\\][^:]++(?<=\.py):\d++\ ?in\ ?{_PYTHON_FUNCTION}        # /srv/main.py:40 in main, from rich
    """,
    re.VERBOSE,
)
# An exception, or a numbered line of source
_NEW_LINE = re.compile(r"[A-Z]\w+(?:Error|Exception|Interrupt|Exit|Iteration)$|\d+(?: [│ ]|$)|❱")


def join_broken_frames(lines: list[str]) -> list[str]:
    mended = []
    place = 0
    while place < len(lines):
        pieces = _pieces_of_frame(lines, place) if _START.match(lines[place]) else 1
        mended.append(lines[place] + "".join(line.strip() for line in lines[place + 1 : place + pieces]))
        place += pieces
    return mended


def _pieces_of_frame(lines: list[str], place: int) -> int:
    """How many lines make this frame whole. One, if it is whole already or no lines would do."""
    frame = lines[place].lstrip()
    if len(frame) > LONGEST_PIECE or _WHOLE.fullmatch(frame):
        return 1
    for pieces, line in enumerate(lines[place + 1 : place + MOST_PIECES], 2):
        piece = line.strip()
        if not piece or len(piece) > LONGEST_PIECE:
            break
        # After a <module> that Markdown ate, the next line is not the function's name.
        if frame.endswith(" in") and (line.startswith("    ") or _NEW_LINE.match(piece)):
            break
        frame += piece
        if _WHOLE.fullmatch(frame):
            return pieces
    return 1
