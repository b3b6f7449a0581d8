"""Parse the errors that compilers and command-line tools print with no stack: a line, its causes, and its place."""

import re
from dataclasses import dataclass, field

from classifier.traces.error_lines import is_message
from classifier.traces.formats.scanning import FENCE, is_message_line, rest_of_line
from classifier.traces.model import Frame
from classifier.traces.repair.margins import without_plain_margin

LONGEST_LINE = 2000
LONGEST_MESSAGE = 600
MOST_LINES_OF_DETAIL = 12
MOST_CAUSES = 12

# The end of a heading's label or of a cause's
_CLUE = re.compile(r":(?<=(?:rror|RROR|atal|d by|ause):)|:(?:(?<=\]:)|(?<=\d{3}:))(?= )")
_DRAWN_CLUE = re.compile("[×▶]")
# src/a.rs:3:5: 3:9   |   C:\a.cpp(71)   |   src/a.ts:3:5 -
_PLACE = r"(?P<file>(?:[A-Za-z]:)?[^\s:(]*+)[:(](?P<line>\d{1,9})(?:[:,] ?\d++| \d++(?=:))*+\)?"
# error[E0308]:   |   a.c:3:5: fatal error:   |   kiln: error:   |   a.ts(3,5): error TS2322:   |   ×
_HEADING = re.compile(
    rf"""(?:`|\#\#\[error\])?(?: {_PLACE}(?:\ ?:|\ -)?\ ++ | (?!error)[a-z][\w.+-]{{0,40}}+:\ )?
    (?: (?P<internal>(?:error:\ )?internal\ compiler\ error) | (?:fatal\ )?error | Error | ERROR | fatal )
    (?:\[(?P<code>[\w:-]{{1,60}})\] | \ (?P<number>[A-Z]{{1,4}}\d{{3,5}}))?:(?:\ ++|$) | ×\ """,
    re.VERBOSE,
)
# A first line with no label, which only its causes show to be an error: "kiln failed"
_UNLABELLED = re.compile(r"(?i)\b(?:failed|could not|unable to|error)\b")
_CAUSE = re.compile(r"(?:Caused by|Cause):\s*+|[├╰]─▶\s*+")
_NUMBERED_CAUSE = re.compile(r"\d{1,2}: (?!\s*0x)")
# Where a flattened paste had a line break
_BEFORE_CAUSE = re.compile(r" (?<=\S )(?<!Root )(?=Caused by:|Cause: |[├╰]─▶|--> \S+:\d)")
_ARROW = re.compile(rf"(?:-->|╭─+\[) ?{_PLACE}")
# 12 |     let a = b;   |   src/a.rs:12     let a = b;
_SOURCE = re.compile(r"(?:\d++ ++[|│]|[^\s:]++:\d++ )[ /|]*+(?P<source>.*)")
# |     ^^^ expected `u32`, found `&str`
_UNDERLINE = re.compile(r"[|│·]?[ |_~-]*+(?:\^[\^~ -]*+(?P<label>.*)|(?<=[|│·]))|\|.*|\.\.\.")
_REMARK = re.compile(r"(?:= )?(?i:help|note|hint|info|tip|warning|usage)\b|--- std|For more information")
# "[attr-defined]" ends a line of mypy's, and "[E0277]" one of an old rustc's.
_TRAILING_CODE = re.compile(r" ++\[(?P<code>E\d{4}|[a-z]++(?:-[a-z]++)*+)\]$")
_USAGE = re.compile(r"U(?:SAGE|sage):[\s>]++(.{1,200})")
_REFUSED_ARGUMENT = re.compile(
    r"\b(?:argument|subcommand)s? .{0,80}?(?:n't|not) (?:expected|recognized|provided|supplied)"
    r"|(?:unexpected|unrecognized) (?:argument|subcommand)"
)
# A message that gives only a position leaves what is wrong to the line below the quoted source.
_ONLY_A_POSITION = re.compile(r"at line \d+,? column \d+$")


@dataclass(slots=True)
class Diagnostic:
    start: int
    # Its own message, and then each cause's, the innermost last
    messages: list[str]
    code: str | None = None
    # The compiler says that it failed itself, and the place is only what it was reading.
    is_internal: bool = False
    place: Frame | None = None
    # The tool refused its command line.
    is_misuse: bool = False
    # The quoted line of source or of usage, and the words under it
    source: str = ""
    label: str = ""
    lines_of_detail: int = field(default=0, repr=False)

    @property
    def is_failure(self) -> bool:
        """Whether the tool plainly failed itself, and does not just judge its input."""
        return self.is_internal or len(self.messages) > 1


def diagnostics_in(text: str) -> list[Diagnostic]:
    clues = [*_CLUE.finditer(text), *(() if text.isascii() else _DRAWN_CLUE.finditer(text))]
    found: list[Diagnostic] = []
    read_to = 0
    for clue in sorted(match.start() for match in clues):
        if clue >= read_to:
            read_to = _read_run(text, text.rfind("\n", 0, clue) + 1, found)
    return [each for each in map(_finished, found) if each]


