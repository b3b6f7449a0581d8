"""Ruby: innermost frame first, or last as versions 2.5 to 2.7 print to a terminal; and as logs print a backtrace."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from classifier.traces.formats.scanning import (
    FENCE,
    LONGEST_LEAD,
    LONGEST_MESSAGE,
    MOST_STRAY_LINES,
    NUMBER_AT_COLON,
    Format,
    FoundTrace,
    clues,
    count_lines,
    heading_in,
    message_at,
    path_start,
    with_next_start,
)
from classifier.traces.model import Frame, Trace

# :3:in `require':   |   :3:in 'Kernel#require'   The opening quote may have been eaten as Markdown.
_PLACE = re.compile(r":(?P<line>\d{1,9}):in\s[`']?(?P<function>[^'`\n]{0,200})'(?P<colon>:(?!\S))?")
# The end of "cannot load such file -- webrick (LoadError)"
_TYPE = re.compile(r"\s\((?P<type>[A-Z]\w*+(?:::\w++)*+)\)(?!\S)")
# "2: from" counts down to the exception.
_FROM = re.compile(r"(?P<countdown>\d+: )?from\s+$")
# NoMethodError (undefined method):   |   NoMethodError: undefined method
_LOGGED = re.compile(
    r"(?P<marker>Caused by:?\s+)?(?<![\w:])(?P<type>(?:[A-Z]\w*+::)++[A-Z]\w*+|[A-Z]\w*(?:Error|Exception))"
    r"(?P<colon>:(?!:)| \(| - )?"
)


@dataclass(slots=True)
class _Draft:
    start: int
    end: int
    type: str | None = None
    message: str | None = None
    is_cause: bool = False
    counts_down: bool = False
    frames: list[Frame] = field(default_factory=list)


def _find(text: str) -> Iterator[FoundTrace]:
    drafts: list[_Draft] = []
    for place, limit in with_next_start(_PLACE.finditer(text), text):
        start = path_start(text, place.start())
        last = drafts[-1] if drafts else None
        gap = text[max(last.end if last else 0, start - LONGEST_LEAD) : start]
        origin = _FROM.search(gap[-30:])
        adjoins = last is not None and FENCE not in gap and count_lines(gap) <= MOST_STRAY_LINES
        if place["colon"]:
            if not (last and adjoins and last.counts_down and last.message is None):
                drafts.append(_Draft(start, start, is_cause=adjoins and not gap.strip()))
            _read_exception(drafts[-1], text, place.end(), limit)
        elif not last or not adjoins or (not origin and _LOGGED.search(gap)) or (last.counts_down and last.message):
            drafts.append(_logged(gap, start, counts_down=bool(origin and origin["countdown"])))
        draft = drafts[-1]
        draft.frames.append(Frame(text[start : place.start()] or None, int(place["line"]), place["function"] or None))
        draft.end = max(draft.end, place.end())
    for draft in drafts:
        if draft.type or draft.message or len(draft.frames) > 1:
            frames = tuple(draft.frames if draft.counts_down else reversed(draft.frames))
            trace = Trace("ruby", draft.type, draft.message, frames, "cause" if draft.is_cause else None)
            yield FoundTrace(trace, draft.start, draft.end, draft.start, draft.end)


def _read_exception(draft: _Draft, text: str, start: int, limit: int) -> None:
    limit = min(limit, start + LONGEST_MESSAGE)
    named = _TYPE.search(text, start, limit)
    draft.type = named["type"] if named else None
    draft.message = message_at(text, start, named.start() if named else limit)
    draft.end = named.end() if named else start


def _logged(lead: str, start: int, counts_down: bool) -> _Draft:
    draft = _Draft(start, start, counts_down=counts_down)
    if not counts_down and (heading := heading_in(lead, _LOGGED.finditer(lead))):
        message = (message_at(lead, heading.end()) or "").removesuffix("from").rstrip("#\n ")
        draft.type, draft.is_cause = heading["type"], bool(heading["marker"])
        draft.message = (message.removesuffix("):") if heading["colon"] == " (" else message) or None
    return draft


FORMAT = Format(clues(r":in\s"), _find, NUMBER_AT_COLON)
