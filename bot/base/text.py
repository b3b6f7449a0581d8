"""Small pieces of output that the terminal, the pages and the comment share."""

import re

from rich.text import Text

# GitHub's type of an issue counts as a label with this prefix.
TYPE_PREFIX = "issue type: "
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def web_address(url: str | None) -> str | None:
    """An imported file may give an issue any address, `javascript:` included."""
    return url if url and url.startswith(("https://", "http://")) else None


def printable(text: str, style: str = "") -> Text:
    """Makes untrusted text safe for a terminal: no markup, and no control codes."""
    return Text(CONTROL.sub("", text), style)
