"""Take away what stands to the left of each line: quote marks, box borders and log prefixes.

No list could hold every logger's prefix, so prefixes are learnt from the paste: whatever precedes its frames.
"""

import re
from collections import Counter
from itertools import groupby, pairwise

from classifier.traces.repair.landmarks import frame_start, starts_with_frame

LONGEST_PREFIX = 200
MOST_PREFIX_SHAPES = 8

# "> > " in a reply, "  | " in an exception group, "│ " in a box
_BORDER = re.compile(r"(?: *+[>|│┃](?: |$)| *+>(?=[^>]))++")
_VARIABLE_PIECE = re.compile(r"(\d+|\s+)")
# Part of a trace that shares its line with a frame, pytest's mark on an error's lines, or a path up to a space
_NOT_A_PREFIX = re.compile(
    r"Traceback|\w(?:Error|Exception)\b|most recent|^(?:E|in|at|from|File|\*|\d+)$|^(?:/|[A-Z]:[/\\])"
)
# Who wrote the line: [rank0], (Actor pid=40118), worker-1 |, python3[612]:, [1,0]<stderr>, or srun's "3:"
_WRITER = re.compile(r"rank ?\d+|pid=\d+|^[\w.-]+(?= *\|)|\w\[[\w.]+\]:|^\[\d+,\d+\]|^\[default\d+\]|^\d+:$")
# Prefixes that can be told even in the middle of a line: 2024-05-01T10:00:00.12Z, [rank0]:, web-1 |, (pid=7)
_PLAIN_PREFIX = re.compile(
    r"""(?<!\S)(?:(?:
        (?:(?:ERROR|INFO|WARNING|DEFAULT)\ (?=\d{4}-\d\d-\d\dT))?
        \[?\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d:\d\d[\d.,:+Z]{0,16}\]?(?:\ [-|]?\ ?\[?(?:ERROR|INFO|WARN\w*)\]?(?:\ [-|])?)?
      | (?:ERROR|INFO|WARNING)\ \d\d-\d\d\ [\d:]{8}\ \[?[\w.]{1,60}:\d+\]
      | [A-Z][a-z]{2}\ [\ \d]?\d\ [\d:]{8}\ [\w.-]{1,60}\ [\w.-]{1,60}\[\d+\]:
      | \d\d-\d\d\ [\d:.]{12}\ +\d+\ +\d+\ [VDIWEF]\ [\w.]{1,60}\ *: | \#\d{1,3}\ \d{1,4}\.\d{1,3}
      | (?:[VDIWEF]/)?flutter\ *+(?:\(\ *+\d+\))?:
      | \[rank\d+\]: | [\w-]{1,60}[-_]\d{1,2}\ {1,20}\| | \((?:\w{1,60}\ )?pid=\d+[^()]{0,40}\)
    )(?:\ |$))++""",
    re.VERBOSE,
)
_LINE_NUMBER = re.compile(r"^ {0,8}([0-9]{1,7})(?:[ \t]|$)")
_RUN_TOGETHER = 3
# Where the rows of a flattened box meet
_BOX_SEAM = re.compile(r"(?<=[│╮]) (?=[│╰])|(?<=╯) ")
_QUOTE_SEAM = re.compile(r" (?=>(?![>=]))")


def split_run_together(lines: list[str]) -> list[str]:
    """Split a flattened log, box or block quote at the margins that show where its line breaks were."""
    split: list[str] = []
    for line in lines:
        pieces = _seam_of(line).split(line) if len(line) > LONGEST_PREFIX else []
        split += pieces if len(pieces) > _RUN_TOGETHER else [line]
    return split


def _seam_of(line: str) -> re.Pattern[str]:
    if "╮ │" in line:
        return _BOX_SEAM
    return _QUOTE_SEAM if line.startswith(">") and line.count(" >") > _RUN_TOGETHER else _PLAIN_PREFIX


