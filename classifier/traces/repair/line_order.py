"""Put a log that runs newest line first, as cloud consoles show it, back in the order in which it was printed."""

import re
from itertools import groupby, pairwise

from classifier.traces.repair.landmarks import frame_start, starts_with_frame

FEWEST_STEPS_BACK = 2
MOST_LINES_BETWEEN_FRAMES = 10
MOST_LINES_BETWEEN_TRACEBACKS = 5

# 2025-06-02T10:15:07.400931Z   |   Jun 02 10:15:07   |   10:15:07,400
_TIME = re.compile(r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?")
_TIME_CLUE = re.compile(r":\d\d:\d\d")
_LONGEST_PREFIX = 60
_HEADING = "Traceback (most recent call last):"
_EXCEPTION = re.compile(r"(?:\w++\.)*+[A-Z]\w*(?:Error|Exception|Interrupt|Exit)(?::|$)|[\w.]*[a-z][A-Z]\w*: ")


def order_by_time(lines: list[str]) -> list[str]:
    """Reverse each run of lines that holds a frame, and whose timestamps only ever go back."""
    if not _TIME_CLUE.search("\n".join(lines)):
        return lines
    stamped = [(line, _TIME.search(line, 0, _LONGEST_PREFIX) if ":" in line else None) for line in lines]
    ordered: list[str] = []
    for _, group in groupby(stamped, key=lambda each: each[1] is None):
        run = list(group)
        steps = [
            (earlier, later) for earlier, later in pairwise(time[0] for _, time in run if time) if earlier != later
        ]
        goes_back = len(steps) >= FEWEST_STEPS_BACK and all(later < earlier for earlier, later in steps)
        is_reversed = goes_back and any(frame_start(line) is not None for line, _ in run)
        ordered += [line for line, _ in (reversed(run) if is_reversed else run)]
    return ordered


def order_by_heading(lines: list[str]) -> list[str]:
    """Reverse each Python traceback that has its exception above its frames and its heading below them."""
    spans: list[tuple[int, int]] = []
    for end, line in enumerate(lines):
        start = _exception_above(lines, end) if line.endswith(_HEADING) else None
        if start is not None:
            # The tracebacks of one chain are turned over together.
            is_chained = spans and start - spans[-1][1] <= MOST_LINES_BETWEEN_TRACEBACKS
            spans.append((spans.pop()[0] if is_chained else start, end + 1))
    ordered = list(lines)
    for start, end in spans:
        ordered[start:end] = reversed(lines[start:end])
    return ordered


def _exception_above(lines: list[str], heading: int) -> int | None:
    """The line of the exception, if frames lead up to it from the heading, and none follows the heading."""
    if (
        heading == 0
        or not starts_with_frame(lines[heading - 1])
        or any(map(starts_with_frame, lines[heading + 1 : heading + 2]))
    ):
        return None
    last_frame = heading
    for place in reversed(range(heading)):
        if starts_with_frame(lines[place]):
            last_frame = place
        elif _EXCEPTION.match(lines[place]):
            return place
        elif last_frame - place > MOST_LINES_BETWEEN_FRAMES or lines[place].endswith(_HEADING):
            break
    return None
