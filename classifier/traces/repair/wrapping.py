"""Undo line breaks that were added: double spacing, and wrapping at the edge of a terminal or an e-mail."""

import re
from collections import Counter
from itertools import groupby, pairwise

from classifier.traces.repair.landmarks import FURTHEST_FRAME_START, HEADING_START, frame_start, starts_with_frame

WIDTHS = range(40, 260)
USUAL_WIDTHS = (72, 76, 78, 79, 80, 100, 120, 132)
WIDEST_WORD_WRAP = 80
SHORTEST_DOUBLE_SPACING = 4
LOST_INDENT = 4
# In lines
NEAR = 10

_WHOLE_PYTHON_FRAME = re.compile(r'", line \d+,? in \S+$')
# Not an exception with no message, nor a statement of one word
_REST_OF_NAME = re.compile(r"(?![A-Z][a-z]+$|pass$)[\w.]*+>?")
_CARETS = re.compile(r"[ ~^]*+")
_RULER_ENDS = ("---", "===", "___", "_ _", "_ _ ", "─╯", "─╮", "***")
# The last character of a line and the first of the next, where they could be one word or path
_CUT_WORD = re.compile(r"""(?![.:][A-Z])[\w/\\.,:"(<-][\w/\\.,:")>-]|[,"n] | [\w"]""")

MOST_PIECES = 6
LONGEST_PIECE = 260