def strip_line_numbers(lines: list[str]) -> list[str]:
    """Remove a log viewer's line numbers. Numbered source and native frames hold no `File` frame, and keep theirs."""
    numbers = [_LINE_NUMBER.match(line) for line in lines]
    stripped: list[str] = []
    # Lines that count up by one have the same distance between their number and their place.
    for offset, run in groupby(enumerate(numbers), key=lambda each: each[1] and int(each[1][1]) - each[0]):
        block = [lines[place] for place, _ in run]
        is_log = offset is not None and len(block) > _RUN_TOGETHER and any('File "' in line for line in block)
        stripped += [_LINE_NUMBER.sub("", line) for line in block] if is_log else block
    return stripped


def strip_borders(lines: list[str]) -> list[str]:
    stripped = []
    for line in lines:
        if border := _BORDER.match(line):
            line = line[border.end() :]
        stripped.append(line[:-1].rstrip() if line.endswith(("│", "┃")) else line)
    return stripped


def without_plain_margin(line: str) -> str:
    """Remove quote marks and a prefix that is plain in any log, for output that has no frames to learn from."""
    line = line.lstrip("> ")
    prefix = _PLAIN_PREFIX.match(line)
    return line[prefix.end() :] if prefix else line


def log_prefix(lines: list[str]) -> re.Pattern[str]:
    """A pattern for the prefixes that these lines' frames have, and for those that are plain in any log."""
    before_frames = (line[:start] for line in lines if (start := frame_start(line)))
    prefixes = (before.strip().removesuffix(" E").rstrip(" |│>") for before in before_frames)
    shapes = Counter(_shape(p) for p in prefixes if 0 < len(p) <= LONGEST_PREFIX and not _NOT_A_PREFIX.search(p))
    commonest = [shape for shape, _ in shapes.most_common(MOST_PREFIX_SHAPES)]
    repeated = sorted((shape for shape in commonest if _starts_neighbours(shape, lines)), key=len, reverse=True)
    if not repeated:
        return _PLAIN_PREFIX
    return re.compile(rf"\s*+(?:{'|'.join(repeated)})(?:\ *+\|)?\ ?|{_PLAIN_PREFIX.pattern}", re.VERBOSE)


def strip_log_prefixes(lines: list[str], prefix: re.Pattern[str]) -> list[str]:
    """Remove the prefixes, and group the lines by their writer, such as each rank of a job."""
    stripped: list[str] = []
    for is_prefixed, run in groupby(lines, key=lambda line: bool(prefix.match(line))):
        block = list(run)
        stripped += _by_writer(block, prefix) if is_prefixed else block
    return stripped


def _shape(prefix: str) -> str:
    """A pattern for this prefix with any numbers and any padding."""
    pieces = _VARIABLE_PIECE.split(prefix)
    return "".join(r"\d++" if p.isdecimal() else r"\s++" if p.isspace() else re.escape(p) for p in pieces)


def _starts_neighbours(shape: str, lines: list[str]) -> bool:
    """Whether the shape starts neighbouring lines, as a prefix does and the words of a sentence do not."""
    start = re.compile(rf"\s*+{shape}")
    places = (place for place, line in enumerate(lines) if start.match(line))
    return any(later - earlier <= 2 for earlier, later in pairwise(places))


def _by_writer(block: list[str], prefix: re.Pattern[str]) -> list[str]:
    written: dict[str | None, list[str]] = {}
    first_frame: dict[str | None, int] = {}
    for place, margin in enumerate(filter(None, map(prefix.match, block))):
        named = _WRITER.search(margin[0][:LONGEST_PREFIX].strip())
        writer = named[0] if named else None
        rest = margin.string[margin.end() :]
        written.setdefault(writer, []).append(rest)
        if writer not in first_frame and starts_with_frame(rest):
            first_frame[writer] = place
    in_order = sorted(written, key=lambda writer: first_frame.get(writer, len(block)))
    return [line for writer in in_order for line in (*written[writer], "")][:-1]
