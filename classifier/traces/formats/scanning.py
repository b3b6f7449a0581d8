"""What the formats share: finding runs of frames, and the heading and message that go with them.

A paste may have lost its line breaks, so a frame is found wherever it stands, and not only at the start of a line.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from classifier.traces.model import Frame, Trace

FENCE = "```"
LONGEST_LEAD = 4000
LONGEST_MESSAGE = 2000
LONGEST_FRAME = 2000
LONGEST_PATH = 400
MOST_STRAY_LINES = 6

# For `Format.needs`: "a.go:7" or "7: main", "0x7f00", "#7"
NUMBER_AT_COLON = re.compile(r":(?:\d|(?<=\d:))")
ADDRESS = re.compile("0x")
NUMBERED_FRAME = re.compile(r"#\d")

# A line that is no part of a message: a ruler, a prompt, a log entry, a heading, or somebody talking.
_AFTER_MESSAGE = re.compile(
    r"""^\s*+(?: [-=_*+"'`]{3} | ['"\]}),]+$ | \#+[ \[] | \*\*
               | >>> | \$[ ] | PS[ ] | [A-Z]:\\\S*> | (?:\(\S+\)[ ])?[^\s@]++@\S+[: ] | In[ ]\[
               | \[?\d{4}-\d\d | \[?(?:INFO|WARN\w*|DEBUG|ERROR)\b | [IWE]\d{4}[ ]
               | \{(?:code|noformat) | Process[ ]finished | Exception[ ]ignored )
      | (?<![\w'"-])(?:I|I'm|I've|[Mm]y|[Tt]hanks?|Any[ ](?:idea|help)s?)[ ](?![=:]) | [?？]$ | 请问|谢谢|麻烦""",
    re.VERBOSE,
)
_PATH_START = re.compile(r"~?[/\\]|[A-Za-z]:[/\\]|\.\.?[/\\]")

_SYMBOL_PIECE = re.compile(r"\(anonymous namespace\)|operator ?(?:\(\)|[<>=!-]{1,3}|new|delete)|->|[<>{}( ]")
# What stands for a missing symbol. A stripped macOS program's only symbol is its header.
_NAMELESS = (
    *("??", "(unknown)", "<unknown", "<signal handler", "(nil)", "0x", "[0x", "+", "<redacted>", "<unresolved>"),
    *("<deduplicated_symbol>", "___lldb_unnamed_symbol", "_mh_execute_header", "__mh_execute_header"),
)
_LONGEST_RETURN_TYPE_WORDS = 4


@dataclass(frozen=True, slots=True)
class FoundTrace:
    """A trace, and its place in the text."""

    trace: Trace
    start: int
    end: int
    frames_start: int
    frames_end: int


@dataclass(frozen=True, slots=True)
class Format:
    # Quick searches. The text is read only if one of them finds something.
    clues: tuple[re.Pattern[str], ...]
    find: Callable[[str], Iterable[FoundTrace]]
    # What all its traces hold. Formats share these, so one search that fails spares them all their clues.
    needs: re.Pattern[str] | None = None


def clues(*patterns: str) -> tuple[re.Pattern[str], ...]:
    """Start each pattern with plain characters: the search then skips ahead to them, many times faster."""
    return tuple(map(re.compile, patterns))


@dataclass(frozen=True, slots=True)
class PrintedFrame:
    """A frame in the text. `frame` is None for a stand-in, such as "... 3 more"."""

    start: int
    end: int
    frame: Frame | None
    number: int | None = None


@dataclass(frozen=True, slots=True)
class Stack:
    """A run of frames, with the text that leads up to it."""

    lead: str
    printed: tuple[PrintedFrame, ...]

    @property
    def start(self) -> int:
        return self.printed[0].start

    @property
    def end(self) -> int:
        return self.printed[-1].end

    @property
    def frames(self) -> tuple[Frame, ...]:
        """For runtimes that print the innermost frame first, as most do."""
        return tuple(printed.frame for printed in reversed(self.printed) if printed.frame)

    def found(self, trace: Trace, heading: re.Match[str] | None = None) -> FoundTrace:
        """`heading` is a match in `lead`."""
        start = self.start - len(self.lead) + heading.start() if heading else self.start
        return FoundTrace(trace, start, self.end, self.start, self.end)


def stacks(text: str, frames: Iterable[PrintedFrame], heading: re.Pattern[str] | None = None) -> Iterator[Stack]:
    """Group frames into runs. A run ends at a heading, at other text, or where the numbering starts again."""
    run: list[PrintedFrame] = []
    lead = ""
    for printed in frames:
        gap = text[max(run[-1].end if run else 0, printed.start - LONGEST_LEAD) : printed.start]
        if run and _ends_run(run[-1], gap, printed, heading):
            yield Stack(lead, tuple(run))
            run = []
        if not run:
            lead = gap
        run.append(printed)
    if run:
        yield Stack(lead, tuple(run))


def _ends_run(earlier: PrintedFrame, gap: str, later: PrintedFrame, heading: re.Pattern[str] | None) -> bool:
    if earlier.number is not None and later.number is not None:
        if later.number <= earlier.number:
            return True
        if later.number == earlier.number + 1:
            return False
    return FENCE in gap or count_lines(gap) > MOST_STRAY_LINES or bool(heading and heading.search(gap))


def count_lines(text: str) -> int:
    return sum(1 for line in text.split("\n") if line.strip())


def with_next_start(matches: Iterable[re.Match[str]], text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each match, with where the next one starts."""
    listed = list(matches)
    return zip(listed, [*(match.start() for match in listed[1:]), len(text)], strict=False)


def rest_of_line(text: str, start: int, limit: int) -> str:
    return text[start : min(limit, start + LONGEST_FRAME)].partition("\n")[0]


def last_match(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    matches = list(pattern.finditer(text))
    return matches[-1] if matches else None


def heading_in(lead: str, candidates: Iterable[re.Match[str]]) -> re.Match[str] | None:
    """The exception that heads a stack. Its message may name other exceptions, and so may the prose before it.

    Each candidate is a match in `lead`, with the groups `colon` and `marker`, for words that announce an exception.
    """
    block_start = lead.rstrip("`\n ").rfind(FENCE)
    last_line_start = lead.rstrip().rfind("\n") + 1

    def rank(match: re.Match[str]) -> tuple[bool, int, bool]:
        line_start = lead.rfind("\n", 0, match.start()) + 1
        announced = bool(match["marker"]) or not lead[line_start : match.start()].strip()
        return announced or line_start == last_line_start, line_start, bool(match["marker"])

    complete = (
        match for match in candidates if match["colon"] or not rest_of_line(lead, match.end(), len(lead)).strip()
    )
    return max((match for match in complete if match.start() > block_start), key=rank, default=None)


def message_at(text: str, start: int, limit: int | None = None) -> str | None:
    """The message that starts here, with the lines that carry it on."""
    end = min(len(text) if limit is None else limit, start + LONGEST_MESSAGE)
    first, *others = text[start:end].strip().split("\n")
    if first.startswith((FENCE, '"""', "---")):
        return None
    lines = [first]
    for line in others:
        if not line.strip() and lines[-1].endswith(":"):
            continue
        if not line.strip() or not is_message_line(line):
            break
        lines.append(line.strip())
    message = "\n".join(lines).strip()
    return (message.removesuffix("`") if message.count("`") % 2 else message) or None


def is_message_line(line: str) -> bool:
    return not _AFTER_MESSAGE.search(line)


def path_start(text: str, end: int) -> int:
    """Where the path that ends here begins. It holds spaces only if it is rooted and starts its line."""
    line = text[max(0, end - LONGEST_PATH) : end].rpartition("\n")[2].lstrip()
    word = line.rpartition(" ")[2].lstrip("`(\"'")
    has_spaces = _PATH_START.match(line) and not _PATH_START.match(word) and ":" not in line[2:] and "(" not in word
    return end - len(line if has_spaces and not re.search(r"\.\w{1,4} ", line) else word)


def number(digits: str | None) -> int | None:
    return int(digits) if digits else None


def function_name(symbol: str) -> str | None:
    """`void a::b<int, c>(int) const + 365` gives `void a::b<int, c>`, and `main (argc=1)` gives `main`."""
    symbol = symbol.strip()
    if symbol.startswith(_NAMELESS):
        return None
    depth = 0
    spaces: list[int] = []
    for piece in _SYMBOL_PIECE.finditer(symbol):
        if piece[0] in ("<", "{"):
            depth += 1
        elif piece[0] in (">", "}"):
            depth = max(0, depth - 1)
        elif depth == 0 and piece[0] == " ":
            spaces.append(piece.start())
            if len(spaces) > _LONGEST_RETURN_TYPE_WORDS or symbol.startswith(("(", "+", "at "), piece.end()):
                break
        elif depth == 0 and piece[0] == "(":
            return symbol[: piece.start()] or None
    return (symbol[: spaces[0]] if spaces else symbol) or None