_PYTHON_FUNCTION = r"(?!(?:pass|raise|return|yield)$)(?:[\w.]++|<[\w ]++>)"
_BREAKABLE_FRAME_START = re.compile(r'\s*+(?:File "|at [\w$.<>/]{3}|(?:/|[A-Za-z]:\\)\S{25})')
_WHOLE_FRAME = re.compile(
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


def single_space(lines: list[str]) -> list[str]:
    """Drop one blank from each gap in a stretch where every line stands alone."""
    runs = [list(run) for _, run in groupby(lines, key=lambda line: not line.strip())]
    kept: list[str] = []
    for alone, group in groupby(runs, key=lambda run: len(run) == 1 or not run[0].strip()):
        stretch = list(group)
        is_long = alone and len(stretch) >= 2 * SHORTEST_DOUBLE_SPACING - 1
        doubled = is_long and any(_is_one_frame(run[0]) for run in stretch)
        for run in stretch:
            kept += run[1:] if doubled and not run[0].strip() else run
    return kept


def _is_one_frame(line: str) -> bool:
    """Whether the line is a frame, and not a whole flattened trace, whose paragraphs stand alone too."""
    return len(line) <= FURTHEST_FRAME_START and frame_start(line) is not None and "Traceback (" not in line


def unwrap(lines: list[str], log_prefix: re.Pattern[str]) -> list[str]:
    """Join each line that reached the edge to the next, unless that starts with the log's prefix."""
    widest_first = sorted(lines, key=len, reverse=True)
    widest_frame = next(
        (len(line) for line in widest_first if " " in line.strip() and frame_start(line) is not None), 0
    )
    shortest = widest_frame - LOST_INDENT if widest_frame > WIDEST_WORD_WRAP else 1
    near = ((place, lines[place - 1], lines[place]) for place in _near_frames(lines))
    breaks = {
        place: (line, following)
        for place, line, following in near
        if len(line) >= shortest and _may_continue(line, following, log_prefix)
    }
    at_edge = _breaks_at_edge(breaks, widest_frame, lines)
    between_words = _breaks_between_words(breaks, widest_frame)
    cuts_words = not between_words or len(at_edge) >= len(between_words)
    glue = at_edge if at_edge and cuts_words else between_words
    return "".join(glue.get(place, "\n") + line for place, line in enumerate(lines)).split("\n")[1:] if glue else lines


def _near_frames(lines: list[str]) -> list[int]:
    """The lines that a frame stands near, in its code block. Code and prose have lines of one length by chance."""
    near: set[int] = set()
    block_start = 0
    for is_fence, group in groupby(lines, key=lambda line: "```" in line):
        block = list(group)
        block_end = block_start + len(block)
        for place, line in enumerate(() if is_fence else block, block_start):
            if frame_start(line) is not None:
                near.update(range(max(block_start, place - NEAR + 1), min(block_end, place + NEAR) + 1))
        block_start = block_end
    return sorted(near - {0, len(lines)})


def _breaks_at_edge(breaks: dict[int, tuple[str, str]], widest_frame: int, lines: list[str]) -> dict[int, str]:
    """What to put back at each break, for a terminal. Its width is the length at which words keep being cut."""
    cut = {line for line, following in breaks.values() if _CUT_WORD.match(line[-1] + following[0])}
    counts = Counter(len(line) for line in cut if len(line) >= widest_frame and len(line) in WIDTHS)
    in_a_name = {len(line) for line in cut if _WHOLE_PYTHON_FRAME.search(line)}
    likely = (width for width, count in counts.items() if count > 1 or width in USUAL_WIDTHS or width in in_a_name)
    width = max((width for width in likely if _is_edge(width, lines)), default=None)
    if width is None:
        return {}
    glue = {}
    for place, (line, _) in breaks.items():
        if len(line) == width or (0 < width - len(line) <= LOST_INDENT and _WHOLE_PYTHON_FRAME.search(line)):
            glue[place] = ""
        elif len(line) == width - 1 and (frame_start(line) is None or line.endswith((",", " in", " line"))):
            glue[place] = " "  # The space at the edge was trimmed.
    return glue


def _is_edge(width: int, lines: list[str]) -> bool:
    """Whether no line of this width has a longer neighbour, as at a terminal's edge."""
    return not any(min(a, b) == width < max(a, b) for a, b in pairwise(map(len, lines)))


def _breaks_between_words(breaks: dict[int, tuple[str, str]], widest_frame: int) -> dict[int, str]:
    """What to put back at each break for word wrapping, where a line stops because the next word would not fit."""
    width = next((width for width in USUAL_WIDTHS if widest_frame <= width <= WIDEST_WORD_WRAP), None)
    if width is None:
        return {}
    spilled = {
        place: line
        for place, (line, following) in breaks.items()
        if following[0] != " " and len(line) + 1 + len(following.partition(" ")[0]) > width
    }
    stops_short = any(len(line) < width - 1 and frame_start(line) is not None for line in spilled.values())
    cuts_a_path = any('File "' in line and line.count('"') == 1 for line in spilled.values())
    return dict.fromkeys(spilled, " ") if stops_short and not cuts_a_path else {}


def _may_continue(line: str, following: str, log_prefix: re.Pattern[str]) -> bool:
    if len(line) + len(following) < WIDTHS.start or not following.strip() or log_prefix.match(following):
        return False
    if log_prefix.match(line) and not following.startswith("```"):
        return True
    if line.endswith(_RULER_ENDS):
        return False
    if following.startswith(("  ", "\t")):
        return line.endswith("  ")
    # The end of a long path reads like the start of a frame.
    if HEADING_START.match(following) or (" " in line and starts_with_frame(following)):
        return False
    if _WHOLE_PYTHON_FRAME.search(line):
        if following == "raise":  # A statement, unless indentation shows otherwise
            return line.startswith(" ")
        return bool(_REST_OF_NAME.fullmatch(following))
    return not _CARETS.fullmatch(line) or bool(_CARETS.fullmatch(following))


def join_broken_frames(lines: list[str]) -> list[str]:
    """Mend frames that were split across lines, where later damage has hidden the width they were wrapped at."""
    mended = []
    place = 0
    while place < len(lines):
        pieces = _pieces_of_frame(lines, place) if _BREAKABLE_FRAME_START.match(lines[place]) else 1
        mended.append(lines[place] + "".join(line.strip() for line in lines[place + 1 : place + pieces]))
        place += pieces
    return mended


def _pieces_of_frame(lines: list[str], place: int) -> int:
    """How many lines make this frame whole. One, if it is whole already or no lines would do."""
    frame = lines[place].lstrip()
    if len(frame) > LONGEST_PIECE or _WHOLE_FRAME.fullmatch(frame):
        return 1
    for pieces, line in enumerate(lines[place + 1 : place + MOST_PIECES], 2):
        piece = line.strip()
        if not piece or len(piece) > LONGEST_PIECE:
            break
        # After a <module> that Markdown ate, the next line is not the function's name.
        if frame.endswith(" in") and (line.startswith("    ") or _NEW_LINE.match(piece)):
            break
        frame += piece
        if _WHOLE_FRAME.fullmatch(frame):
            return pieces
    return 1
