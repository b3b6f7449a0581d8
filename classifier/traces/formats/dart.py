"""Dart and Flutter: the virtual machine's stacks, the terse ones of tests and the web, and the framework's banner."""

import re
from collections.abc import Iterator

from classifier.traces.formats.scanning import (
    FENCE,
    NUMBER_AT_COLON,
    Format,
    FoundTrace,
    PrintedFrame,
    Stack,
    clues,
    is_message_line,
    last_match,
    message_at,
    number,
    stacks,
)
from classifier.traces.model import Frame, Trace

_FUNCTION = r"(?:new\s)?[\w$<](?:<anonymous\sclosure>|[^\s(]){0,300}+"
_FILE = r"(?:(?:[A-Z]:|[a-z-]{4,20}:(?:///[A-Z]:)?)?[^\s():]{1,400}\.dart|dart:[\w/-]{1,100}+)"
# #1  Shelf.load.<anonymous closure> (package:kiln/shelf.dart:18:27). An editor puts the place on the next line.
# package:kiln/shelf.dart 18:27  Shelf.load   |   at Shelf.load(shelf.dart:18)
_FRAME = re.compile(
    rf"""(?: \#(?P<number>\d{{1,5}})\s++ | (?<!\S)at\ )(?P<function>{_FUNCTION})
         (?:\s*+\(|\s++)(?P<file>{_FILE})(?::(?P<line>\d{{1,9}})(?::\d+)?)?\)?
    | (?<!\S)(?P<terse_file>{_FILE})(?:\s(?P<terse_line>\d{{1,9}}):\d+\s++|\ {{2,}}+|(?<!\.dart)\ (?=_?[A-Z]\w*\.\w))
      (?P<terse_function>{_FUNCTION})
    | <asynchronous\ssuspension> | =====\sasynchronous\sgap\s=+ | \(elided\s\w+\sframes?\s[^()]{{1,200}}\)""",
    re.VERBOSE,
)
# The following _TypeError was thrown building Shelf(dirty):   |   The following assertion was thrown during layout:
_BANNER = re.compile(
    r"The\sfollowing\s(?P<type>[\w$]++)(?:\sobject)?\swas\sthrown(?s:.){0,1000}?:(?=\n|\s[^\[a-z]|\stype\s)"
)
_AFTER_BANNER_MESSAGE = re.compile(r"The\srelevant\serror-causing|When\sthe\sexception\swas\sthrown|═══")
_UNHANDLED = re.compile(r"Unhandled\s[Ee]xception:")
_BETWEEN_STACKS = re.compile(r"Unhandled\s[Ee]xception|was\sthrown")
# RangeError (index): Invalid value   |   PlatformException(denied, No camera, null)
_TYPE = r"(?P<type>_?(?:[A-Z]\w{0,80})?(?:Error|Exception))(?:(?:\s\([\w ]{1,40}\))?:\s*+|(?=\()|$)"
_STARTS_WITH_TYPE = re.compile(_TYPE, re.MULTILINE)
_NAMED = re.compile(rf"(?<![\w.#])(?=\w+(?::| \(|\()){_TYPE}")
# What stands between an error and its stack: a fence, "### Stack", "StackTrace:"
_TITLE = re.compile(rf"{FENCE}|[a-z]{{0,12}}$|\W*+(?i:stack|trace|call\ stack)[\w ]{{0,10}}\W*$")
_LABEL = re.compile(r"(?:(?:I/)?flutter[ (\d)]*+: )?(?:\W{0,4}(?i:error|message)\W{0,2}:\W{0,2} )?")
# The framework wraps its messages between words.
_WRAPPED = re.compile(r"(?<=[^\n]{45}[^.\n])\n")


def _find(text: str) -> Iterator[FoundTrace]:
    for stack in stacks(text, map(_printed, _FRAME.finditer(text)), _BETWEEN_STACKS):
        start, name, message = _error(stack)
        is_numbered = stack.printed[0].number is not None
        if len(stack.frames) > 1 or (stack.frames and (name or (is_numbered and message))):
            trace = Trace("dart", name, message, stack.frames)
            yield FoundTrace(trace, stack.start - len(stack.lead) + start, stack.end, stack.start, stack.end)


def _error(stack: Stack) -> tuple[int, str | None, str | None]:
    """Where in the stack's lead its error starts, with its type and its message."""
    lead = stack.lead
    banner, unhandled = last_match(_BANNER, lead), last_match(_UNHANDLED, lead)
    if banner and not (unhandled and unhandled.start() > banner.start()):
        ending = _AFTER_BANNER_MESSAGE.search(lead, banner.end())
        name, message = _typed(
            _WRAPPED.sub(" ", message_at(lead, banner.end(), ending.start() if ending else None) or "")
        )
        return banner.start(), name or (None if banner["type"].islower() else banner["type"]), message
    if unhandled:
        return unhandled.start(), *_typed(message_at(lead, unhandled.end()))
    start = _paragraph_above(lead)
    if named := _NAMED.search(lead, start):
        return named.start(), *_typed(message_at(lead, named.start()))
    line = lead[start:].strip().partition("\n")[0]
    if line and is_message_line(line) and not line.endswith((":", "：")) and not _TITLE.match(line):
        return start, None, _LABEL.sub("", line, count=1)
    return len(lead), None, None


def _paragraph_above(lead: str) -> int:
    """Where the last lines start that are no title. Many of Dart's errors print no type to be known by."""
    start, has_text = len(lead), False
    for line in reversed(lead.splitlines(keepends=True)):
        is_text = not _TITLE.match(line.strip()) and is_message_line(line) and not line.rstrip().endswith((":", "："))
        if has_text and not is_text:
            break
        start, has_text = start - len(line), is_text
    return start if has_text else len(lead)


def _typed(error: str | None) -> tuple[str | None, str | None]:
    if error and (typed := _STARTS_WITH_TYPE.match(error)):
        return typed["type"], error[typed.end() :].strip() or None
    return None, error or None


def _printed(match: re.Match[str]) -> PrintedFrame:
    file, function = match["file"] or match["terse_file"], match["function"] or match["terse_function"]
    frame = Frame(file, number(match["line"] or match["terse_line"]), " ".join(function.split())) if file else None
    return PrintedFrame(match.start(), match.end(), frame, number(match["number"]))


FORMAT = Format(clues(r"\.dart[:) ]", r"\(dart:"), _find, NUMBER_AT_COLON)
