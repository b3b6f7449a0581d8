"""Take away what stands to the left of each line: quote marks, box borders and log prefixes.

No list could hold every logger's prefix, so prefixes are learnt from the paste: whatever precedes its frames.
"""

import re
from collections import Counter
from itertools import groupby, pairwise

from classifier.traces.repair.landmarks import FRAME_START

LONGEST_PREFIX = 200
MOST_PREFIX_SHAPES = 8

# "> > " in a reply, "  | " in an exception group, "│ " in a box
_BORDER = re.compile(r"(?: *+[>|│┃](?: |$)| *+>(?=[^>]))++")
_VARIABLE_PIECE = re.compile(r"(\d+|\s+)")
# Part of a trace that shares its line with a frame, or pytest's mark on an exception's lines
_NOT_A_PREFIX = re.compile(r"Traceback|\w(?:Error|Exception)\b|most recent|^(?:E|in|at|from|File|\*|\d+)$")
# Who wrote the line: [rank0], (Actor pid=40118), worker-1 |, python3[612]:, [1,0]<stderr>, or srun's "3:"
_WRITER = re.compile(r"rank ?\d+|pid=\d+|^[\w.-]+(?= *\|)|\w\[[\w.]+\]:|^\[\d+,\d+\]|^\[default\d+\]|^\d+:$")
# Prefixes that can be told even in the middle of a line: 2024-05-01T10:00:00.12Z, [rank0]:, web-1 |, (pid=7)
_PLAIN_PREFIX = re.compile(
    r"""(?<!\S)(?:(?:
        \[?\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d:\d\d[\d.,:+Z]{0,16}\]?(?:\ [-|]?\ ?\[?(?:ERROR|INFO|WARN\w*)\]?(?:\ [-|])?)?
      | (?:ERROR|INFO|WARNING)\ \d\d-\d\d\ [\d:]{8}\ \[?[\w.]{1,60}:\d+\]
      | [A-Z][a-z]{2}\ [\ \d]?\d\ [\d:]{8}\ [\w.-]{1,60}\ [\w.-]{1,60}\[\d+\]:
      | \[rank\d+\]: | [\w-]{1,60}[-_]\d{1,2}\ {1,20}\| | \((?:\w{1,60}\ )?pid=\d+[^()]{0,40}\)
    )(?:\ |$))++""",
    re.VERBOSE,
)
_RUN_TOGETHER = 3


def strip_borders(lines: list[str]) -> list[str]:
    stripped = []
    for line in lines:
        if border := _BORDER.match(line):
            line = line[border.end() :]
        stripped.append(line[:-1].rstrip() if line.endswith(("│", "┃")) else line)
    return stripped


def strip_log_prefixes(lines: list[str]) -> list[str]:
    """Lines from several writers, such as the ranks of one job, come out grouped by writer."""
    lines = [piece for line in lines for piece in _split_at_prefixes(line)]
    prefix = _learn_prefix(lines)
    if prefix is None:
        return lines
    found = [(prefix.match(line), line) for line in lines]
    stripped: list[str] = []
    for is_prefixed, run in groupby(found, key=lambda pair: bool(pair[0] or _PLAIN_PREFIX.match(pair[1]))):
        stripped += _by_writer(list(run)) if is_prefixed else [line for _, line in run]
    return stripped


def _split_at_prefixes(line: str) -> list[str]:
    """A log that was flattened has its prefixes where its line breaks were."""
    if len(line) < LONGEST_PREFIX:
        return [line]
    pieces = _PLAIN_PREFIX.split(line)
    return pieces if len(pieces) > _RUN_TOGETHER else [line]


def _learn_prefix(lines: list[str]) -> re.Pattern[str] | None:
    shapes: Counter[str] = Counter()
    for line in lines:
        if frame := FRAME_START.search(line, 0, 2 * LONGEST_PREFIX):
            before = line[: frame.start()].strip().removesuffix(" E").rstrip(" |│>")
            if 0 < len(before) <= LONGEST_PREFIX and not _NOT_A_PREFIX.search(before):
                shapes[_shape(before)] += 1
    commonest = [shape for shape, _ in shapes.most_common(MOST_PREFIX_SHAPES)]
    repeated = sorted((shape for shape in commonest if _starts_neighbours(shape, lines)), key=len, reverse=True)
    return re.compile(rf"\s*+(?:{'|'.join(repeated)})(?: *+\|)? ?") if repeated else None


def _shape(prefix: str) -> str:
    """A pattern for this prefix with any numbers and any padding."""
    pieces = _VARIABLE_PIECE.split(prefix)
    return "".join(r"\d++" if p.isdecimal() else r"\s++" if p.isspace() else re.escape(p) for p in pieces)


def _starts_neighbours(shape: str, lines: list[str]) -> bool:
    """A prefix starts line after line, which the words of a sentence do not."""
    start = re.compile(rf"\s*+{shape}")
    places = (place for place, line in enumerate(lines) if start.match(line))
    return any(later - earlier <= 2 for earlier, later in pairwise(places))


def _by_writer(run: list[tuple[re.Match[str] | None, str]]) -> list[str]:
    written: dict[str | None, list[str]] = {}
    first_frame: dict[str | None, int] = {}
    for place, (learnt, line) in enumerate(run):
        prefix = learnt or _PLAIN_PREFIX.match(line)
        named = _WRITER.search(prefix[0].strip()) if prefix else None
        writer = named[0] if named else None
        rest = line[prefix.end() :] if prefix else line
        written.setdefault(writer, []).append(rest)
        if writer not in first_frame and FRAME_START.match(rest.lstrip()):
            first_frame[writer] = place
    in_order = sorted(written, key=lambda writer: first_frame.get(writer, len(run)))
    return [line for writer in in_order for line in (*written[writer], "")][:-1]
