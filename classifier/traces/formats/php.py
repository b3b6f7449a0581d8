"""PHP. Its numbered frames are calls; the place of the throw is in the heading, and is the innermost frame."""

import re
from collections.abc import Iterator

from classifier.traces.formats.scanning import Format, FoundTrace, PrintedFrame, clues, number, stacks
from classifier.traces.model import Frame, Trace

# #0 /srv/index.php(4): Shop\Cart->add(-1)   |   #1 [internal function]: handle()   |   #2 {main}
_FRAME = re.compile(
    r"""\#(?P<number>\d{1,4})\s(?: (?P<main>\{main\})
      | (?:(?P<file>[^\n\#]{1,300}?)\((?P<line>\d{1,9})\)|\[internal\sfunction\]):\s(?P<function>[^\s(]{1,300}+) )""",
    re.VERBOSE,
)
# Uncaught Shop\Oops: message   |   Next Shop\Oops: message   |   exception 'Oops' with message '   |   (Oops(code: 0):
_HEADING = re.compile(
    r"(?:Uncaught\s|(?P<next>Next\s)|(?<![\w\\]))(?:exception\s'(?P<old_type>[\w\\]+)'(?:\swith\smessage\s')?"
    r"|(?P<type>(?:(?<=Uncaught\s)|(?<=Next\s))[\w\\]++|[\w\\]*(?:Exception|Error))"
    r"(?:\(code: \w+\))?(?::\s|(?=\sin\s)))"
)
# in /srv/src/Cart.php:5 Stack trace:
_THROWN_AT = re.compile(
    r"\s(?:in|at)\s(?P<file>(?:[A-Za-z]:)?(?:(?! in )[^:\n]){1,300}+):(?P<line>\d{1,9})\)?\s*+"
    r"(?=Stack\strace:|\[stacktrace\]|#0|$)"
)


def _find(text: str) -> Iterator[FoundTrace]:
    for stack in stacks(text, _printed_frames(text)):
        site = _THROWN_AT.search(stack.lead)
        heading = _HEADING.search(stack.lead, _start_of_entry(stack.lead, site), site.end()) if site else None
        if site and heading:
            message = stack.lead[heading.end() : site.start()].strip()
            message = message.removesuffix("'") if heading["old_type"] else message
            frames = (*stack.frames, Frame(site["file"], int(site["line"]), None))
            name = heading["type"] or heading["old_type"]
            yield stack.found(
                Trace("php", name, message or None, frames, "effect" if heading["next"] else None), heading
            )
        elif any(".php" in (frame.file or "") for frame in stack.frames) and len(stack.frames) > 1:
            yield stack.found(Trace("php", None, None, stack.frames))


def _start_of_entry(lead: str, site: re.Match[str]) -> int:
    """Skip the prose before the heading, which may name an exception too."""
    announced = max(lead.rfind("Uncaught", 0, site.start()), lead.rfind("Next ", 0, site.start()))
    return announced if announced >= 0 else lead.rfind("\n", 0, site.start()) + 1


def _printed_frames(text: str) -> Iterator[PrintedFrame]:
    for match in _FRAME.finditer(text):
        frame = Frame(match["file"], number(match["line"]), match["function"] or match["main"])
        yield PrintedFrame(match.start(), match.end(), frame, int(match["number"]))


FORMAT = Format(clues(r"\.php\(\d", r"\{main\}"), _find)
