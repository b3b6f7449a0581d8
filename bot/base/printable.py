"""Makes untrusted text safe for a terminal: no markup, and no control codes."""

import re

from rich.text import Text

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str, style: str = "") -> Text:
    return Text(CONTROL.sub("", text), style)
