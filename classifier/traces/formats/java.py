"""Java, and the other languages of its virtual machine."""

import re
from collections.abc import Iterator

from classifier.traces.formats.scanning import (
    Format,
    FoundTrace,
    PrintedFrame,
    clues,
    heading_in,
    message_at,
    number,
    stacks,
)
from classifier.traces.model import Frame, Link, Trace

# at java.base/java.lang.Integer.parseInt(Integer.java:668) ~[na:na]   |   ... 3 more
_FRAME = re.compile(
    r"""at(?<!\wat)\s{1,4}(?:[\w.@-]{0,100}+/){0,2}(?P<function>[\w$]++\.[\w$.<>/-]{0,400}+)\ ?
        \((?: (?P<file>[\w$ -]{1,100}+\.(?:java|kts?|scala|groovy|gradle|clj|jsp)
                      | [\w$]{1,100}+(?=:\d+\))|SourceFile|<generated>)
            | Native\sMethod | Unknown\sSource | (?=:\d) )(?::(?P<line>-?\d{1,9}))?\)(?:\ ~?\[[^\]\n]{0,200}\])?
    | \.\.\.\ \d+\ (?:more|common\ frames\ omitted)""",
    re.VERBOSE,
)
# Caused by: java.lang.NumberFormatException: For input string
_HEADING = re.compile(
    r"""(?P<marker>(?:Caused\sby|Suppressed):\s|Exception\sin\sthread\s"[^"\n]{0,100}"\s)?(?<![\w.$/])
    (?P<type> (?(marker)[\w$.]++ | (?:(?:[a-z]\w*+\.)++[A-Z][\w$]*+(?![.(]) | [A-Z]\w*(?:Exception|Error)\b)) )
    (?P<colon>:)?""",
    re.VERBOSE,
)
_BETWEEN_STACKS = re.compile(r"Caused\sby:|Suppressed:|\w(?:Exception|Error|Throwable)\b|^\"", re.MULTILINE)
_THROWABLE = re.compile(r"(?:Exception|Error|Throwable|Failure|Fault)\b")
# "main" #1 prio=5 os_prio=0 tid=0x00007f
_THREAD = re.compile(r'"[^"\n]{1,100}" (?:#\d+|daemon|prio=)')


def _find(text: str) -> Iterator[FoundTrace]:
    seen_frames = False
    for stack in stacks(text, map(_printed, _FRAME.finditer(text)), _BETWEEN_STACKS):
        if thread := _THREAD.search(stack.lead):
            trace = Trace(
                "java", None, None, stack.frames, "thread" if seen_frames else None, '"main"' not in thread[0]
            )
            yield stack.found(trace, thread)
        elif heading := _exception_in(stack.lead):
            marker = heading["marker"] or ""
            link: Link | None = "cause" if marker.startswith("Caused") else "detail" if "Suppressed" in marker else None
            message = message_at(stack.lead, heading.end()) if heading["colon"] else None
            if stack.frames or link:
                yield stack.found(Trace("java", heading["type"], message, stack.frames, link), heading)
        elif len(stack.frames) > 1:
            yield stack.found(Trace("java", None, None, stack.frames))
        seen_frames = True


def _exception_in(lead: str) -> re.Match[str] | None:
    def is_exception(match: re.Match[str]) -> bool:
        """A logger's name reads like a class's, but does not start its line."""
        starts_line = not lead[: match.start()].rpartition("\n")[2].strip()
        return bool(match["marker"] or _THROWABLE.search(match["type"]) or starts_line)

    return heading_in(lead, filter(is_exception, _HEADING.finditer(lead)))


def _printed(match: re.Match[str]) -> PrintedFrame:
    frame = Frame(match["file"], number(match["line"]), match["function"]) if match["function"] else None
    return PrintedFrame(match.start(), match.end(), frame)


FORMAT = Format(
    clues(r"\.(?:java|kt|scala|groovy|clj)(?::\d+)?\)", r"\((?:Native\sMethod|Unknown\sSource|SourceFile)"), _find
)
