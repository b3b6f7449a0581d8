"""Find the exception in the text that follows a frame, among source lines, carets, values and prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from classifier.traces.formats.native import paddle, torch
from classifier.traces.formats.scanning import FENCE, message_at

MOST_LINES_BEFORE_EXCEPTION = 12
LONGEST_SEARCH = 20_000

# KeyError   |   json.decoder.JSONDecodeError   |   f.<locals>.Oops   |   RayTaskError(ValueError)
_TYPE = r"(?P<type>[^\W\d]\w*+(?:\.(?:<locals>|\w++)?)*+(?:\([A-Z]\w+\)(?=:))?)"
_AT_LINE_START = re.compile(rf"(?:E +|[`*]{{1,2}}|\[\w+\] |##\[error\])?{_TYPE}\**(?P<colon>:(?!:)|：)?")
_MID_LINE = rf"(?<![^\s^~\]]){_TYPE}(?P<colon>:(?!\S))?"
# String literals are matched so that what they hold is passed over.
_WITHIN_LINE = re.compile(
    rf"""(?<!\w)[a-z]{{0,2}}(?:"(?:[^"\n\\]|\\.){{0,300}}+"|'(?:[^'\n\\]|\\.){{0,300}}+')|{_MID_LINE}"""
)
_KNOWN_ENDING = re.compile(
    r"(?:Error|Exception|Warning|Interrupt|Exit|Iteration|ExceptionGroup|NotFound|DoesNotExist|Timeout|Failed"
    rf"|{paddle.TYPE_ENDING}|Failure|Denied|Invalid|Expired|Exceeded|\.\w*error|\.timeout)\)?$"
)
_CLASS_NAME = re.compile(r"(?:[\w<>.]+\.)?_*[A-Z]\w*[a-z]\w*|(?:gai|h)?error|timeout")
_SEVERAL_WORDS = re.compile(r"\w\.|[a-z][A-Z]|[A-Z]{2}[a-z]")
# Words that start a line with a colon, in source code or in a report
_LABEL = re.compile(
    r"None|True|False|Note|Hint|Edit|Update|Environment|Versions?|Python|System|Platform|Expected|Actual|Output|Code"
    r"|Traceback|Question|Solution|Example|Steps|Logs?|Info|Warning|Config(?:uration)?s?|PyTorch|TensorFlow|GitHub"
    rf"|{paddle.PRODUCT_NAME}"
)
# An exception that the code names is not the one that was raised: "except KeyError:"
_CODE_BEFORE = re.compile(r"(?:\b(?:except\*?|raise|class|as|is|in|if|not|or|and|from|import|lambda)|[,=]|->) +$")
# Numbered source, carets, or a value that loguru or rich shows
_SOURCE = re.compile(r"(?:-*>|❱)? *\d+\.?(?: |$)|[~^ ]+$|[│└├╭╰┌]|\.\.\.<|\(\.\.\.\)|\[Previous line")
# Exception Type: KeyError at /basket/ Exception Value: 'id'
_DJANGO_SUMMARY = re.compile(r"Exception Type:\s+(?P<type>[\w.]+)(?:\sat\s.{0,500}?)?\s+Exception Value:")
# Where another stack starts inside a message
_INNER_STACK = re.compile(
    rf"{paddle.STACK_START}|{torch.STACK_START}|\sat [\w$.]+\("
    r"|\+-[+-]{8}|={8}|During handling of|The above exception|\s(?:\"\"\"|''')"
)


@dataclass(frozen=True, slots=True)
class Raised:
    type: str | None
    message: str | None
    start: int
    end: int


def exception_in(gap: str, indent: int, expected: str | None = None, is_last: bool = True) -> Raised | None:
    """The exception in the text after a frame that is indented by `indent`.

    `expected` is the type that a heading announced. Unless the frame `is_last`, another one follows with no heading
    between, and only a plain exception counts.
    """
    gap = gap[:LONGEST_SEARCH].partition(paddle.SUMMARY_TITLE)[0]
    if "Exception Type:" in gap and (summary := _DJANGO_SUMMARY.search(gap)):
        return _raised(gap, summary, has_message=True)
    match = _announced(gap, expected) if expected else None
    match = match or _in_line(gap, 0, is_last) or _on_later_line(gap, indent, is_last)
    return _raised(gap, match, has_message=bool(match["colon"])) if match else None


