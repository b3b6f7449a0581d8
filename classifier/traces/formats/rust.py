"""Rust: a panic, or a task's failure as it was called before 1.0, with or without a backtrace."""

import re
from collections.abc import Iterator

from classifier.traces.formats.scanning import (
    LONGEST_FRAME,
    LONGEST_LEAD,
    LONGEST_MESSAGE,
    NUMBER_AT_COLON,
    Format,
    FoundTrace,
    PrintedFrame,
    Stack,
    clues,
    count_lines,
    function_name,
    last_match,
    message_at,
    rest_of_line,
    stacks,
    with_next_start,
)
from classifier.traces.model import Frame, Trace

MOST_LINES_BEFORE_BACKTRACE = 12
DEEPEST_PANIC_HANDLER = 6

# thread 'main' (15296) panicked at   |   task '<main>' failed at   |   rust: upcall fail
_PANIC = re.compile(
    r"(?:thread|task)\s(?:['<][^\n]{0,200}?['>]\s(?:\(\d+\)\s)?)?(?:panicked|failed)\sat\s"
    r"|(?:upcall\sfail|(?:panicked|failed)\sat)\s(?=')|[Pp]anicked\sat\s(?=\S{1,300}\.rs:\d)"
)
_SITE = r"(?P<file>(?:[A-Za-z]:)?(?:[^\s:']{1,300}+|<[\w ]{1,40}>)):(?P<line>\d{1,9})(?::\d+)?"
# src/main.rs:2:15:  (and then the message; since 1.73)
# A tool that catches its panics may say what it was doing: src/main.rs:2:15 when checking `a.py`: `message`
_SITE_FIRST = re.compile(rf"{_SITE}(?:\s(?:when|while)\s(?s:.){{1,400}}?:\s`?|:)?")
# 'message', src/main.rs:2:15
_SITE_LAST = re.compile(rf"',\s*{_SITE}")
_AFTER_MESSAGE = re.compile(r"\s(?:note: [Rr]un with|stack backtrace:|Backtrace:|info: |--> |Found \d+ diag)")

# 4: main::width   |   4:     0x7f2d9ea02cf0 - main::width::hd882173939e2d158
_FRAME = re.compile(r"(?<!\S)(?P<number>\d{1,4}):\s++(?:(?P<address>0x[0-9a-f]+)(?:\s-\s?)?|(?=[A-Za-z_<]))")
_FRAME_PLACE = re.compile(rf"\sat\s{_SITE}")
_TITLE = re.compile(r"[Bb]acktrace:\s*$")
_PANIC_HANDLER = re.compile(r"begin_unwind|begin_panic|backtrace|panicking|rust_panic")

# Some programs, the compiler among them, print an error and then panic with a payload that says nothing.
_REPORTED_ERROR = re.compile(
    r"(?<!\S)error: (?:internal compiler error: )?+(?!unexpected (?:panic|failure)|aborting)"
    r"(?P<message>.+?)(?= note: |$)",
    re.MULTILINE,
)
EMPTY_PAYLOAD = re.compile(r"Box<(?:dyn )?Any>|Box|~Any|explicit (?:failure|panic)")


def _find(text: str) -> Iterator[FoundTrace]:
    waiting = [stack for stack in stacks(text, _printed_frames(text)) if _is_backtrace(stack)][::-1]
    previous_end = 0
    for heading, limit in with_next_start(_PANIC.finditer(text), text):
        while waiting and waiting[-1].start < heading.start():
            yield _without_panic(waiting.pop())
        message, site, end = _panic(text, heading.end(), limit)
        if message and EMPTY_PAYLOAD.fullmatch(message):
            error = last_match(
                _REPORTED_ERROR, text[max(previous_end, heading.start() - LONGEST_LEAD) : heading.start()]
            )
            message = f"{error['message']}\n\n{message}" if error else message
        stack = waiting[-1] if waiting and waiting[-1].start < limit else None
        if stack and count_lines(text[end : stack.start]) <= MOST_LINES_BEFORE_BACKTRACE:
            trace = Trace("rust", None, message, _ending_at(site, waiting.pop().frames))
            yield FoundTrace(trace, heading.start(), stack.end, stack.start, stack.end)
        elif site:
            yield FoundTrace(Trace("rust", None, message, (site,)), heading.start(), end, end, end)
        previous_end = heading.end()
    yield from map(_without_panic, reversed(waiting))


def _panic(text: str, start: int, limit: int) -> tuple[str | None, Frame | None, int]:
    """The message, the place of the panic, and where they end."""
    limit = min(limit, start + LONGEST_MESSAGE)
    if ending := _AFTER_MESSAGE.search(text, start, limit):
        limit = ending.start()
    if site := _SITE_FIRST.match(text, start, limit):
        message = message_at(text, site.end(), limit)
        return message, _place(site, None), site.end() + len(message or "")
    if site := _SITE_LAST.search(text, start, limit):
        return text[start + 1 : site.start()].strip() or None, _place(site, None), site.end()
    return rest_of_line(text, start, limit).strip("',") or None, None, start


def _ending_at(site: Frame | None, frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
    """Replace the innermost frame, if it is a panic handler's, a hook's or nameless, with the place of the panic.

    A trace then ends in the same frame whether or not backtraces were switched on.
    """
    is_handling = any(_PANIC_HANDLER.search(frame.function or "") for frame in frames[-DEEPEST_PANIC_HANDLER:])
    return (*frames[:-1], site) if site and (is_handling or not frames[-1].function) else frames


def _without_panic(stack: Stack) -> FoundTrace:
    return stack.found(Trace("rust", None, None, stack.frames))


def _is_backtrace(stack: Stack) -> bool:
    """Whether this is a backtrace, and not a numbered list."""
    paths = sum("::" in (frame.function or "") for frame in stack.frames)
    return bool(_TITLE.search(stack.lead[-40:])) or paths >= max(2, len(stack.frames) / 2)


def _printed_frames(text: str) -> Iterator[PrintedFrame]:
    for match, limit in with_next_start(_FRAME.finditer(text), text):
        symbol = rest_of_line(text, match.end(), limit)
        function = function_name(symbol)
        end = match.end() + len(symbol)
        next_lines = text[end : min(limit, end + LONGEST_FRAME)].split("\n", 3)[:3]
        place = _FRAME_PLACE.search(text, match.end(), end + len("\n".join(next_lines)))
        if place:
            yield PrintedFrame(match.start(), place.end(), _place(place, function), int(match["number"]))
        elif match["address"] or "::" in symbol or " " not in symbol.strip() or symbol.startswith("<unknown>"):
            yield PrintedFrame(match.start(), end, Frame(None, None, function), int(match["number"]))


def _place(site: re.Match[str], function: str | None) -> Frame:
    return Frame(site["file"], int(site["line"]), function)


FORMAT = Format(
    clues(
        r"anicked\sat\s",
        r"failed\sat\s'",
        r"upcall fail",
        r"acktrace:\s",
        r"::h[0-9a-f]{16}",
        r"/rustc/(?<=at /rustc/)",
    ),
    _find,
    NUMBER_AT_COLON,
)
