"""Undo line breaks that were added: double spacing, and wrapping at a terminal's edge."""

import re
from collections import Counter
from itertools import groupby, pairwise

from classifier.traces.repair.landmarks import FRAME_START, HEADING_START

WIDTHS = range(40, 260)
USUAL_WIDTHS = frozenset({72, 76, 78, 79, 80, 100, 120, 132})
MOST_PIECES = 6
SHORTEST_DOUBLE_SPACING = 4

_PYTHON_FUNCTION = r"(?!(?:pass|raise|return|yield)$)(?:[\w.]++|<[\w ]++>)"
# The start of a frame, and all of it. Such frames can be mended without knowing the width.
_MENDABLE_FRAMES = [
    (re.compile(start), re.compile(whole))
    for start, whole in (
        # File "app.py", line 4, in main
        ('File "', rf'File "[^"]++", ?line ?\d++,? ?in ?{_PYTHON_FUNCTION}'),
        # at org.example.App.main(App.java:12)   |   at main (/srv/app.js:3:13)
        (r"at [\w$.<>/]{3}", r"at [^\s()]++(?: \[as \w+\])? ?\([^()]*+\)(?: ~?\[.*| in .*)?|at \S+:\d+:\d+"),
        # /srv/app/main.py:40 in main, as in rich's box
        (r"(?:/|[A-Za-z]:\\)\S{25}", rf"[^:]?:?[^:]++(?<=\.py):\d++ ?in ?{_PYTHON_FUNCTION}"),
    )
]
_WHOLE_PYTHON_FRAME = re.compile(r'", line \d+,? in \S+$')
_REST_OF_NAME = re.compile(r"(?!(?:pass|raise|return|yield)$)[\w.]*+>?")
_ERROR_NAME = re.compile(r"[A-Z]\w+(?:Error|Exception|Interrupt|Exit|Iteration)$")
_CARETS = re.compile(r"[ ~^]*+")


def single_space(lines: list[str]) -> list[str]:
    """Drop one blank from each gap in a stretch where every line stands alone."""
    runs = [list(run) for _, run in groupby(lines, key=lambda line: not line.strip())]
    kept: list[str] = []
    for alone, group in groupby(runs, key=lambda run: len(run) == 1 or not run[0].strip()):
        stretch = list(group)
        doubled = alone and len(stretch) >= 2 * SHORTEST_DOUBLE_SPACING - 1
        doubled = doubled and any(FRAME_START.search(run[0], 0, WIDTHS.stop) for run in stretch)
        for run in stretch:
            kept += run[1:] if doubled and not run[0].strip() else run
    return kept


def join_full_lines(lines: list[str]) -> list[str]:
    """Join each line that fills the terminal to the next."""
    width = _terminal_width(lines)
    if width is None:
        return lines
    joined = [[lines[0]]]
    for line, following in pairwise(lines):
        if len(line) == width and _continues(line, following):
            joined[-1].append(following)
        elif (
            len(line) == width - 1 and line.endswith((",", ":", " in", " line", " at")) and _continues(line, following)
        ):
            joined[-1].append(f" {following}")  # The space at the edge was trimmed.
        else:
            joined.append([following])
    return ["".join(pieces) for pieces in joined]


def _terminal_width(lines: list[str]) -> int | None:
    """The length that lines keep stopping at, and that no frame exceeds."""
    full = {line for line, following in pairwise(lines) if len(line) in WIDTHS and _continues(line, following)}
    likely = [width for width, count in Counter(map(len, full)).most_common() if count > 1 or width in USUAL_WIDTHS]
    if not likely:
        return None
    shortest = min(likely)
    frames = (line for line in lines if len(line) > shortest and FRAME_START.search(line, 0, WIDTHS.stop))
    longest_frame = max(map(len, frames), default=0)
    possible = [width for width in likely if width >= longest_frame and _is_edge(width, lines)]
    return max(possible, default=None)


def _is_edge(width: int, lines: list[str]) -> bool:
    """Nothing next to a full line may be longer than it."""
    return not any(min(len(a), len(b)) == width < max(len(a), len(b)) for a, b in pairwise(lines))


def _continues(line: str, following: str) -> bool:
    if not following.strip() or HEADING_START.match(following) or FRAME_START.match(following.lstrip()):
        return False
    if _WHOLE_PYTHON_FRAME.search(line):
        return bool(_REST_OF_NAME.fullmatch(following))
    if following.startswith(("  ", "\t")):
        return line.endswith("  ")
    return not _CARETS.fullmatch(line) or bool(_CARETS.fullmatch(following))


def join_broken_frames(lines: list[str]) -> list[str]:
    """Join a frame that stops short to the lines that make it whole."""
    mended = []
    place = 0
    while place < len(lines):
        pieces = _pieces_of_frame(lines, place)
        mended.append(lines[place] + "".join(line.strip() for line in lines[place + 1 : place + pieces]))
        place += pieces
    return mended


def _pieces_of_frame(lines: list[str], place: int) -> int:
    frame = lines[place].lstrip()
    whole = next((whole for start, whole in _MENDABLE_FRAMES if start.match(frame)), None)
    if whole is None or len(frame) > WIDTHS.stop or whole.fullmatch(frame):
        return 1
    for pieces, line in enumerate(lines[place + 1 : place + MOST_PIECES], 2):
        piece = line.strip()
        if not piece or len(piece) > WIDTHS.stop or _ERROR_NAME.match(piece):
            break
        if frame.endswith(" in") and line.startswith("    "):  # Source code, after a <module> that was lost.
            break
        frame += piece
        if whole.fullmatch(frame):
            return pieces
    return 1
