"""PaddlePaddle's C++ stacks: with addresses (to 1.5), and under ruled headings with a summary (since 1.6)."""

import re
from collections.abc import Iterator

from classifier.traces.formats.native.reasons import uncaught_exception
from classifier.traces.formats.scanning import (
    FENCE,
    Format,
    FoundTrace,
    PrintedFrame,
    clues,
    function_name,
    message_at,
    rest_of_line,
    stacks,
    with_next_start,
)
from classifier.traces.model import Frame, Trace

# For the Python parser, which meets these inside an exception's message
STACK_START = r"PaddlePaddle Call Stacks|-* ?C\+\+ (?:Call ?[Ss]tacks|Traceback)"
SUMMARY_TITLE = "Error Message Summary"
DEFINITION_TITLE = r"Python Call ?[Ss]tacks[^:\n]{0,40}:"
TYPE_ENDING = "NotMet"
PRODUCT_NAME = "PaddlePaddle"

# 1       0x7fd0da95bfe9p paddle::framework::OpInfo::GradOpMaker() const + 137
_OLD_FRAME = re.compile(r"(?<!\S)(?P<number>\d{1,3})\s+0x[0-9a-f]{4,16}p(?!\w)")
_OLD_TITLE = re.compile(r"PaddlePaddle Call Stacks|C\+\+ Callstacks")
# Version 1.5 names the operator in Python's message, and keeps the reason for here.
_OLD_REASON = re.compile(r"C\+\+ Callstacks:(?P<message>.{0,2000}?)PaddlePaddle Call Stacks", re.DOTALL)

_TITLE = re.compile(
    r"C\+\+\s(?:Traceback\s\(most\srecent\scall\slast\)|(?P<innermost_first>Call\sStacks\s\([\w\s]+\))):?"
)
# 2   paddle::framework::OperatorBase::Run(paddle::framework::Scope const&)
_FRAME = re.compile(r"(?<!\S)(?P<number>\d{1,3}) +(?=[A-Za-z_(])")
_FIRST_SURVIVING_FRAME = re.compile(r"(?<!\S)\d{1,3} +(?:void )?(?:paddle|phi|egr|std)::")
_END_OF_FRAMES = re.compile(rf"-{{8}}|Python Call Stacks|Error Message Summary|{FENCE}")
# Error Message Summary: ------ FatalError: `Segmentation fault` is detected
_SUMMARY = re.compile(r"Error\sMessage\sSummary:[\s-]*+(?:(?P<type>\w*Error):)?")


def _find(text: str) -> Iterator[FoundTrace]:
    yield from _old_stacks(text)
    titles = list(with_next_start(_TITLE.finditer(text), text))
    for title, limit in titles:
        yield from _new_stack(text, title.start(), title.end(), limit, bool(title["innermost_first"]))
    if not titles and _SUMMARY.search(text) and (first := _FIRST_SURVIVING_FRAME.search(text)):
        yield from _new_stack(text, first.start(), first.start(), len(text), "Python Call Stacks" in text)


def _old_stacks(text: str) -> Iterator[FoundTrace]:
    printed = []
    for match, limit in with_next_start(_OLD_FRAME.finditer(text), text):
        symbol = rest_of_line(text, match.end(), limit)
        # A named frame has an offset or arguments. Anything else is the text that follows a flattened stack.
        function = function_name(symbol) if " + " in symbol or "::" in symbol else None
        end = match.end() + len(symbol)
        printed.append(PrintedFrame(match.start(), end, Frame(None, None, function), int(match["number"])))
    for stack in stacks(text, printed):
        uncaught = uncaught_exception(stack.lead, _OLD_TITLE)
        heading = uncaught.heading if uncaught else _OLD_TITLE.search(stack.lead)
        name, message = (uncaught.type, uncaught.message) if uncaught else (None, None)
        if reason := _OLD_REASON.search(stack.lead):
            message = reason["message"].strip() or message
        yield stack.found(Trace("native", name, message, stack.frames), heading)


def _new_stack(text: str, start: int, after_title: int, limit: int, innermost_first: bool) -> Iterator[FoundTrace]:
    frames_start = limit - len(text[after_title:limit].lstrip("- \n"))
    ending = _END_OF_FRAMES.search(text, frames_start, limit)
    frames_end = ending.start() if ending else limit
    frames = [
        Frame(None, None, function_name(rest_of_line(text, match.end(), min(following, frames_end))))
        for match, following in with_next_start(_numbered_in_order(text, frames_start, frames_end), text)
    ]
    summary = _SUMMARY.search(text, frames_end, limit)
    if frames or summary:
        name, message = (summary["type"], message_at(text, summary.end(), limit)) if summary else (None, None)
        trace = Trace("native", name, message, tuple(frames[::-1] if innermost_first else frames))
        yield FoundTrace(trace, start, frames_end, frames_start, frames_end if ending else frames_start)


def _numbered_in_order(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    expected = None
    for match in _FRAME.finditer(text, start, end):
        if expected in (None, int(match["number"])):
            expected = int(match["number"]) + 1
            yield match


FORMAT = Format(clues(r"0x[0-9a-f]{4,16}p\b", r"C\+\+\s(?:Traceback|Call)", SUMMARY_TITLE), _find)
