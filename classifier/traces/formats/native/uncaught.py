"""What the C++ runtime prints about an exception that nothing caught."""

import re

from classifier.traces.formats.scanning import last_match, message_at

# terminate called after throwing an instance of 'c10::Error'  what():  ...
# libc++abi: terminating due to uncaught exception of type c10::Error: ...
_UNCAUGHT = re.compile(
    r"terminate\scalled\safter\sthrowing\san\sinstance\sof\s'(?P<gnu>[^'\n]{1,200})'(?P<what>\s+what\(\):)?"
    r"|uncaught exception of type (?P<llvm>[\w:]+\w): "
)
_STACK_TITLE = re.compile(r"Exception raised from |PaddlePaddle Call Stacks|C\+\+ Callstacks|\*\*\* Aborted")


def uncaught_exception(lead: str) -> tuple[re.Match[str] | None, str | None, str | None]:
    """The last such heading in the text before a stack, with its type and its message."""
    heading = last_match(_UNCAUGHT, lead)
    if heading is None:
        return None, None, None
    title = _STACK_TITLE.search(lead, heading.end())
    has_message = heading["what"] or heading["llvm"]
    message = message_at(lead, heading.end(), title.start() if title else None) if has_message else None
    return heading, heading["gnu"] or heading["llvm"], message
