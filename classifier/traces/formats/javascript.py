"""JavaScript, as V8 prints it (Node.js, Chrome, Deno), and as Firefox, Safari and React Native do."""

import re
from collections.abc import Iterator
from dataclasses import replace

from classifier.traces.formats.scanning import (
    NUMBER_AT_COLON,
    Format,
    FoundTrace,
    PrintedFrame,
    clues,
    heading_in,
    message_at,
    number,
    path_start,
    stacks,
)
from classifier.traces.model import Frame, Trace

# at async Object.readPort [as port] (D:\app\config.js:13:21)   |   at Array.map (<anonymous>)   |   at /srv/a.js:2:3
_V8_FRAME = re.compile(
    r"""at(?<!\wat)\s{1,4}(?:async\ )?
    (?: (?P<function>(?:(?:new|get|set)\ )?[^\s()]{1,200}+(?:\ function\))?)(?:\s\[as\ [^\]\s]{1,80}\])?
        (?:\s|(?=\([^()\n]{1,400}:\d+:\d+\)))
        \((?: (?P<place>(?:[^()\n]|\([^()\n]{0,300}\)){0,400}?:\d{1,9}(?::\d{1,9})?)
            | <anonymous> | native | index\ \d+ | unknown\ location | )\)
      | (?P<bare>(?:[A-Z]:\\[^:\n]{1,300}|\S{1,400}?):\d{1,9}:\d{1,9})(?![\d:]) )""",
    re.VERBOSE,
)
# readPort@https://example.org/app.js:13:21   |   fire@index.android.bundle:412:1093   |   forEach@[native code]
# fire@412:1093, which is all that React Native keeps on Android
_AT_SIGN_PLACE = re.compile(
    r"""@(?: (?P<place>(?:(?:blob:)?https?|file|resource|app|capacitor|webpack[\w-]*|\w+-extension)://\S{1,400}?:\d{1,9}:\d{1,9})
           | (?P<local>(?:[^\s@]{1,400}?\.(?:[cm]?[jt]sx?|bundle|jsbundle|hbc)|debugger\ eval\ code):\d{1,9}:\d{1,9})
           | (?P<line>\d{1,9}):\d{1,9}(?!\S) | \[native\ code\] )
    | (?m:^\[native\ code\]$)""",
    re.VERBOSE,
)
_FUNCTION_BEFORE = re.compile(r"(?<!\S)(?:(?:global|eval|module) code|[\w$.<>*]{0,200})\Z")
# What React Native adds to a message
_ENGINE_NOTE = re.compile(r"(?:, js engine: \w+|,? stack:|\s+This error is located at:.*)+\Z", re.DOTALL)
_PLACE = re.compile(r"(?P<file>.*?):(?P<line>\d+)(?::\d+)?")
_OTHER_LANGUAGE = re.compile(
    r"\.(?:rs|c|cc|cpp|h|hpp|go|py|java|kt|scala|cs|rb|php|swift|ml|hs|dart|zig|exs?|jl|lua|nim|cr|d|v|sol)$|^[\d:T-]*$"
)
# Uncaught TypeError [ERR_INVALID_ARG_TYPE]: message   |   [cause]: Error: message
_HEADING = re.compile(
    r"(?P<marker>Uncaught\s(?:\(in promise\)\s)?|\[cause\]:\s|Caused by:\s|(?:Unhandled\w*Warning|ERR!):?\s)?"
    r"(?<![\w.])(?P<type>(?:[A-Z]\w{0,80})?(?:Error|Exception))(?:\s\[\w+\])?(?P<colon>:)?(?![\w(])"
)
# An error may have any name. One without "Error" in it is believed only on the line above the frames.
_ANY_NAME = re.compile(r"^(?P<marker>Uncaught )?(?P<type>[A-Z][a-z]+[A-Z]\w+)(?P<colon>:)(?= .+\n\s*+\Z)", re.MULTILINE)


def _find(text: str) -> Iterator[FoundTrace]:
    frames = sorted([*_v8_frames(text), *_at_sign_frames(text)], key=lambda printed: printed.start)
    for stack in stacks(text, frames, _HEADING):
        if not any(frame.file for frame in stack.frames) and not stack.lead.rstrip().endswith("stack:"):
            continue
        if heading := heading_in(stack.lead, _HEADING.finditer(stack.lead)) or _ANY_NAME.search(stack.lead):
            message = message_at(stack.lead, heading.end()) if heading["colon"] else None
            message = message and _ENGINE_NOTE.sub("", message)
            is_cause = "cause" in (heading["marker"] or "").lower()
            trace = Trace("javascript", heading["type"], message, stack.frames, "cause" if is_cause else None)
            yield stack.found(trace, heading)
        elif len(stack.frames) > 1:
            yield stack.found(Trace("javascript", None, None, stack.frames))


def _v8_frames(text: str) -> Iterator[PrintedFrame]:
    for match in _V8_FRAME.finditer(text):
        frame = _frame(match["place"] or match["bare"], match["function"])
        if not (frame.file and _OTHER_LANGUAGE.search(frame.file)):
            yield PrintedFrame(match.start(), match.end(), frame)


def _at_sign_frames(text: str) -> Iterator[PrintedFrame]:
    for match in _AT_SIGN_PLACE.finditer(text):
        if match["place"]:
            start = path_start(text, match.start())
        elif named := _FUNCTION_BEFORE.search(text, max(0, match.start() - 200), match.start()):
            start = named.start()
        else:
            continue
        # A scoped package, or one with its version, in V8's frame: at @kiln/core/a.js:1:2
        if not text.endswith("at ", 0, start):
            frame = _frame(match["place"] or match["local"], text[start : match.start()] or None)
            yield PrintedFrame(start, match.end(), replace(frame, line=frame.line or number(match["line"])))


def _frame(place: str | None, function: str | None) -> Frame:
    # eval at run (/srv/a.js:2:3), <anonymous>:1:5
    parts = _PLACE.fullmatch(place.rpartition("), ")[2].removeprefix("address at ")) if place else None
    return Frame(parts["file"] or None, number(parts["line"]), function) if parts else Frame(None, None, function)


FORMAT = Format(
    clues(
        r"\.(?:[cm]?[jt]sx?|vue|html|svelte)(?:\?[\w=.&]{1,60})?:\d+[:)]",
        r":\d+:\d+\)",
        r"at node:",
        r"bundle\S{0,300}:\d",
        r"@\d+:\d",
    ),
    _find,
    NUMBER_AT_COLON,
)
