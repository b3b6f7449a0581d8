"""Find the error of a Python stack that is named above its frames, as error trackers, hosts and loggers print it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from classifier.traces.formats.scanning import (
    FENCE,
    Format,
    FoundTrace,
    PrintedFrame,
    clues,
    last_match,
    message_at,
    path_start,
    rest_of_line,
    stacks,
)
from classifier.traces.model import Frame, Trace

MOST_MESSAGE_LINES = 8
MOST_FENCES_AFTER_FIELDS = 3

_NAME = r"(?:\w++\.)*+(?:[A-Z]\w*)?(?:Error|Exception|Interrupt|Exit|NotFound|DoesNotExist|Timeout|Denied|Exceeded)"
# - **Exception Type:** KeyError   |   "errorType": "KeyError"   |   | exc_type | KeyError |
_FIELD = r"""(?<![A-Za-z])(?i:(?:exception|error|exc)[ _.]?(?:{0})|(?<![^\n*"])(?:{1}))[*"'\s]{{0,4}}+[:|]\**+"""
_TYPE_FIELD = re.compile(
    _FIELD.format("type|class|name", "type|class|exception|error")
    + rf"""[\s`"']*+(?:<class ')?(?P<type>{_NAME}|(?:\w++\.)*+[A-Z][a-z]++[A-Z]\w*+)(?![\w:(])"""
)
_MESSAGE_FIELD = re.compile(_FIELD.format("message|value|msg", "message|value|reason"))
_NEXT_FIELD = re.compile(
    r"\s(?:#+ |- \*\*|(?i:(?:exception|error)[ _]?type|stack ?trace|traceback)\b\W{0,3}:)"
    r"""|(?m: \|$)|\n[-*" ]*+[A-Za-z]++(?: \w++)?[*"]*+:[* ]"""
)
# A value in JSON, or marked as code
_QUOTED = re.compile(r'"(?P<json>.*)",|`(?P<code>[^`]*)`')
# Error occurred when executing Upscale:   |   !!! Exception during processing !!!
_DIALOG = re.compile(r"Error occurred when executing [^\n:]{1,100}:|!!! Exception during processing ?!!!")
# A code block's language, or an error tracker's "(4 additional frame(s) were not displayed)"
_FILLER = re.compile(r"(?:(?<=```)\n[a-z-]{2,16}|\(\d+ additional frame[^\n]*(?:\s+\.\.\.)?)\s*\Z")
# What stands between an error and its frames: a fence, or "## Stack Trace", "Traceback:", "At:"
_TITLE = re.compile(
    r"(?:\A|\s)[#*_ ]{0,8}+"
    r"(?:(?i:(?:full |original |python )?(?:stack ?trace|traceback|backtrace|call stack))|At(?=:))[*_: ]*\Z"
)
# KeyError: 'id'   |   KeyError('id')   |   KeyError
_EXCEPTION = re.compile(rf"(?<![\w.])(?P<type>{_NAME})(?:\**:[ *]++(?=\S)|(?P<repr>\()(?=['\"])|\**$)", re.MULTILINE)
# Any other class is believed only at the start of a line: kiln.errors.TooHot: 1400 degrees
_OTHER_EXCEPTION = re.compile(
    r"(?P<type>(?:[a-z_]\w*+\.)++[A-Z]\w++|[A-Z][a-z]++(?:[A-Z][a-z]*+)++|[a-z.]+error)(?P<repr>): (?=\S)"
)
# ERROR: no such shelf   |   2025-01-02 10:00:00 [CRITICAL] no such shelf
_LOG_LEVEL = re.compile(r"(?<![A-Za-z_])(?:(?:ERROR|CRITICAL|FATAL)\b|(?:[Ff]atal )?[Ee]rror(?=[:\]]))[\]:| -]++(?=\S)")

# /srv/kiln/steps.py(31): next_step   |   <frozen importlib._bootstrap>(219): _call_with_frames_removed
_PYBIND_FRAME = re.compile(
    r"(?P<ending>\.py[xw]?|<[\w .-]{1,60}>)\((?P<line>\d{1,9})\):(?:\s(?P<function><\w+>|\w++(?![/\\.:])))?"
)
_PYBIND_TITLE = re.compile(r"(?<!\S)At:\s*$")


@dataclass(frozen=True, slots=True)
class ErrorAbove:
    type: str | None
    message: str | None
    # How far before the frames it starts
    distance: int
    is_in_report: bool = False


def error_above(lead: str, has_heading: bool) -> ErrorAbove | None:
    """The error that the text before a stack gives for it.

    A stack with Python's own heading names its error last, and may only be cut short. So less is believed above it.
    """
    filler = _FILLER.search(lead, max(0, len(lead) - 100))
    distance = len(filler[0]) if filler else 0
    lead = lead[: len(lead) - distance]
    error = _in_fields(lead, has_heading) or _in_dialog(lead) or _in_last_lines(lead, has_heading)
    return replace(error, distance=error.distance + distance) if error else None


def line_above(lead: str) -> ErrorAbove | None:
    """The line that touches the frames, as their message, unless it introduces them or is source code."""
    line = lead.rstrip(" ").removesuffix("\n").rpartition("\n")[2]
    is_message = lead.rstrip(" ").endswith("\n") and line[:1].strip("`.") and line[:1] != " " and line[-1] not in ":：)"
    return ErrorAbove(None, line, len(lead) - lead.rfind(line)) if is_message else None


def _in_fields(lead: str, has_heading: bool) -> ErrorAbove | None:
    named, described = last_match(_TYPE_FIELD, lead), last_match(_MESSAGE_FIELD, lead)
    if described is None or lead.count(FENCE, described.end()) > MOST_FENCES_AFTER_FIELDS:
        return None
    ending = _NEXT_FIELD.search(lead, described.end())
    message = message_at(lead, described.end(), ending.start() if ending else None)
    if quoted := _QUOTED.fullmatch(message or ""):
        message = quoted["json"] or quoted["code"]
    if named:
        return ErrorAbove(named["type"], message, len(lead) - min(named.start(), described.start()), True)
    # "Error message:" alone is as often a form's heading above the paste.
    if has_heading or not message or _EXCEPTION.match(message) or not rest_of_line(lead, described.end(), len(lead)):
        return None
    return ErrorAbove(None, message, len(lead) - described.start(), True)


def _in_dialog(lead: str) -> ErrorAbove | None:
    dialog = last_match(_DIALOG, lead)
    if dialog is None or FENCE in lead[dialog.end() :].strip("`\n "):
        return None
    return ErrorAbove(None, message_at(lead[dialog.end() :].strip("`\n "), 0), len(lead) - dialog.start(), True)


def _in_last_lines(lead: str, has_heading: bool) -> ErrorAbove | None:
    above = lead.rstrip()
    is_fenced_off = above.endswith(FENCE)
    if has_heading and (is_fenced_off or lead.count("\n", len(above)) > 1):
        return None
    above = above.rstrip("`\n ")
    if title := _TITLE.search(above, max(0, len(above) - 40)):
        above = above[: title.start()].rstrip("`\n ")
    paragraph = above.rpartition("\n\n")[2].rpartition(FENCE)[2]
    lines = paragraph.split("\n")[-(1 if has_heading else MOST_MESSAGE_LINES) :]
    start = len(above) + 1
    for distance, line in enumerate(reversed(lines)):
        start -= len(line) + 1
        # Only the line that touches the frames may have other words before its error.
        may_have_prefix = distance == 0 and (title is not None or not (is_fenced_off or has_heading))
        if error := _in_line(above[start:], line, may_have_prefix, len(lead) - start):
            return error if error.type or not has_heading else None
    return None


def _in_line(text: str, line: str, may_have_prefix: bool, distance: int) -> ErrorAbove | None:
    """The error in `line`, which starts `text`."""
    level = _LOG_LEVEL.search(line)
    first_word = len(line) - len(line.lstrip("#*` "))
    exception = _EXCEPTION.search(line) or _OTHER_EXCEPTION.match(line, first_word)
    if exception and exception["type"] != "Error":
        starts = exception.start() in (first_word, level and level.end())
        # A repr within a logged error is its cause, and one after "raise" is source code.
        is_quoted = exception["repr"] and (level or "raise " in line)
        if starts or (may_have_prefix and not is_quoted and exception[0] != exception["type"]):
            message = message_at(text, exception.end())
            if message and exception["repr"]:
                message = message.removesuffix(")").removesuffix(",")
            return ErrorAbove(exception["type"], message, distance - exception.start())
    if level and (may_have_prefix or level.start() <= first_word + 1):
        return ErrorAbove(None, message_at(text, level.end()), distance - level.start())
    return None


def _find_pybind(text: str) -> Iterator[FoundTrace]:
    """The stack that pybind11 adds below an exception which passes through C++. Its innermost frame is first."""
    for stack in stacks(text, (_pybind_frame(match, text) for match in _PYBIND_FRAME.finditer(text)), _PYBIND_TITLE):
        if _PYBIND_TITLE.search(stack.lead):
            error = error_above(stack.lead, has_heading=False) or ErrorAbove(None, None, 0)
            trace = Trace("python", error.type, error.message, stack.frames)
            yield FoundTrace(trace, stack.start - error.distance, stack.end, stack.start, stack.end)


def _pybind_frame(match: re.Match[str], text: str) -> PrintedFrame:
    start = path_start(text, match.start()) if match["ending"].startswith(".") else match.start()
    return PrintedFrame(
        start, match.end(), Frame(text[start : match.end("ending")], int(match["line"]), match["function"])
    )


PYBIND_FORMAT = Format(clues(r"At:\s"), _find_pybind)