def exception_line(line: str) -> Raised | None:
    """The exception that this text starts with, where one is known to stand."""
    match = _AT_LINE_START.match(line)
    if match and _is_type(match["type"]) and (match["colon"] or line[match.end() : match.end() + 1] in "\n"):
        return _raised(line, match, has_message=bool(match["colon"]))
    return None


def stray_lines(gap: str, indent: int) -> Iterator[tuple[int, str]]:
    """The lines after the frame's own that are not plainly source code, stripped, each with where it starts."""
    first, *lines = gap.split("\n")
    end = len(first)
    for line in lines:
        end += len(line) + 1
        stripped = line.lstrip()
        if stripped and len(line) - len(stripped) <= indent and not _SOURCE.match(stripped):
            yield end - len(stripped), stripped


def _announced(gap: str, expected: str) -> re.Match[str] | None:
    start = gap.find(expected)
    while start >= 0:
        before = gap[max(0, start - 20) : start]
        match = _AT_LINE_START.match(gap, start)
        stands_alone = match and (match["colon"] or gap[match.end() : match.end() + 1] in "\n")
        if stands_alone and before[-1:].isspace() and not _CODE_BEFORE.search(before):
            return match
        start = gap.find(expected, start + 1)
    return None


def _on_later_line(gap: str, indent: int, is_last: bool) -> re.Match[str] | None:
    adjoins_frame = True
    for count, (start, line) in enumerate(stray_lines(gap, indent)):
        if count == MOST_LINES_BEFORE_EXCEPTION:
            break
        match = _AT_LINE_START.match(gap, start)
        # A name before a closing bracket is the last argument of a call.
        stands_alone = match and not line[match.end() - start :].strip("`") and not gap.startswith("\n)", match.end())
        if match and (match["colon"] or stands_alone):
            name = match["type"]
            if _is_unmistakable(name, gap) or (is_last and adjoins_frame and _is_plausible(match)):
                return match
        adjoins_frame = adjoins_frame and not line.startswith((FENCE, "...", "#"))
        if (
            is_last
            and adjoins_frame
            and count < 3
            and "\n\n" not in gap[:start]
            and (match := _in_line(gap, start, False))
        ):
            return match
    return _indented_by_mistake(gap) if is_last else None


def _indented_by_mistake(gap: str) -> re.Match[str] | None:
    start = 0
    for line in gap.partition(FENCE)[0].split("\n", MOST_LINES_BEFORE_EXCEPTION)[:MOST_LINES_BEFORE_EXCEPTION]:
        match = _AT_LINE_START.match(gap, start + len(line) - len(line.lstrip()))
        if match and match["colon"] and _KNOWN_ENDING.search(match["type"]) and _is_type(match["type"]):
            return match
        start += len(line) + 1
    return None


def _in_line(gap: str, start: int, is_last: bool) -> re.Match[str] | None:
    """An exception that shares its line with source code, as in a flattened paste."""
    end = gap.find("\n", start)
    without_message = None
    for match in _WITHIN_LINE.finditer(gap, start, len(gap) if end < 0 else end):
        name = match["type"]
        before = gap[max(0, match.start() - 12) : match.start()]
        # The line of source may be one argument of a call, and end in a comma.
        is_code = _CODE_BEFORE.search(before) and not (match["colon"] and before.endswith(", "))
        if not name or not _is_type(name) or is_code:
            continue
        if match["colon"] and (_is_unmistakable(name, gap) or (is_last and _SEVERAL_WORDS.search(name))):
            return match
        if is_last and gap[match.end() : match.end() + 1] in " \n`" and _is_unmistakable(name, gap):
            without_message = without_message or match
    return without_message


def _is_type(name: str) -> bool:
    return bool(_KNOWN_ENDING.search(name) or _CLASS_NAME.fullmatch(name)) and not _LABEL.fullmatch(name)


def _is_unmistakable(name: str, gap: str) -> bool:
    if not _is_type(name):
        return False
    return bool(_KNOWN_ENDING.search(name)) or f"raise {name.rpartition('.')[2]}" in gap[:400]


def _is_plausible(match: re.Match[str]) -> bool:
    return _is_type(match["type"]) and bool(match["colon"] or _SEVERAL_WORDS.search(match["type"]))


def _raised(gap: str, match: re.Match[str], has_message: bool) -> Raised:
    if not has_message:
        return Raised(match["type"], None, match.start(), match.end())
    inner_stack = _INNER_STACK.search(gap, match.end(), match.end() + LONGEST_SEARCH // 10)
    message = message_at(gap, match.end(), inner_stack.start() if inner_stack else None)
    return Raised(match["type"], message, match.start(), match.end() + len(message or ""))
