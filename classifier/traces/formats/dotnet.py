""".NET and Mono. Nested exceptions are named outermost first, and their stacks follow innermost first."""

import re
from collections.abc import Iterator

from classifier.traces.formats.scanning import (
    Format,
    FoundTrace,
    PrintedFrame,
    Stack,
    clues,
    heading_in,
    message_at,
    number,
    stacks,
    with_next_start,
)
from classifier.traces.model import Frame, Link, Trace

# at Notes.Store.Count(String s) in D:\app\Program.cs:line 5   |   在 Notes.Store.Open() 位置 D:\app\Program.cs:行号 8
# at Notes.Store.Open () [0x00012] in <8f2c>:0   |   --- End of inner exception stack trace ---
_FRAME = re.compile(
    r"""(?<!\w)(?:at|在|bei|à|en|em|в|場所)\s{1,4}(?P<function>[\w<][\w`+<>]*+(?:\.[\w.`+<>$|\[\],=-]{1,400}+|(?=\(Clos)))
        (?:\ (?=\([^()]{0,600}\)\ [\[<]0x))?\((?!Native\ Method|Unknown\ Source)(?:[^():\ ]++\s[^():]{1,800}+)?\)
        (?:\ \[0x\w+\]|\ <0x[^>]+>)?
        (?:\s(?:in|位置|dans|en|na|в|場所)\s(?P<file>(?:[A-Za-z]:)?[^:\n]{1,300}+):(?:[^\W\d]+\s)?(?P<line>\d{1,9}))?
    | ---\s(?:End\sof\sinner\sexception\sstack\strace|内部异常堆栈跟踪的结尾|Ende\ der\ internen\ \w+)\s---""",
    re.VERBOSE,
)
# Unhandled exception. System.IO.IOException (0x80070020): message   |   ---> (Inner Exception #1) System.Exception
_HEADING = re.compile(
    r"(?P<marker>Unhandled [Ee]xception[.:]\s+|(?P<inner>--->\s(?P<member>\(Inner Exception #\d+\)\s)?))?(?<![\w.])"
    r"(?P<type>(?:\w++\.)*+\w*(?:Exception|Error)(?:`\d\[[\w.]+\])?)"
    r"(?:\s\((?:0x)?[0-9A-F]+\))?(?P<colon>:|(?= --->))?(?!\w)"
)
_BETWEEN_STACKS = re.compile(r"\wException\b")


def _find(text: str) -> Iterator[FoundTrace]:
    for stack in stacks(text, map(_printed, _FRAME.finditer(text)), _BETWEEN_STACKS):
        headings = _nested_headings(stack.lead)
        if not stack.frames or (not headings and len(stack.frames) < 2):
            continue
        sections = _sections(stack)
        # A paste that is cut short has lost the outermost stacks; one that starts late, the outermost names.
        sections = [()] * (len(headings) - len(sections)) + sections
        for frames in sections[: len(sections) - len(headings)]:
            yield stack.found(Trace("dotnet", None, None, frames), headings[0] if headings else None)
        named = sections[len(sections) - len(headings) :]
        for (heading, limit), frames in zip(with_next_start(headings, stack.lead), named, strict=False):
            message = message_at(stack.lead, heading.end(), limit) if heading["colon"] else None
            link: Link | None = "member" if heading["member"] else "cause" if heading["inner"] else None
            yield stack.found(Trace("dotnet", heading["type"], message, frames, link), heading)


def _nested_headings(lead: str) -> list[re.Match[str]]:
    matches = list(_HEADING.finditer(lead))
    first_inner = next((match.start() for match in matches if match["inner"]), len(lead))
    outer = heading_in(lead[:first_inner], (match for match in matches if match.start() < first_inner))
    return ([outer] if outer else []) + [match for match in matches if match["inner"]]


def _sections(stack: Stack) -> list[tuple[Frame, ...]]:
    """Each exception's frames, the outermost exception's first."""
    sections: list[list[Frame]] = [[]]
    for printed in reversed(stack.printed):
        if printed.frame:
            sections[-1].append(printed.frame)
        else:
            sections.append([])
    return list(map(tuple, sections))


def _printed(match: re.Match[str]) -> PrintedFrame:
    frame = Frame(match["file"], number(match["line"]), match["function"]) if match["function"] else None
    return PrintedFrame(match.start(), match.end(), frame)


FORMAT = Format(clues(r"System\.[A-Z]", r"\.(?:cs|vb|fs):\w", r"at [A-Z]\w*\.[A-Z][\w.`<>]*\("), _find)