def _read_run(text: str, start: int, found: list[Diagnostic]) -> int:
    """Add the diagnostics that follow one another from the line at `start`, and tell where they end."""
    current: Diagnostic | None = None
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        for line in _pieces(text[start : min(end, start + LONGEST_LINE)]):
            is_awaited = current is not None and not current.messages[-1]
            if cause := _CAUSE.match(line):
                if current is None:
                    found.append(current := Diagnostic(start, [_unlabelled_heading(text, start)]))
                _add_cause(current, line[cause.end() :])
            elif not is_awaited and (heading := _HEADING.match(line)):
                found.append(current := _started(heading, text, start))
            elif current and not _carry_on(current, line):
                current = None
        start = end
        if current is None:
            break
    return start


def _pieces(line: str) -> list[str]:
    is_flattened = "ause" in line or "─▶" in line or "-->" in line
    return [without_plain_margin(piece).strip() for piece in (_BEFORE_CAUSE.split(line) if is_flattened else [line])]


def _unlabelled_heading(text: str, cause_line: int) -> str:
    """What stands before a cause, on its line or the one above, if it tells of a failure."""
    lines = text[max(0, cause_line - LONGEST_MESSAGE) : cause_line].split("\n")
    lines += _pieces(rest_of_line(text, cause_line, len(text)))[:1]
    before = [
        line for line in (without_plain_margin(line).strip() for line in lines) if line and not _CAUSE.match(line)
    ]
    return before[-1] if before and _UNLABELLED.search(before[-1]) else ""


def _started(heading: re.Match[str], text: str, start: int) -> Diagnostic:
    line = heading.string
    message, code = line[heading.end() :].removesuffix(FENCE), heading["code"] or heading["number"]
    if line.startswith("`"):
        message = message.rpartition("`")[0] or message
    if trailing := _TRAILING_CODE.search(message, max(0, len(message) - 60)):
        message, code = message[: trailing.start()], code or trailing["code"]
    place = Frame(heading["file"], int(heading["line"]), None) if heading["line"] else None
    diagnostic = Diagnostic(start, [message], code, bool(heading["internal"]), place)
    usage = None if place else _USAGE.search(text, start, start + LONGEST_MESSAGE)
    if usage or (not place and _REFUSED_ARGUMENT.search(message[:LONGEST_MESSAGE])):
        diagnostic.is_misuse, diagnostic.source = True, usage[1] if usage else ""
    return diagnostic


def _add_cause(diagnostic: Diagnostic, message: str) -> None:
    diagnostic.messages[MOST_CAUSES:] = [message.removesuffix(FENCE)]
    diagnostic.lines_of_detail = 0


def _carry_on(diagnostic: Diagnostic, line: str) -> bool:
    """Add the line to the diagnostic above it. False if it is no part of that."""
    diagnostic.lines_of_detail += 1
    last, follows_message = diagnostic.messages[-1], diagnostic.lines_of_detail == 1
    if line.startswith(FENCE) or diagnostic.lines_of_detail > MOST_LINES_OF_DETAIL:
        return False
    if not line:
        return True
    if (numbered := _NUMBERED_CAUSE.match(line)) and (not last or (follows_message and line[0] != "0")):
        _add_cause(diagnostic, line[numbered.end() :])
    elif not last:
        diagnostic.messages[-1], diagnostic.lines_of_detail = line, 0
    elif arrow := _ARROW.match(line):
        diagnostic.place = diagnostic.place or Frame(arrow["file"], int(arrow["line"]), None)
    elif quoted := _SOURCE.match(line):
        diagnostic.source = diagnostic.source if diagnostic.label else quoted["source"]
    elif underline := _UNDERLINE.fullmatch(line):
        diagnostic.label = diagnostic.label or ((underline["label"] or " ") if "^" in line else "")
    elif _REMARK.match(line) or not is_message_line(line):
        return False
    elif diagnostic.source and _ONLY_A_POSITION.search(last):
        _add_cause(diagnostic, line)
    elif follows_message and diagnostic.place and not last.endswith((":", ",")):
        diagnostic.source = line
    elif follows_message:
        diagnostic.messages[-1], diagnostic.lines_of_detail = f"{last}\n{line.lstrip('│ ')}"[:LONGEST_LINE], 0
    else:
        return False
    return True


def _finished(diagnostic: Diagnostic) -> Diagnostic | None:
    """The diagnostic, unless it is code, or a sentence that starts with "Error:" or "Cause:"."""
    has_heading = bool(diagnostic.messages[0])
    diagnostic.messages = [message[:LONGEST_MESSAGE].strip() for message in diagnostic.messages if message]
    first = diagnostic.messages[0].partition("\n")[0] if diagnostic.messages else ""
    is_printed = len(diagnostic.messages) > 1 or (has_heading and is_message(first) and is_message_line(first))
    return diagnostic if is_printed else None
