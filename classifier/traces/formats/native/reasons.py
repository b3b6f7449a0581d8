"""Find what a native program printed about its failure before its stack: an uncaught exception or a failed check."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from classifier.traces.formats.scanning import FENCE, last_match, message_at

# terminate called after throwing an instance of 'c10::Error'  what():  ...
# libc++abi: terminating due to uncaught exception of type c10::Error: ...
_UNCAUGHT = re.compile(
    r"terminate\scalled\safter\sthrowing\san\sinstance\sof\s'(?P<gnu>[^'\n]{1,200})'(?P<what>\s+what\(\):)?"
    r"|uncaught exception of type (?P<llvm>[\w:]+\w): "
)
# Assertion `n > 0' failed.   |   KILN_ASSERT(n > 0) failed   |   Check failed: n > 0   |   kiln.c:40: fatal error
_FAILED_CHECK = re.compile(
    r"""Assertion\ [`'"][^\n]{1,400}?['"`]\ failed
    | (?<![A-Z_])[A-Z_]{0,30}(?:ASSERT|CHECK|VERIFY)[A-Z_]{0,30}(?:\([^\n]{1,400}?\)\ failed|:\ [^\n]{1,400})
    | (?:(?:[Aa]ssert(?:ion)?|ASSERTION|Check)\ (?:failed|failure|FAILED)
        |Fatal\ error|LLVM\ ERROR|CUDA\ error):\ [^\n]{1,400}
    | (?:free|malloc|realloc|munmap_chunk)\(\):\ [a-z ]{1,60} | double\ free\ or\ corruption
    | stack\ smashing\ detected""",
    re.VERBOSE,
)
# The same in a project's own words, after its place: kiln.c:40: the shelf is full
_AT_SOURCE_LINE = re.compile(r"\.(?:cc?|cpp|cxx|cu|h|hpp|mm?):\d+: (?!warning|note)(?P<reason>[^\n]{1,400}+)(?=\s*+\Z)")
# Where a stack, or a debugger's own output, starts
_STACK_TITLE = re.compile(
    r"Exception raised from |\*\*\* Aborted|(?:Program|Thread \d+ \"[^\"]*\") received|\[New |\(gdb\)|Stack dump:"
)


@dataclass(frozen=True, slots=True)
class Reason:
    # Where it stands in the text that was searched
    heading: re.Match[str]
    type: str | None
    message: str | None


def uncaught_exception(lead: str, stack_title: re.Pattern[str] = _STACK_TITLE) -> Reason | None:
    """The last uncaught C++ exception in the text before a stack. Its message ends at the stack's title."""
    heading = last_match(_UNCAUGHT, lead)
    if heading is None:
        return None
    title = stack_title.search(lead, heading.end())
    has_message = heading["what"] or heading["llvm"]
    message = message_at(lead, heading.end(), title.start() if title else None) if has_message else None
    return Reason(heading, heading["gnu"] or heading["llvm"], message)


def failure_reason(lead: str) -> Reason | None:
    """The uncaught exception or the failed check in the text before a stack, or in the code block before that."""
    return uncaught_exception(lead) or next(_failed_checks(lead), None)


def _failed_checks(lead: str) -> Iterator[Reason]:
    if (check := last_match(_FAILED_CHECK, lead)) and lead.count(FENCE, check.end()) <= 2:
        yield Reason(check, None, _STACK_TITLE.split(check[0])[0].strip())
    if placed := _AT_SOURCE_LINE.search(lead):
        yield Reason(placed, None, _STACK_TITLE.split(placed["reason"])[0].strip())
